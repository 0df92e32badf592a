// Written by bayesfig. A document uses it with: #import "results.typ": result, result-figure, result-table

#let results = json("results.json")

#let find(noun, entries, name) = {
  assert(name in entries, message: "bayesfig has no " + noun + " named '" + name + "'")
  entries.at(name)
}

// Text is never read as markup.
#let written(entry) = for (words, script) in entry.spans {
  if script == "sub" { sub(words) } else if script == "super" { super(words) } else { words }
}

#let result(name) = written(find("number", results.numbers, name))

// Further arguments, such as `placement: auto`, go to the figure.
#let result-figure(name, ..options) = {
  let entry = find("figure", results.figures, name)
  let picture = layout(room => {
    image(entry.for_print, alt: entry.alt.plain, width: calc.min(entry.width * 1in, room.width))
  })
  [#figure(picture, kind: image, caption: written(entry.caption), ..options)#label("fig:" + name)]
}

#let result-table(name, ..options) = {
  let entry = find("table", results.tables, name)
  let sides = (left: left, right: right)
  let body = table(
    columns: entry.headings.len(),
    align: entry.alignments.map(side => sides.at(side)),
    stroke: none,
    table.hline(),
    table.header(..entry.headings.map(written), table.hline(stroke: 0.5pt)),
    ..entry.rows.flatten().map(written),
    table.hline(),
  )
  let note = if entry.note.plain != "" {
    block(above: 0.6em, width: 100%, align(left, text(0.85em, written(entry.note))))
  }
  set par(justify: false)
  show figure: set figure.caption(position: top)
  show figure: set block(breakable: entry.is_long)
  [#figure(body + note, kind: table, caption: written(entry.caption), ..options)#label("tab:" + name)]
}
