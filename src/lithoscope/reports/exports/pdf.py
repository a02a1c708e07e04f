"""The paged log: a summary to sign, then each hole with its photographed core beside the tracks."""

import io
from collections.abc import Iterator, Sequence
from datetime import date

from reportlab import rl_config
from reportlab.lib.pagesizes import A4
from reportlab.lib.units import mm
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Flowable, KeepTogether, PageBreak, SimpleDocTemplate, Spacer, Table

from lithoscope import __version__
from lithoscope.drillcore.records.log import CoreLog
from lithoscope.images import encode
from lithoscope.reports.core.column import CoreColumn
from lithoscope.reports.core.drawing import ACCENT, MUTED, RULE, Drawing, Font, Paint
from lithoscope.reports.core.holes import Hole, review_status, shortened, title_of
from lithoscope.reports.core.palette import HOW_TO_READ, MATERIALS
from lithoscope.reports.core.sheets import Sheet, sheets_of
from lithoscope.reports.core.tracks import FOOT_PT, HEAD_PT, SheetDrawing
from lithoscope.reports.exports.pdf_paint import REGULAR, font, paint_drawing, paragraph
from lithoscope.reports.page import counted, number

SCALE = 13
PAGE_M = {"m": 3, "ft": 3.048}
PT_PER_M = 1000 * mm / SCALE
MARGIN_PT, FRAME_PADDING_PT = 30, 6
WIDTH_PT = A4[0] - 2 * (MARGIN_PT + FRAME_PADDING_PT)
KEY_PT = 12
FIGURE_WIDTHS_PT = (48, 46, 56, 42, 42, 44, 60, 60)
MOST_LINES = 40

rl_config.useA85 = 0  # binary streams are smaller, and far quicker to write


def pdf_bytes(log: CoreLog, holes: Sequence[Hole], notice: str | None = None) -> bytes:
    column = CoreColumn(log.photos)
    story = list(_summary(log, holes, notice))
    for hole in holes:
        sheets = sheets_of(hole, PT_PER_M, PAGE_M[log.unit] * PT_PER_M)
        name = shortened(hole.name)
        for count, sheet in enumerate(sheets, 1):
            depths = f"{hole.unit.show(sheet.depths_m[0], sheet.depths_m[-1], decimals=1)} {log.unit}"
            place = f"{depths}  ·  sheet {count} of {len(sheets)}  ·  scale 1:{SCALE} on A4"
            story += [PageBreak(), paragraph(name, 14, bold=True), paragraph(place, 8, colour=MUTED)]
            story += [Spacer(0, 6), LogSheet(hole, sheet, column, outlined=count == 1)]
    file = io.BytesIO()
    margins = {f"{side}Margin": MARGIN_PT for side in ("left", "right", "top", "bottom")}
    about = {"title": f"Core log: {title_of(holes)}", "author": "", "creator": f"Lithoscope {__version__}"}
    document = SimpleDocTemplate(
        file, pagesize=A4, initialFontName=font(REGULAR).fontName, **margins, **about
    )

    def footer(canvas: Canvas, _: object) -> None:
        _draw_footer(canvas, notice or "Measured from photographs by a model.")

    document.build(story, onFirstPage=footer, onLaterPages=footer)
    return file.getvalue()


class LogSheet(Flowable):
    """A sheet and its key. It is drawn only when its page is, so memory does not grow with the hole."""

    def __init__(self, hole: Hole, sheet: Sheet, column: CoreColumn, outlined: bool) -> None:
        super().__init__()
        self.hole, self.sheet, self.column, self.outlined = hole, sheet, column, outlined
        self.width, self.height = WIDTH_PT, HEAD_PT + sheet.height + FOOT_PT + KEY_PT

    def draw(self) -> None:
        if self.outlined:
            self.canv.bookmarkPage(key := str(self.canv.getPageNumber()))
            self.canv.addOutlineEntry(self.hole.name, key)
        paint_drawing(self.canv, _key())
        self.canv.translate(0, KEY_PT)
        tracks = SheetDrawing(self.hole, self.sheet, WIDTH_PT, photo=True)
        left, right, _ = tracks.tracks["photo"]
        picture = ImageReader(io.BytesIO(encode(self.column.cut(self.hole, self.sheet), quality=80)))
        self.canv.drawImage(picture, left, FOOT_PT, right - left, self.sheet.height)
        paint_drawing(self.canv, tracks)


def _key() -> Drawing:
    key, left = Drawing(WIDTH_PT, KEY_PT), 0.5
    for material in ("sound", "short", "rubble", "loss"):
        colour, words = MATERIALS[material]
        key.box(Paint(colour), left, 3, left + 10, 9)
        key.text(Font(6.5, MUTED), left + 14, 6, words)
        left += 22 + font(REGULAR).stringWidth(words, 6.5)
    key.text(Font(6.5, MUTED, "end"), WIDTH_PT, 6, HOW_TO_READ)
    return key


def _draw_footer(canvas: Canvas, note: str) -> None:
    line = paragraph(f"Page {canvas.getPageNumber()} · Lithoscope {__version__} · {note}", 6.5, colour=MUTED)
    line.wrap(WIDTH_PT, MARGIN_PT)
    line.drawOn(canvas, MARGIN_PT + FRAME_PADDING_PT, 18)


def _summary(log: CoreLog, holes: Sequence[Hole], notice: str | None) -> Iterator[Flowable]:
    yield paragraph("CORE LOG", 8, bold=True, colour=ACCENT)
    yield paragraph(title_of(holes), 20, bold=True)
    yield paragraph(f"{counted(len(log.photos), 'photo')} · {date.today()}", colour=MUTED, spaceAfter=8)
    if notice:
        yield paragraph(notice, bold=True, spaceAfter=4)
    yield paragraph(review_status(log), spaceAfter=10)
    yield _hole_table(holes) if holes else paragraph("No photo has usable depths, so there is no depth log.")
    for heading, lines in _notes(log).items():
        if lines:
            yield paragraph(heading, 11, bold=True, spaceBefore=14, spaceAfter=3, keepWithNext=True)
            yield from (paragraph(line, 8, spaceAfter=3) for line in lines[:MOST_LINES])
        if len(lines) > MOST_LINES:
            yield paragraph(f"The CSV files list all {len(lines):,}.", 8, colour=MUTED)
    blanks = [paragraph(words, 7.5, colour=MUTED) for words in ("Checked by", "", "Signature", "", "Date")]
    rules = [("LINEABOVE", (at, 0), (at, 0), 0.5, MUTED) for at in (0, 2, 4)]
    widths = [WIDTH_PT * share for share in (0.36, 0.04, 0.36, 0.04, 0.2)]
    yield KeepTogether([Spacer(0, 50), Table([blanks], widths, style=rules)])


def _notes(log: CoreLog) -> dict[str, Sequence[str]]:
    undepthed = [interval for interval in log.intervals if interval.from_m is None]
    return {
        "Photos without usable depths": [
            f"{p.photos[0]}: sound share {number(p.sound_share)} %" for p in undepthed
        ],
        "Problems": [f"{problem.file}: {problem.problem}" for problem in log.problems],
        "Conventions": log.conventions,
        "Model": [log.model],
    }


def _hole_table(holes: Sequence[Hole]) -> Table:
    lengths = (f"{name}, {holes[0].unit.name}" for name in ("From", "To", "Logged"))
    rows: list[Sequence[object]] = [
        ("Hole", *lengths, "TCR, %", "SCR, %", "RQD, %", "Fractures/m", "Reviewed")
    ]
    for hole in holes:
        totals = hole.totals
        depths = map(hole.unit.show, (*hole.reach, totals.length_m))
        indices = (*map(number, (totals.tcr, totals.scr, totals.rqd)), number(totals.fractures_per_m, 1))
        rows.append(
            [paragraph(hole.name[:200], 8), *depths, *indices, f"{totals.reviewed} of {totals.intervals}"]
        )
    style = [
        ("FONT", (0, 0), (-1, -1), font(REGULAR).fontName, 8),
        ("TEXTCOLOR", (0, 0), (-1, 0), MUTED),
        ("ALIGN", (1, 0), (-1, -1), "RIGHT"),
        ("VALIGN", (0, 0), (-1, -1), "TOP"),
        ("LINEBELOW", (0, 0), (-1, -1), 0.5, RULE),
    ]
    return Table(rows, [WIDTH_PT - sum(FIGURE_WIDTHS_PT), *FIGURE_WIDTHS_PT], style=style, repeatRows=1)
