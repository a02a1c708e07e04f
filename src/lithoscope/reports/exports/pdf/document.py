"""The whole PDF, page by page."""

import io
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date
from functools import partial

from reportlab import rl_config
from reportlab.lib.pagesizes import A4
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import (
    BaseDocTemplate,
    CondPageBreak,
    Flowable,
    Frame,
    Image,
    PageTemplate,
    Spacer,
    Table,
)

from lithoscope import __version__
from lithoscope.drillcore.records.log import CoreLog
from lithoscope.drillcore.records.photo import Photo
from lithoscope.images import encode, shrunk
from lithoscope.reports.core.depth_log import FRACTURE, JOINT, SheetDrawing
from lithoscope.reports.core.drawing import ACCENT, INK, MUTED, RULE, WASH, Drawing, Font, Paint
from lithoscope.reports.core.holes import Hole, read_preview
from lithoscope.reports.core.palette import BARS, MATERIALS, how_to_read
from lithoscope.reports.core.rock_mass import ABOUT_DOMAINS, domain_table
from lithoscope.reports.core.sheets import FOOT_PT, GRID, HEAD_PT, PT_PER_M, Sheet, sheets_of
from lithoscope.reports.core.statements import (
    is_draft,
    limits_of,
    project_facts,
    signatures,
    status_of,
    title_of,
)
from lithoscope.reports.exports.pdf.paper import (
    BODY_PT,
    HEIGHT_PT,
    MARGIN_PT,
    TITLE_PT,
    WARNING,
    WIDTH_PT,
    Body,
    Page,
    Picture,
    logo_of,
    page_title,
    paint_drawing,
    paint_picture,
    paragraph,
    signature_block,
    title_block,
)
from lithoscope.reports.exports.pdf.schedules import (
    cut_strata_pages,
    discontinuity_pages,
    set_pages,
    table_pages,
    thin_interval_pages,
)
from lithoscope.reports.lettering import BOLD, REGULAR, cut_short, face, width_of, wrapped
from lithoscope.reports.page import number

rl_config.useA85 = 0  # binary streams are smaller, and far quicker to write


def pdf_bytes(log: CoreLog, holes: Sequence[Hole], notice: str | None = None) -> bytes:
    finish = partial(_finish_page, is_draft(log), notice or "Measured from photographs by a model.")
    canvas = _with_cover(log, holes, notice, PageTemplate(frames=[_text_frame()], onPageEnd=finish))
    foot, twins = signature_block(log), defaultdict(list)
    for photo in log.photos:
        twins[photo.same_as].append(photo)
    for hole in holes:
        _bookmark(canvas, hole.name, level=0)
        head: Body = [*logo_of(log), (title_block(log, hole), 0)]
        for heading, pages in _parts(hole, log.project.pdf_scale, twins):
            for count, page in enumerate(pages, 1):
                if count == 1:
                    _bookmark(canvas, heading, level=1)
                _paint(canvas, page(), TITLE_PT)
                own = page_title(heading, f"Sheet {count} of {len(pages)}")
                _paint(canvas, [*head, (own, 0), (foot, TITLE_PT + BODY_PT)], 0)
                finish(canvas)
                canvas.showPage()
    return canvas.getpdfdata()


def _text_frame() -> Frame:
    return Frame(MARGIN_PT + INDENT_PT, MARGIN_PT + INDENT_PT, TEXT_PT, HEIGHT_PT - 2 * INDENT_PT, 0, 0, 0, 0)


def _with_cover(log: CoreLog, holes: Sequence[Hole], notice: str | None, template: PageTemplate) -> Canvas:
    """The cover flows over as many pages as it needs, and the canvas is left open for the rest."""

    class OpenCanvas(Canvas):
        def save(self) -> None: ...

    title = f"Core log: {log.project.name or title_of(holes)}"
    about = {"title": title, "author": log.project.contractor, "creator": f"Lithoscope {__version__}"}
    document = BaseDocTemplate(
        io.BytesIO(), pagesize=A4, pageTemplates=[template], initialFontName=face(REGULAR).fontName, **about
    )
    document.build(list(cover(log, holes, notice)), canvasmaker=OpenCanvas)
    return document.canv


def _parts(
    hole: Hole, scale: int, twins: Mapping[str | None, Sequence[Photo]]
) -> Iterator[tuple[str, list[Page]]]:
    sheets = sheets_of(hole, scale, SHEET_PT)
    yield "Borehole log", log_pages(hole, sheets)
    yield "Thin intervals", thin_interval_pages(hole, sheets)
    yield "Strata in full", cut_strata_pages(hole, sheets)
    yield "Rock mass by domain", table_pages(domain_table(hole), ABOUT_DOMAINS)
    yield "Joint sets", set_pages(hole)
    yield "Schedule of discontinuities", discontinuity_pages(hole)
    yield "Core photographs", plate_pages(hole, twins)


def _bookmark(canvas: Canvas, words: str, level: int) -> None:
    canvas.bookmarkPage(key := f"{canvas.getPageNumber()}-{level}")
    canvas.addOutlineEntry(words, key, level, closed=True)


def _paint(canvas: Canvas, body: Body, down_pt: float) -> None:
    top = MARGIN_PT + HEIGHT_PT - down_pt
    for part in body:
        if isinstance(part, Picture):
            paint_picture(canvas, part.file, MARGIN_PT + part.left, top - part.top, part.width, part.height)
        else:
            paint_drawing(canvas, part[0], MARGIN_PT, top - part[1])


def _finish_page(draft: bool, note: str, canvas: Canvas, *_: object) -> None:
    """The footer, and across a draft the word."""
    footer, font = Drawing(WIDTH_PT, MARGIN_PT), Font(6, MUTED)
    footer.lines(font, 0, 8, cut_short(wrapped(f"{note} Lithoscope {__version__}.", WIDTH_PT - 50, 6), 2), 7)
    footer.text(font._replace(anchor="end"), WIDTH_PT, 8, f"Page {canvas.getPageNumber()}")
    paint_drawing(canvas, footer, MARGIN_PT, MARGIN_PT)
    if draft:
        canvas.saveState()
        canvas.translate(A4[0] / 2, A4[1] / 2)
        canvas.rotate(50)
        canvas.setFillColor(WARNING, alpha=0.07)
        canvas.setFont(face(BOLD).fontName, 130)
        canvas.drawCentredString(0, -45, "DRAFT")
        canvas.restoreState()


# The front of the PDF: whose log it is, who signs it, its holes, its limits, and how it was measured.

INDENT_PT = 24
TEXT_PT = WIDTH_PT - 2 * INDENT_PT
LONGEST_NAME = 200
TITLE_SIZES, TALLEST_TITLE_PT = (22, 18, 15, 12), 95


def cover(log: CoreLog, holes: Sequence[Hole], notice: str | None) -> Iterator[Flowable]:
    """The signatures come before all that grows with the job, so that they are on the first page."""
    if log.project.logo:
        yield Image(io.BytesIO(log.project.logo), 170, 56, kind="proportional", hAlign="LEFT")
    yield Spacer(0, 30)
    yield paragraph("CORE LOGS" if len(holes) > 1 else "CORE LOG", 9, bold=True, colour=ACCENT)
    yield _title(log.project.name or title_of(holes))
    if notice:
        yield paragraph(notice, 9, bold=True, spaceAfter=8)
    yield _facts(log)
    yield Spacer(0, 16)
    yield _signatures(log)
    yield _heading("Summary")
    yield _holes(holes) if holes else paragraph("No photograph has usable depths, so there is no depth log.")
    yield from _list("Limits of this log", limits_of(log, holes))
    yield CondPageBreak(0.6 * HEIGHT_PT)  # a new page, unless the limits have only just run onto this one
    yield from _list(
        "How it was measured", [*log.conventions, f"The photographs were read by the model {log.model}."]
    )


def _title(words: str) -> Flowable:
    """A long one is lettered smaller, so that it takes no more of the page."""
    for size in TITLE_SIZES:
        if len(wrapped(words, TEXT_PT, size, bold=True)) * 1.4 * size <= TALLEST_TITLE_PT:
            break
    return paragraph(words, size, bold=True, spaceAfter=12)


def _heading(words: str) -> Flowable:
    return paragraph(words, 11, bold=True, colour=ACCENT, spaceBefore=18, spaceAfter=5)


def _list(heading: str, sentences: Iterable[str]) -> Iterator[Flowable]:
    yield _heading(heading)
    for count, sentence in enumerate(sentences, 1):
        yield paragraph(
            sentence,
            8.5,
            spaceAfter=4,
            leftIndent=16,
            bulletText=f"{count}.",
            bulletFontName=REGULAR,
            bulletFontSize=8.5,
        )


def _table(rows: Sequence[Sequence[object]], widths: Sequence[float], *style: tuple, **more: object) -> Table:
    plain = [("FONT", (0, 0), (-1, -1), face(REGULAR).fontName, 8), ("TEXTCOLOR", (0, 0), (-1, -1), INK)]
    ruled = [("VALIGN", (0, 0), (-1, -1), "MIDDLE"), ("LINEBELOW", (0, 0), (-1, -1), 0.5, RULE)]
    return Table(rows, widths, style=[*plain, *ruled, *style], **more)


def _facts(log: CoreLog) -> Table:
    status = f"{status_of(log)}{', until its review is finished' * is_draft(log)}"
    facts = project_facts(log) | {
        "Status": status,
        "Revision": log.project.revision,
        "Date": str(date.today()),
    }
    rows = [
        (paragraph(label, colour=MUTED), paragraph(words, 9))
        for label, words in facts.items()
        if words and label != "Project"
    ]
    return _table(rows, (90, TEXT_PT - 90), ("LEFTPADDING", (0, 0), (0, -1), 0))


def _holes(holes: Sequence[Hole]) -> Table:
    unit = holes[0].unit.name
    lengths = (f"{name}\n{unit}" for name in ("From", "To", "Logged"))
    rows: list[Sequence[object]] = [
        ("Hole", *lengths, "TCR\n%", "SCR\n%", "RQD\n%", f"Fractures\nper {unit}", "Intervals\nreviewed")
    ]
    for hole in holes:
        sums = hole.totals
        depths = map(hole.unit.show, (*hole.reach, sums.length_m))
        indices = (*map(number, (sums.tcr, sums.scr, sums.rqd)), hole.unit.rate(sums.fractures_per_m))
        name = paragraph(hole.name[:LONGEST_NAME], 8, bold=True)
        rows.append([name, *depths, *indices, f"{sums.reviewed} of {sums.intervals}"])
    widths = (48, 48, 48, 36, 36, 36, 54, 58)
    style = ("BACKGROUND", (0, 0), (-1, 0), WASH), ("ALIGN", (1, 0), (-1, -1), "RIGHT")
    return _table(rows, (TEXT_PT - sum(widths), *widths), *style, repeatRows=1)


def _signatures(log: CoreLog) -> Table:
    rows = [(role, paragraph(name), "", "") for role, name in signatures(log).items()]
    style = ("BACKGROUND", (0, 0), (-1, 0), WASH), ("GRID", (0, 0), (-1, -1), 0.5, RULE)
    widths = [TEXT_PT * share for share in (0.15, 0.4, 0.3, 0.15)]
    return _table([("", "Name", "Signature", "Date"), *rows], widths, *style, minRowHeights=[17, 26, 26, 26])


# A hole's log at a fixed scale, with the key under each sheet.

# Ten metres at 1:50.
SHEET_PT = 0.2 * PT_PER_M + 0.01
KEY_PT, KEY = 46, Font(6.5, MUTED)


def log_pages(hole: Hole, sheets: Sequence[Sheet]) -> list[Page]:
    return [partial(_sheet_body, hole, sheet) for sheet in sheets]


def _sheet_body(hole: Hole, sheet: Sheet) -> Body:
    return [
        (SheetDrawing(hole, sheet, WIDTH_PT), 0),
        (_key(hole), (HEAD_PT + sheet.height + FOOT_PT + BODY_PT - KEY_PT) / 2),
    ]


def _key(hole: Hole) -> Drawing:
    key, left = Drawing(WIDTH_PT, KEY_PT), 6.0
    key.add(GRID, (0, 0), (WIDTH_PT, 0))
    for colour, words in (
        *BARS.values(),
        *(MATERIALS[name] for name in ("sound", "short", "rubble", "loss")),
    ):
        key.box(Paint(colour, MUTED, 0.3), left, 5, left + 11, 12)
        key.text(KEY, left + 15, 8.5, words)
        left += 26 + width_of(words, KEY.size)
    key.add(FRACTURE, (6, 20.5), (17, 20.5))
    key.text(KEY, 21, 20.5, "Natural fracture")
    key.diamond(JOINT, 90, 20.5, 2)
    key.text(KEY, 97, 20.5, "Alpha: its angle to the core’s axis, where 90° is square across the core")
    key.lines(KEY, 6, 32, wrapped(how_to_read(hole.inputs), WIDTH_PT - 12, KEY.size), 9)
    return key


# A hole's photos in their own shapes, unmarked, as many to a page as fit.

PLATE_PT, CAPTION_PT, SPACE_PT = WIDTH_PT - 24, 15, 5
# A plate is drawn up to this much smaller than it could be, if that gets another on the page.
LEAST_SHARE = 0.82
PX_PER_PT, QUALITY = 190 / 72, 75


def plate_pages(hole: Hole, twins: Mapping[str | None, Sequence[Photo]]) -> list[Page]:
    """`twins` are by the photo that stands for them. One that shows the core wet or dry follows it."""
    pages: list[list[tuple[Photo, str]]] = [[]]
    for _, photo in hole.photos:
        states = {each.place.state: each for each in (*twins.get(photo.name, ()), photo) if each.place.state}
        for each in dict.fromkeys((photo, *states.values())):
            if pages[-1] and _share([*(shown for shown, _ in pages[-1]), each]) < LEAST_SHARE:
                pages.append([])
            pages[-1].append((each, _caption(hole, photo, each.place.state)))
    return [partial(_plates_body, plates) for plates in pages if plates]


def _caption(hole: Hole, photo: Photo, state: str) -> str:
    box = f"{'Box' if hole.boxes_numbered else 'Plate'} {hole.boxes[photo.name]}"
    return f"{box}:  {hole.unit.named(photo.from_m, photo.to_m)}{f', {state}' if state else ''}"


def _full_height(photo: Photo) -> float:
    """Two landscape photos always fit a page, and an upright one has it to itself."""
    width_px, height_px = photo.tray.size_px
    return min(
        PLATE_PT * height_px / width_px, BODY_PT / (1 + (width_px >= height_px)) - CAPTION_PT - 2 * SPACE_PT
    )


def _share(photos: Sequence[Photo]) -> float:
    room_pt = BODY_PT - SPACE_PT - len(photos) * (CAPTION_PT + SPACE_PT)
    return min(1, room_pt / sum(map(_full_height, photos)))


def _plates_body(plates: Sequence[tuple[Photo, str]]) -> Body:
    captions, pictures, top = Drawing(WIDTH_PT, BODY_PT), [], 2.0 * SPACE_PT
    share = _share([photo for photo, _ in plates])
    for photo, caption in plates:
        height = share * _full_height(photo)
        width = height * photo.tray.size_px[0] / photo.tray.size_px[1]
        pixels = shrunk(read_preview(photo), round(PX_PER_PT * max(width, height)))
        pictures.append(Picture(encode(pixels, quality=QUALITY), (WIDTH_PT - width) / 2, top, width, height))
        captions.text(
            Font(7.5, anchor="middle", bold=True), WIDTH_PT / 2, top + height + CAPTION_PT / 2, caption
        )
        top += height + CAPTION_PT + SPACE_PT
    return [*pictures, (captions, 0)]
