-- Written by bayesfig. Name this file under `shortcodes:` in a Quarto document, which can then use
-- {{< result NAME >}}, {{< result-figure NAME >}} and {{< result-table NAME >}}.

local json_path = quarto.utils.resolve_path("results.json")
local file = assert(io.open(json_path, "rb"))
local results = quarto.json.decode(file:read("a"))
file:close()

-- Quarto's own `var` only warns of an unknown name, and its `error` only logs.
local function find(noun, entries, args)
  local words = {}
  for position = 1, #args do
    words[position] = pandoc.utils.stringify(args[position])
  end
  local name = table.concat(words, " ")
  local entry = entries[name] or entries[name:match('^"(.*)"$') or name:match("^'(.*)'$") or ""]
  if entry == nil then
    io.stderr:write("ERROR: bayesfig has no " .. noun .. " named '" .. name .. "'. See " .. json_path .. "\n")
    os.exit(1)
  end
  return entry
end

local SCRIPTS = { sub = pandoc.Subscript, super = pandoc.Superscript }

-- Text is never read as Markdown. TeX's fonts lack some of its characters, so LaTeX gets its own spelling.
local function inlines(text)
  if quarto.doc.is_format("latex") and text.tex ~= text.plain then
    return pandoc.Inlines({ pandoc.RawInline("latex", text.tex) })
  end
  local found = pandoc.Inlines({})
  for _, span in ipairs(text.spans) do
    local words, script = span[1], SCRIPTS[span[2]]
    found:extend(pandoc.Inlines(script and script(words) or words))
  end
  return found
end

local function float(kind, identifier, entry, content)
  local node = quarto.FloatRefTarget({
    identifier = identifier,
    type = kind,
    content = pandoc.Blocks(content),
    caption_long = pandoc.Blocks({ pandoc.Plain(inlines(entry.caption)) }),
  })
  return pandoc.Blocks({ node })
end

local function picture_path(entry)
  local path = entry.png
  if quarto.doc.is_format("latex") or quarto.doc.is_format("typst") then
    path = entry.for_print
  end
  local whole = pandoc.path.join({ pandoc.path.directory(json_path), path })
  return pandoc.path.make_relative(whole, pandoc.path.directory(quarto.doc.input_file), true)
end

local function figure(args)
  local entry = find("figure", results.figures, args)
  local attributes = { width = entry.width .. "in" }
  if entry.is_wide then
    attributes.width = "100%"
  end
  if quarto.doc.is_format("latex") then
    attributes["fig-alt"] = entry.alt.tex
  else
    attributes["fig-alt"] = entry.alt.plain
  end
  local image = pandoc.Image({}, picture_path(entry), "", pandoc.Attr("", {}, attributes))
  return float("Figure", "fig-" .. entry.name, entry, { pandoc.Plain({ image }) })
end

local function cells(row)
  local found = {}
  for position, text in ipairs(row) do
    found[position] = pandoc.Blocks({ pandoc.Plain(inlines(text)) })
  end
  return found
end

local function tabular(args)
  local entry = find("table", results.tables, args)
  local alignments, widths, rows = {}, {}, {}
  for position, side in ipairs(entry.alignments) do
    alignments[position] = side == "right" and pandoc.AlignRight or pandoc.AlignLeft
    widths[position] = 0
  end
  for position, row in ipairs(entry.rows) do
    rows[position] = cells(row)
  end
  local simple = pandoc.SimpleTable({}, alignments, widths, cells(entry.headings), rows)
  local grid = pandoc.utils.from_simple_table(simple)
  grid.attributes["aria-label"] = entry.alt.plain
  local blocks = float("Table", "tbl-" .. entry.name, entry, { grid })
  if entry.note.plain ~= "" then
    blocks:insert(pandoc.Para(inlines(entry.note)))
  end
  return blocks
end

return {
  ["result"] = function(args, _, _, _, context)
    local entry = find("number", results.numbers, args)
    if context == "text" then
      return entry.plain
    end
    return inlines(entry)
  end,
  ["result-figure"] = figure,
  ["result-table"] = tabular,
}
