"""The block at the head of each of a hole's pages, and the one at its foot."""

from datetime import date
from itertools import accumulate

from lithoscope.drillcore.records.log import CoreLog
from lithoscope.reports.core.drawing import ACCENT, INK, MUTED, Drawing, Font
from lithoscope.reports.core.holes import Hole
from lithoscope.reports.core.statements import hole_facts, is_draft, project_facts, signatures, status_of
from lithoscope.reports.core.tracks import FRAME, LINE
from lithoscope.reports.exports.pdf.paper import SIGNATURES_PT, TITLE_PT, WIDTH_PT, Picture
from lithoscope.reports.lettering import cut_short, width_of, wrapped

ROW_PT, FIRM_PT, NAME_PT = 25, 112, 128
LABEL, WARNING = Font(5.5, MUTED), "#b3362b"
LEAST_SIZE = 5


def title_block(log: CoreLog, hole: Hole, heading: str, sheet: str) -> Drawing:
    """The project above and the hole below. What was not given takes no room."""
    block, project, facts = Drawing(WIDTH_PT, TITLE_PT), project_facts(log), list(hole_facts(hole).items())
    firm = "" if log.project.logo else project.pop("Contractor", "")
    left, right, middle = FIRM_PT * bool(firm or log.project.logo), WIDTH_PT - NAME_PT, 2 * ROW_PT
    _fit(block, Font(11, ACCENT, "middle", bold=True), firm, left / 2, middle / 2, FIRM_PT - 12, middle - 8)
    for row, cells in enumerate(rows := _rows(list(project.items())) if project else []):
        height = middle / len(rows)
        _cells(block, cells, left, row * height, right, (row + 1) * height)
    if not project:
        block.text(Font(14, bold=True), left + 10, middle / 2, "Core log")
    for row, cells in enumerate(rows := _rows(facts)):
        height = (TITLE_PT - middle) / len(rows)
        _cells(block, cells, 0, middle + row * height, right, middle + (row + 1) * height)
    centre = right + NAME_PT / 2
    block.text(Font(7.5, ACCENT, "middle", bold=True), centre, 12, heading.upper())
    _fit(block, Font(17, anchor="middle", bold=True), hole.name, centre, 42, NAME_PT - 10, 44)
    block.text(Font(7.5, anchor="middle"), centre, TITLE_PT - ROW_PT / 2, sheet)
    block.add(LINE, (right, TITLE_PT - ROW_PT), (WIDTH_PT, TITLE_PT - ROW_PT))
    block.add(FRAME, (right, 0), (right, TITLE_PT))
    block.outline(FRAME, 0, 0, WIDTH_PT, TITLE_PT)
    return block


def logo_of(log: CoreLog) -> list[Picture]:
    return [Picture(log.project.logo, 6, 5, FIRM_PT - 12, 2 * ROW_PT - 10)] if log.project.logo else []


def signature_block(log: CoreLog, scale: int | None) -> Drawing:
    """A name that was not given leaves its cell blank, to be signed."""
    block = Drawing(WIDTH_PT, SIGNATURES_PT)
    issue = {
        "Revision": log.project.revision,
        "Date": str(date.today()),
        "Scale on A4": scale and f"1:{scale}",
    }
    _cells(block, list(signatures(log).items()), 0, 0, 255, SIGNATURES_PT)
    _cells(
        block,
        [(label, str(words)) for label, words in issue.items() if words],
        255,
        0,
        WIDTH_PT - NAME_PT,
        SIGNATURES_PT,
    )
    font = Font(9, WARNING if is_draft(log) else INK, "middle", bold=True)
    block.text(LABEL, WIDTH_PT - NAME_PT + 4, 6, "Status")
    _fit(block, font, status_of(log).upper(), WIDTH_PT - NAME_PT / 2, 15, NAME_PT - 10, 14)
    block.outline(FRAME, 0, 0, WIDTH_PT, SIGNATURES_PT)
    return block


def _rows(cells: list[tuple[str, str]]) -> list[list[tuple[str, str]]]:
    half = len(cells) // 2
    return [cells[:half], cells[half:]] if len(cells) > 2 else [cells]


def _cells(
    block: Drawing, cells: list[tuple[str, str]], left: float, top: float, right: float, base: float
) -> None:
    """Side by side, each as wide as its words deserve."""
    needs = [
        max(width_of(label, LABEL.size), min(width_of(words, 8), 250), 30) + 10 for label, words in cells
    ]
    edges = [left + (right - left) * x / sum(needs) for x in accumulate(needs, initial=0)]
    for (label, words), start, end in zip(cells, edges, edges[1:], strict=False):
        block.outline(LINE, start, top, end, base)
        _fit(block, LABEL, label, start + 4, top + 6, end - start - 6, 7)
        _fit(block, Font(8), words, start + 4, (top + base) / 2 + 4, end - start - 7, base - top - 11)


def _fit(block: Drawing, font: Font, words: str, x: float, y: float, width: float, height: float) -> None:
    """Centred on `y`, at the largest size up to the font's at which the words fit."""
    size = font.size
    while len(lines := wrapped(words, width, size, font.bold)) * 1.15 * size > height and size > LEAST_SIZE:
        size -= 0.5
    lines, leading = cut_short(lines, max(1, int(height / (1.15 * size)))), 1.15 * size
    block.lines(font._replace(size=size), x, y - leading * (len(lines) - 1) / 2, lines, leading)
