"""A hole's schedules of discontinuities and joint sets, and of whatever its sheets have no room to letter."""

from collections.abc import Sequence
from functools import partial

from lithoscope.drillcore.records.log import Contact
from lithoscope.reports.core.depth_log import has_room
from lithoscope.reports.core.drawing import MUTED, WASH, Anchor, Drawing, Font, Paint
from lithoscope.reports.core.holes import Hole
from lithoscope.reports.core.rock_mass import ABOUT_NET, ABOUT_SETS, attitude, set_table, stereonet
from lithoscope.reports.core.sheets import FRAME, GRID, HEADING, LINE, SMALL, VALUE, Sheet
from lithoscope.reports.core.statements import frequency_of, rqd_range, tcr_range
from lithoscope.reports.core.strata import cut_strata, described
from lithoscope.reports.exports.pdf.paper import BODY_PT, WIDTH_PT, Body, Page
from lithoscope.reports.lettering import cut_short, wrapped
from lithoscope.reports.page import Column, number

ABOUT_DISCONTINUITIES = (
    "Natural breaks between solid pieces; those in non-intact core are not listed. Alpha is the angle to the "
    "core’s axis, ± one standard deviation; on a sawn face it is only apparent. The gap is the width in the "
    "box, not the aperture in the ground. A blank was not measured, as for a gap too tight to show its width."
)
NO_ROOM = "The log’s sheets have no room to letter these in full at their scale."
ABOUT_STRATA = (
    "These reach far beyond the photographed core, or the log’s sheets have no room to letter them."
)


def discontinuity_pages(hole: Hole) -> list[Page]:
    unit, joints = hole.unit, [joint for _, joint in hole.fractures]
    columns = [
        Column("No.", "", 22, [str(count) for count, _ in enumerate(joints, 1)]),
        Column("Depth", unit.name, 31, [unit.show(joint.depth_m) for joint in joints]),
        Column("Level", unit.name, 32, [hole.level(joint.depth_m or 0) for joint in joints]),
        Column(
            "Box" if hole.boxes_numbered else "Plate", "", 20, [hole.boxes[joint.photo] for joint in joints]
        ),
        Column("Alpha", "°", 31, list(map(_alpha, joints))),
        Column("Beta", "°", 21, [_given(joint.beta_deg) for joint in joints]),
        Column("Dip / dir.", "°", 34, list(map(_dip, joints))),
        Column("Set", "", 16, [joint.set for joint in joints]),
        Column(
            "Gap",
            unit.small_name,
            22,
            ["" if joint.gap_mm is None else unit.small(joint.gap_mm, 1) for joint in joints],
        ),
        Column("JRC", "", 18, [_given(joint.jrc) for joint in joints]),
        Column("Description", "", 110, list(map(_description, joints)), prose=True),
    ]
    return table_pages(columns, ABOUT_DISCONTINUITIES)


def set_pages(hole: Hole) -> list[Page]:
    net = stereonet(hole) if hole.sets else None
    if net:
        net.lines(Font(6.5, MUTED), net.width + 12, 20, wrapped(ABOUT_NET, 200, 6.5), 9)
    return table_pages(set_table(hole), ABOUT_SETS, net)


def thin_interval_pages(hole: Hole, sheets: Sequence[Sheet]) -> list[Page]:
    lettered = {
        reach for sheet in sheets for reach, _ in sheet.on_it(hole.intervals) if has_room(sheet, reach)
    }
    unit, thin = hole.unit, [interval for reach, interval in hole.intervals if reach not in lettered]
    columns = [
        Column(
            "Interval",
            unit.name,
            60,
            [unit.show(each.from_m, each.to_m) + "*" * each.partial for each in thin],
        ),
        Column("TCR", "%", 24, [number(each.tcr) for each in thin]),
        Column("Range", "%", 30, list(map(tcr_range, thin))),
        Column("SCR", "%", 24, [number(each.scr) for each in thin]),
        Column("RQD", "%", 24, [number(each.rqd) for each in thin]),
        Column("Range", "%", 30, list(map(rqd_range, thin))),
        Column("FI", f"per {unit.name}", 26, [frequency_of(each, unit) for each in thin]),
    ]
    return table_pages(columns, f"{NO_ROOM} * Photographed part only.")


def cut_strata_pages(hole: Hole, sheets: Sequence[Sheet]) -> list[Page]:
    strata = cut_strata(hole, sheets, WIDTH_PT)
    columns = [
        Column("Stratum", hole.unit.name, 64, [hole.unit.show(each.from_m, each.to_m) for each in strata]),
        Column("Level of base", hole.unit.name, 46, [hole.level(each.to_m) for each in strata]),
        Column("Description", "", 400, list(map(described, strata)), prose=True),
    ]
    return table_pages(columns, ABOUT_STRATA)


def _given(value: float | None) -> str:
    return "" if value is None else number(value)


def _alpha(joint: Contact) -> str:
    if joint.alpha_deg is None or joint.alpha_sd_deg is None:
        return _given(joint.alpha_deg)
    return f"{number(joint.alpha_deg)} ± {number(max(1, joint.alpha_sd_deg))}"


def _dip(joint: Contact) -> str:
    if joint.dip_deg is None or joint.dip_direction_deg is None:
        return ""
    return attitude(joint.dip_deg, joint.dip_direction_deg)


def _description(joint: Contact) -> str:
    infill = joint.infill and f"infill: {joint.infill}"
    parts = filter(None, (", ".join(filter(None, (joint.type, joint.roughness))), infill, joint.remark))
    return " ".join(f"{part[0].upper()}{part[1:].rstrip('.')}." for part in parts)


# A long table on as few pages as will hold it: a narrow one stands in several blocks side by side.

HEAD_PT, NOTE_PT, LEADING_PT, PADDING_PT, FIGURE_MARGIN_PT = 24, 26, 7.6, 2, 8
ROOM_PT = BODY_PT - HEAD_PT - NOTE_PT

Row = list[list[str]]


def table_pages(columns: Sequence[Column], note: str, figure: Drawing | None = None) -> list[Page]:
    """A column with nothing in it is left out. A `figure` stands under the table, on each page."""
    if not (columns := [column for column in columns if column.is_filled]):
        return []
    abreast = max(1, int(WIDTH_PT / sum(column.width for column in columns)))
    widths = _widths(columns, WIDTH_PT / abreast)
    figure_pt = figure.height + 2 * FIGURE_MARGIN_PT if figure else 0
    blocks = _blocks(columns, widths, ROOM_PT - figure_pt)
    pages = (blocks[first : first + abreast] for first in range(0, len(blocks), abreast))

    def body(own: Sequence[Sequence[Row]]) -> Body:
        table = _table(columns, widths, own, note, BODY_PT - figure_pt)
        return [(table, 0), (figure, table.height + FIGURE_MARGIN_PT)] if figure else [(table, 0)]

    return [partial(body, own) for own in pages]


def _widths(columns: Sequence[Column], block_pt: float) -> list[float]:
    spare = block_pt - sum(column.width for column in columns)
    weights = [column.width * column.prose for column in columns]
    weights = weights if any(weights) and spare > 0 else [column.width for column in columns]
    return [
        column.width + spare * weight / sum(weights) for column, weight in zip(columns, weights, strict=True)
    ]


def _blocks(columns: Sequence[Column], widths: Sequence[float], room_pt: float) -> list[list[Row]]:
    def lines(column: Column, width: float, cell: str) -> list[str]:
        most = int((room_pt - PADDING_PT) / LEADING_PT)
        parts = cell.split("\n")
        if column.prose:
            parts = [line for part in parts for line in wrapped(part, width - 6, VALUE.size)]
        return cut_short(parts, most)

    blocks: list[list[Row]] = []
    left = 0.0
    for cells in zip(*(column.cells for column in columns), strict=True):
        if _height(row := list(map(lines, columns, widths, cells, strict=True))) > left:
            blocks.append([])
            left = room_pt
        blocks[-1].append(row)
        left -= _height(row)
    return blocks


def _height(row: Row) -> float:
    return max(map(len, row)) * LEADING_PT + PADDING_PT


def _table(
    columns: Sequence[Column],
    widths: Sequence[float],
    blocks: Sequence[Sequence[Row]],
    note: str,
    height_pt: float,
) -> Drawing:
    page, left, foot = Drawing(WIDTH_PT, height_pt), 0.0, height_pt - NOTE_PT
    page.box(Paint(WASH, layer=-2), 0, 0, WIDTH_PT, HEAD_PT)
    for rows in blocks:
        for index, (column, width) in enumerate(zip(columns, widths, strict=True)):
            _draw_column(page, column, left, width, [(row[index], _height(row)) for row in rows])
            left += width
            page.add(FRAME if index == len(columns) - 1 else GRID, (left, 0), (left, foot))
    for y in (HEAD_PT, foot):
        page.add(LINE, (0, y), (WIDTH_PT, y))
    page.lines(Font(6.5, MUTED), 6, foot + 9, wrapped(note, WIDTH_PT - 12, 6.5), 9)
    return page


def _draw_column(
    page: Drawing, column: Column, left: float, width: float, cells: Sequence[tuple[list[str], float]]
) -> None:
    anchor: Anchor = "start" if column.prose else "middle"
    x = left + (3 if column.prose else width / 2)
    page.text(HEADING._replace(anchor=anchor), x, 8, column.heading)
    page.text(SMALL._replace(anchor=anchor), x, 17, column.unit)
    top: float = HEAD_PT
    for lines, height in cells:
        page.lines(VALUE._replace(anchor=anchor), x, top + (PADDING_PT + LEADING_PT) / 2, lines, LEADING_PT)
        top += height
        page.add(GRID, (left, top), (left + width, top))
