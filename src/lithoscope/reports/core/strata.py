"""The strata of a sheet: their legend at its depths, and their descriptions as near to them as fits."""

from collections.abc import Sequence

from lithoscope.drillcore.records.site import Stratum, principal_material
from lithoscope.reports.core.drawing import INK, MUTED, Drawing, Font, Paint, Point
from lithoscope.reports.core.holes import HAIR_M, Hole, Reach, within
from lithoscope.reports.core.sheets import LINE, VALUE, RuledSheet, Sheet, lay_out
from lithoscope.reports.lettering import cut_short, wrapped

TEXT, LEADING_PT, PADDING_PT, SLANT_PT = Font(6.5), 8, 4, 6


def described(stratum: Stratum) -> str:
    words = f"{stratum.description} [{stratum.name}]" if stratum.description and stratum.name else ""
    return words or stratum.description or stratum.name


def draw_strata(page: RuledSheet) -> None:
    _note_undrawn(page)
    if not (strata := [stratum for _, stratum in page.sheet.on_it(page.hole.strata)]):
        return
    for stratum in strata:
        left, right, _ = page.tracks["legend"]
        hatch(page, stratum, left, page.y(stratum.from_m), right, page.y(stratum.to_m))
        for depth_m in (stratum.from_m, stratum.to_m):
            page.across(LINE, "legend", "legend", page.y(depth_m))
    blocks = _blocks(page.hole, page.sheet, page.width)
    wanted = [page.y(stratum.from_m) for stratum, _ in blocks]
    tops = spread(wanted, [_height(lines) for _, lines in blocks], page.base)
    for index, ((stratum, lines), top) in enumerate(zip(blocks, tops, strict=True)):
        _boundary(page, stratum.from_m, top)
        page.lines(TEXT, page.tracks["text"].left + PADDING_PT, top + 6, lines, LEADING_PT)
        below = max(page.y(stratum.to_m), top + _height(lines))
        has_room = index + 1 == len(tops) or below + _height([]) <= tops[index + 1]
        if has_room and not _goes_on(strata, stratum):
            _boundary(page, stratum.to_m, below)


def cut_strata(hole: Hole, sheets: Sequence[Sheet], width_pt: float) -> list[Stratum]:
    """Those that lie in part on no sheet, or whose description no sheet has the room to give in full."""
    whole = {
        stratum
        for sheet in sheets
        if hole.strata
        for stratum, lines in _blocks(hole, sheet, width_pt)
        if lines == _lines(hole, sheet, stratum, width_pt)
    }
    above = within(hole.strata, Reach(0, sheets[0].span.top_m)) if sheets else ()
    whole -= {stratum for _, stratum in above}.union(*(_undrawn(hole, sheet) for sheet in sheets))
    return [stratum for _, stratum in hole.strata if stratum not in whole]


def _undrawn(hole: Hole, sheet: Sheet) -> list[Stratum]:
    """Those that reach into the depths left out between this sheet and the next."""
    left_out = Reach(sheet.reach.base_m, sheet.span.base_m)
    return [
        stratum for _, stratum in within(hole.strata, left_out) if left_out.base_m - left_out.top_m > HAIR_M
    ]


def _note_undrawn(page: RuledSheet) -> None:
    if strata := _undrawn(page.hole, page.sheet):
        left, right, _ = page.tracks["text"]
        base = page.unit.named(min(strata[-1].to_m, page.sheet.span.base_m))
        lines = wrapped(f"Strata to {base} are listed after the log.", right - left - PADDING_PT, TEXT.size)
        page.lines(TEXT._replace(colour=MUTED), left + PADDING_PT, page.base + 7, lines, LEADING_PT)


def spread(wanted: Sequence[float], heights: Sequence[float], bottom: float) -> list[float]:
    """Tops for blocks that must not overlap: pushed down, and then up from the bottom.

    >>> spread([0, 5, 90], [20, 20, 30], 100)
    [0, 20, 70]
    """
    tops = list(wanted)
    for index in range(1, len(tops)):
        tops[index] = max(tops[index], tops[index - 1] + heights[index - 1])
    for index in reversed(range(len(tops))):
        bottom = tops[index] = min(tops[index], bottom - heights[index])
    return tops


def _goes_on(strata: Sequence[Stratum], stratum: Stratum) -> bool:
    return any(abs(other.from_m - stratum.to_m) < HAIR_M for other in strata)


def _height(lines: Sequence[str]) -> float:
    return max(2, len(lines)) * LEADING_PT + PADDING_PT


def _lines(hole: Hole, sheet: Sheet, stratum: Stratum, width_pt: float) -> list[str]:
    left, right, _ = lay_out(hole, width_pt)["text"]
    words = described(stratum) + " (continued)" * (stratum.from_m < sheet.reach.top_m - HAIR_M)
    return wrapped(words, right - left - 2 * PADDING_PT, TEXT.size)


def _blocks(hole: Hole, sheet: Sheet, width_pt: float) -> list[tuple[Stratum, list[str]]]:
    """On a crowded sheet, the thinnest strata go unlettered and the longest descriptions are cut short."""
    strata = [stratum for _, stratum in sheet.on_it(hole.strata)]
    thickest = sorted(strata, key=lambda each: each.from_m - each.to_m)[: int(sheet.height / _height([]))]
    blocks = [(stratum, _lines(hole, sheet, stratum, width_pt)) for stratum in strata if stratum in thickest]
    most = int(sheet.height / LEADING_PT)
    while most > 2 and sum(_height(lines[:most]) for _, lines in blocks) > sheet.height:
        most -= 1
    return [(stratum, cut_short(lines, most)) for stratum, lines in blocks]


def _boundary(page: RuledSheet, depth_m: float, y: float) -> None:
    """A line that slants from the boundary's place to `y`, with its depth and level beneath."""
    if not page.sheet.reach.top_m - HAIR_M <= depth_m <= page.sheet.reach.base_m + HAIR_M:
        return
    left, right, _ = page.tracks["boundary"]
    page.add(LINE, (left, page.y(depth_m)), (left + SLANT_PT, y), (page.width, y))
    page.text(VALUE._replace(anchor="end"), right - 3, y + 6, page.unit.show(depth_m))
    if page.hole.levels:
        page.text(Font(6, MUTED, "end"), right - 2, y + 6 + LEADING_PT, f"({page.hole.level(depth_m)})")


# The usual patterns for soils and rocks. A stratum that names none of them stays plain.

Motif = Sequence[Sequence[Point]]

ROW_PT, MOTIFS_ACROSS = 5, 3
STROKE, SOIL, ROCK = Paint(stroke=INK, width=0.4, layer=1), Paint("#f6efe0"), Paint("#eef1f3")


def _ring(radius: float) -> Motif:
    corners = ((1, 0), (0.5, 0.8), (-0.5, 0.8), (-1, 0), (-0.5, -0.8), (0.5, -0.8), (1, 0))
    return [[(x * radius, y * radius) for x, y in corners]]


def _cross(x: float, y: float) -> Motif:
    return [[(-x, -y), (x, y)], [(-x, y), (x, -y)]]


# Lines about the middle of a cell, which is 9 wide and 5 high.
MOTIFS: dict[str, Motif] = {
    "made fill": _cross(4.5, 2.5),
    "topsoil peat": [[(-2, 1.5), (2, 1.5)], [(-1.5, -1), (0, 1.5), (1.5, -1)], [(0, 1.5), (0, -1.5)]],
    "clay": [[(-2, 0), (2, 0)]],
    "silt siltstone": _cross(1.2, 1.2),
    "sand sandstone": _ring(0.3),
    "gravel conglomerate breccia": _ring(1.3),
    "cobbles boulders": _ring(2.5),
    "mudstone claystone shale": [[(-4.5, 0), (4.5, 0)]],
    "limestone chalk dolomite marble": [[(-4.5, 2.5), (4.5, 2.5)], [(0, -2.5), (0, 2.5)]],
    "coal": [[(-4.5, y), (4.5, y)] for y in (-2, -1, 0, 1, 2)],
    "granite granodiorite diorite gabbro igneous": [[(-1.5, 0), (1.5, 0)], [(0, -1.5), (0, 1.5)]],
    "basalt dolerite andesite rhyolite tuff": [[(-1.5, -1.5), (0, 1.5), (1.5, -1.5)]],
    "slate phyllite schist gneiss quartzite metamorphic": [[(-3, 0.8), (-1, -0.8), (1, 0.8), (3, -0.8)]],
}
FAMILIES = {word: family for family in MOTIFS for word in family.split()}


def family_of(stratum: Stratum) -> str | None:
    """
    >>> family_of(Stratum(0, 1, "Stiff CLAY with gravel of chalk")), family_of(Stratum(0, 1, "Sandy till"))
    ('clay', None)
    """
    texts = (*(code.meaning for code in stratum.legend), stratum.description, stratum.name)
    return FAMILIES.get(next(filter(None, map(principal_material, texts)), ""))


def hatch(drawing: Drawing, stratum: Stratum, left: float, top: float, right: float, base: float) -> None:
    drawing.box(SOIL if stratum.soil else ROCK, left, top, right, base)
    motif, step = MOTIFS.get(family_of(stratum) or "", ()), (right - left) / MOTIFS_ACROSS
    tiles = any(2 * dx > step - 1 for line in motif for dx, _ in line)
    for row in range(int((base - top) / ROW_PT)):
        y, shift = top + (row + 0.5) * ROW_PT, 0.5 * (row % 2)
        for x in (left + (cell + 0.5 - shift) * step for cell in range(MOTIFS_ACROSS + row % 2)):
            for line in motif if tiles or left + 1 < x < right - 1 else ():
                drawing.add(STROKE, *((min(max(x + dx, left), right), y + dy) for dx, dy in line))
