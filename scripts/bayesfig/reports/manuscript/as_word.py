"""Tables and figures as Word files, in Word's own tables, captions and styles."""

import io
import re
from collections.abc import Iterable
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import docx
from docx.document import Document
from docx.enum.table import WD_TABLE_ALIGNMENT
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.oxml.xmlchemy import BaseOxmlElement
from docx.shared import Inches, Pt, RGBColor
from docx.table import Table
from docx.text.paragraph import Paragraph

from bayesfig.reports.manuscript.parts import FigureFloat, Grid, TableFloat
from bayesfig.reports.notation import spans
from bayesfig.text.labels import plain
from bayesfig.text.language import _, current

FONT = "Times New Roman"  # Nearly every journal accepts it, and every co-author has it.
TEXT_POINTS = 11
CELL_POINTS = 10
NOTE_POINTS = 9
# In inches. The page is US letter, and the height leaves room for a caption.
MARGIN = 1.0
TEXT_WIDTH = 6.5
PICTURE_HEIGHT = 8.0
CHARACTER_WIDTH = 0.075  # a generous mean, in a cell
CELL_PADDING = 0.2
# The thickness of rules, in eighths of a point.
OUTER_RULE = "8"
INNER_RULE = "4"
ALIGNMENTS = {"left": WD_ALIGN_PARAGRAPH.LEFT, "right": WD_ALIGN_PARAGRAPH.RIGHT}
NOT_IN_XML = re.compile("[\x00-\x1f\ufffe\uffff]")


def write(path: Path, title: str, figures: list[FigureFloat], tables: list[TableFloat], results: Path) -> None:
    """Write a file of these figures and tables, whose pictures are in the folder `results`."""
    document = _blank(title)
    for number, figure in enumerate(figures, start=1):
        _add_picture(document, figure, results)
        caption = _add_caption(document, _("Figure {number}"), "Figure", number, figure.caption)
        caption.paragraph_format.space_after = Pt(2 * TEXT_POINTS)
    for number, table in enumerate(tables, start=1):
        caption = _add_caption(document, _("Table {number}"), "Table", number, table.caption)
        caption.paragraph_format.keep_with_next = True
        _add_table(document, table)
    _save(document, path)


def _blank(title: str) -> Document:
    document = docx.Document()
    properties = document.core_properties
    properties.title = _visible(plain(title))[:255]
    properties.author = ""
    properties.comments = ""
    properties.language = current().tag
    [section] = document.sections
    section.left_margin = section.right_margin = Inches(MARGIN)

    document.styles["Normal"].font.name = FONT
    caption = document.styles["Caption"].font
    caption.size = Pt(TEXT_POINTS)
    caption.bold = False
    caption.color.rgb = RGBColor(0, 0, 0)
    return document


def _add_picture(document: Document, figure: FigureFloat, results: Path) -> None:
    paragraph = document.add_paragraph()
    paragraph.alignment = WD_ALIGN_PARAGRAPH.CENTER
    paragraph.paragraph_format.keep_with_next = True
    scale = min(1, TEXT_WIDTH / figure.width, PICTURE_HEIGHT / figure.height)
    run = paragraph.add_run()
    run.add_picture(str(results / figure.png), width=Inches(scale * figure.width))
    [properties] = run.element.xpath(".//wp:docPr")
    properties.set("descr", _visible(plain(figure.alt)))


def _add_caption(document: Document, lead: str, sequence: str, number: int, caption: str) -> Paragraph:
    """Add a caption whose number is a field, so that Word can refer to it, and renumber it once it is moved."""
    paragraph = document.add_paragraph(style="Caption")
    before, after = lead.split("{number}")
    paragraph.add_run(before).bold = True
    _add_field_mark(paragraph, "begin")
    instruction = _element("instrText")
    instruction.text = rf"SEQ {sequence} \* ARABIC"
    paragraph.add_run().element.append(instruction)
    _add_field_mark(paragraph, "separate")
    paragraph.add_run(str(number)).bold = True
    _add_field_mark(paragraph, "end")
    paragraph.add_run(f"{after}. ").bold = True
    _add_text(paragraph, caption, TEXT_POINTS)
    return paragraph


def _add_field_mark(paragraph: Paragraph, kind: str) -> None:
    run = paragraph.add_run()
    run.bold = True
    run.element.append(_element("fldChar", fldCharType=kind))


def _add_table(document: Document, source: TableFloat) -> None:
    grid = source.grid
    table = document.add_table(0, len(grid.headings))
    table.alignment = WD_TABLE_ALIGNMENT.CENTER
    for column, width in zip(table.columns, _widths(grid), strict=True):
        column.width = Inches(width)
    for labels in [grid.headings, *grid.rows]:
        for cell, label, side in zip(table.add_row().cells, labels, grid.alignments, strict=True):
            [paragraph] = cell.paragraphs
            paragraph.alignment = ALIGNMENTS[side]
            paragraph.paragraph_format.space_before = paragraph.paragraph_format.space_after = Pt(2)
            paragraph.paragraph_format.line_spacing = 1
            paragraph.paragraph_format.keep_with_next = not grid.is_long
            _add_text(paragraph, label, CELL_POINTS)
    _rule_and_describe(table, source.alt)

    for note in grid.notes:
        paragraph = document.add_paragraph()
        paragraph.paragraph_format.space_before = Pt(4)
        paragraph.paragraph_format.space_after = Pt(0)
        _add_text(paragraph, note, NOTE_POINTS)
    document.add_paragraph()


def _widths(grid: Grid) -> list[float]:
    """Return each column's width in inches: enough for its longest cell, if the page allows."""
    widths = [CELL_PADDING + CHARACTER_WIDTH * length for length in grid.lengths]
    # The widest columns give way first, so that text wraps before a number does.
    room = TEXT_WIDTH
    for position, width in enumerate(sorted(widths)):
        share = room / (len(widths) - position)
        if width > share:
            return [min(each, share) for each in widths]
        room -= width
    return widths


def _rule_and_describe(table: Table, alt: str) -> None:
    """Draw a book's three rules, repeat the headings on each page, and add the alt text.

    python-docx has no words for these, so they are written in the file's own XML, in the order that its schema sets.
    """
    element = table._element
    [look] = element.xpath("w:tblPr/w:tblLook")
    look.addprevious(_rules("tblBorders", ["top", "bottom"], OUTER_RULE))
    look.addnext(_element("tblDescription", val=_visible(plain(alt))))
    headings = element.tr_lst[0]
    headings.get_or_add_trPr().append(_element("tblHeader"))
    for cell in headings.tc_lst:
        cell.get_or_add_tcPr().append(_rules("tcBorders", ["bottom"], INNER_RULE))


def _rules(tag: str, sides: Iterable[str], thickness: str) -> BaseOxmlElement:
    borders = _element(tag)
    borders.extend(_element(side, val="single", sz=thickness) for side in sides)
    return borders


def _element(tag: str, **attributes: str) -> BaseOxmlElement:
    return OxmlElement(f"w:{tag}", {qn(f"w:{key}"): value for key, value in attributes.items()})


def _add_text(paragraph: Paragraph, label: str, points: int) -> None:
    for words, script in spans(label):
        font = paragraph.add_run(_visible(words)).font
        font.size = Pt(points)
        if script == "sub":
            font.subscript = True
        elif script == "super":
            font.superscript = True


def _visible(text: str) -> str:
    return NOT_IN_XML.sub(" ", text)


def _save(document: Document, path: Path) -> None:
    """Save a document without the time, which python-docx puts on each part of its archive."""
    dated = io.BytesIO()
    document.save(dated)
    with ZipFile(dated) as parts, ZipFile(path, "w") as archive:
        for name in parts.namelist():
            archive.writestr(ZipInfo(name), parts.read(name), ZIP_DEFLATED)
