"""An A4 page, and the parts of it that each thing takes. Lengths are points."""

import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import accumulate
from xml.sax.saxutils import escape

from reportlab.lib.colors import HexColor
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import FILL_NON_ZERO, Canvas
from reportlab.platypus import Paragraph

from lithoscope.drillcore.records.log import CoreLog
from lithoscope.reports.core.drawing import ACCENT, INK, MUTED, Drawing, Font, Paint, Point
from lithoscope.reports.core.holes import Hole
from lithoscope.reports.core.sheets import FRAME, LINE
from lithoscope.reports.core.statements import hole_facts, is_draft, project_facts, signatures, status_of
from lithoscope.reports.lettering import REGULAR, face, runs_of, shortened, width_of, wrapped

MARGIN_PT, TITLE_PT, SIGNATURES_PT = 28, 100, 24
WIDTH_PT, HEIGHT_PT = A4[0] - 2 * MARGIN_PT, A4[1] - 2 * MARGIN_PT
BODY_PT = HEIGHT_PT - TITLE_PT - SIGNATURES_PT


@dataclass(frozen=True)
class Picture:
    """A JPEG or PNG, and its frame."""

    file: bytes
    left: float
    top: float
    width: float
    height: float


# What lies under the title block: drawings at their distances from the top, and pictures.
Body = Sequence[tuple[Drawing, float] | Picture]
# A page's body is made only when it is drawn, so that memory does not grow with the hole.
Page = Callable[[], Body]


# Paragraphs, drawings and pictures on a ReportLab page.

ANCHOR_SHARES = {"start": 0, "middle": 0.5, "end": 1}


def paragraph(
    text: str, size: float = 8.5, bold: bool = False, colour: str = INK, **style: object
) -> Paragraph:
    """Of plain text."""
    runs = runs_of(" ".join(text.split()), bold)
    markup = "".join(f'<font name="{font.fontName}">{escape(run)}</font>' for font, run in runs)
    look = {"fontName": face(REGULAR).fontName, "fontSize": size, "leading": 1.4 * size, "textColor": colour}
    return Paragraph(markup, ParagraphStyle("", **look, **style))


def paint_drawing(canvas: Canvas, drawing: Drawing, left: float, top: float) -> None:
    """`top` is measured up from the foot of the page, as ReportLab does."""
    canvas.saveState()
    for paint, shapes in drawing.layers():
        _paint_shapes(canvas, paint, [[(left + x, top - y) for x, y in points] for points in shapes])
    page_text = canvas.beginText()
    for look, texts in drawing.texts.items():
        page_text.setFillColor(HexColor(look.colour))
        for x, y, words in texts:
            before = ANCHOR_SHARES[look.anchor] * width_of(words, look.size, look.bold)
            page_text.setTextOrigin(left + x - before, top - y)
            for font, run in runs_of(words, look.bold):
                page_text.setFont(font.fontName, look.size)
                page_text.textOut(run)
    canvas.drawText(page_text)
    canvas.restoreState()


def paint_picture(canvas: Canvas, file: bytes, left: float, top: float, width: float, height: float) -> None:
    """As large as fits the frame, in its own shape."""
    picture = ImageReader(io.BytesIO(file))
    canvas.drawImage(picture, left, top - height, width, height, preserveAspectRatio=True)


def _paint_shapes(canvas: Canvas, paint: Paint, shapes: list[list[Point]]) -> None:
    path = canvas.beginPath()
    for first, *others in shapes:
        path.moveTo(*first)
        for point in others:
            path.lineTo(*point)
        if paint.fill:
            path.close()
    canvas.setFillColor(HexColor(paint.fill or INK))
    canvas.setStrokeColor(HexColor(paint.stroke or INK))
    canvas.setLineWidth(paint.width)
    canvas.setDash([paint.dash] if paint.dash else [])
    canvas.drawPath(path, stroke=bool(paint.stroke), fill=bool(paint.fill), fillMode=FILL_NON_ZERO)


# The block at the head of each of a hole's pages, and the one at its foot.

ROW_PT, FIRM_PT, NAME_PT = 25, 112, 128
NAME_LEFT, NAME_X = WIDTH_PT - NAME_PT, WIDTH_PT - NAME_PT / 2
LABEL, WARNING = Font(5.5, MUTED), "#b3362b"
LEAST_SIZE = 5
# The least room for words in a cell, and the room to write in one that is blank.
NARROWEST_PT, BLANK_PT = 22, 60


def title_block(log: CoreLog, hole: Hole) -> Drawing:
    """The project above and the hole below. What was not given takes no room."""
    block, project, middle = Drawing(WIDTH_PT, HEIGHT_PT), project_facts(log), TITLE_PT / 2
    firm = "" if log.project.logo else project.pop("Contractor", "")
    left = FIRM_PT * bool(firm or log.project.logo)
    _fit(block, Font(11, ACCENT, "middle", bold=True), firm, left / 2, middle / 2, FIRM_PT - 12, middle - 8)
    if project:
        _grid(block, list(project.items()), left, 0, middle)
    else:
        block.text(Font(14, bold=True), left + 10, middle / 2, "Core log")
    _grid(block, list(hole_facts(hole).items()), 0, middle, TITLE_PT)
    _fit(block, Font(17, anchor="middle", bold=True), hole.name, NAME_X, 44, NAME_PT - 10, 44)
    block.add(LINE, (NAME_LEFT, TITLE_PT - ROW_PT), (WIDTH_PT, TITLE_PT - ROW_PT))
    block.add(FRAME, (NAME_LEFT, 0), (NAME_LEFT, TITLE_PT))
    for base in (TITLE_PT, HEIGHT_PT):
        block.outline(FRAME, 0, 0, WIDTH_PT, base)
    return block


def page_title(heading: str, sheet: str) -> Drawing:
    """The part of the title block that changes from page to page."""
    title = Drawing(WIDTH_PT, TITLE_PT)
    _fit(title, Font(7.5, ACCENT, "middle", bold=True), heading.upper(), NAME_X, 12, NAME_PT - 14, 10)
    title.text(Font(7.5, anchor="middle"), NAME_X, TITLE_PT - ROW_PT / 2, sheet)
    return title


def logo_of(log: CoreLog) -> list[Picture]:
    return [Picture(log.project.logo, 6, 5, FIRM_PT - 12, TITLE_PT / 2 - 10)] if log.project.logo else []


def signature_block(log: CoreLog) -> Drawing:
    """A name that was not given leaves its cell blank, to be signed."""
    block, job = Drawing(WIDTH_PT, SIGNATURES_PT), log.project
    issue = {"Revision": job.revision, "Date": str(date.today()), "Log’s scale on A4": f"1:{job.pdf_scale}"}
    cells = [*signatures(log).items(), *(cell for cell in issue.items() if cell[1])]
    _cells(block, cells, 0, 0, NAME_LEFT, SIGNATURES_PT)
    font = Font(9, WARNING if is_draft(log) else INK, "middle", bold=True)
    block.text(LABEL, NAME_LEFT + 4, 6, "Status")
    _fit(block, font, status_of(log).upper(), NAME_X, 15, NAME_PT - 10, 14)
    block.outline(FRAME, 0, 0, WIDTH_PT, SIGNATURES_PT)
    return block


def _grid(block: Drawing, cells: list[tuple[str, str]], left: float, top: float, base: float) -> None:
    """In two rows that are as equally full as may be, up to the hole's name."""
    needs = [min(_need(*cell), NAME_LEFT - left) for cell in cells]
    half = min(range(1, len(cells)), key=lambda at: max(sum(needs[:at]), sum(needs[at:])), default=0)
    middle = (top + base) / 2 if half else top
    _cells(block, cells[:half], left, top, NAME_LEFT, middle)
    _cells(block, cells[half:], left, middle, NAME_LEFT, base)


def _cells(
    block: Drawing, cells: list[tuple[str, str]], left: float, top: float, right: float, base: float
) -> None:
    """Side by side, each with its label above its words."""
    edges = list(accumulate(_fair_widths([_need(*cell) for cell in cells], right - left), initial=left))
    for (label, words), start, end in zip(cells, edges, edges[1:], strict=False):
        block.outline(LINE, start, top, end, base)
        _fit(block, LABEL, label, start + 4, top + 6, end - start - 6, 7)
        _fit(block, Font(8), words, start + 4, (top + base) / 2 + 4, end - start - 7, base - top - 11)


def _need(label: str, words: str) -> float:
    return max(width_of(label, LABEL.size), width_of(words, 8) or BLANK_PT, NARROWEST_PT) + 10


def _fair_widths(needs: list[float], room: float) -> list[float]:
    """Max-min fair shares: short cells get all that they need, and long ones divide the rest equally.

    >>> _fair_widths([900, 50, 300], 250), _fair_widths([30, 20], 100)
    ([100.0, 50, 100.0], [60.0, 40.0])
    """
    left = room
    for count, need in enumerate(sorted(needs)):
        if need > (share := left / (len(needs) - count)):
            return [min(each, share) for each in needs]
        left -= need
    return [need * room / sum(needs) for need in needs]


def _fit(block: Drawing, font: Font, words: str, x: float, y: float, width: float, height: float) -> None:
    """Centred on `y`, at the largest size up to the font's at which the words fit."""
    size = font.size
    while len(wrapped(words, width, size, font.bold)) * 1.15 * size > height and size > LEAST_SIZE:
        size -= 0.5
    leading = 1.15 * size
    lines = shortened(words, width, size, max(1, int(height / leading)), font.bold)
    block.lines(font._replace(size=size), x, y - leading * (len(lines) - 1) / 2, lines, leading)
