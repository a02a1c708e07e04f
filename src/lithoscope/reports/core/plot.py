"""A depth log as a Matplotlib figure, whose axes are true depths for the user to draw more on."""

from collections.abc import Sequence
from typing import Any

from lithoscope.drillcore.records.holes import hole_key
from lithoscope.drillcore.records.log import CoreLog
from lithoscope.errors import UsageError, require_extra
from lithoscope.reports.core.drawing import ACCENT, INK, MUTED
from lithoscope.reports.core.holes import Hole, Reach, holes_of
from lithoscope.reports.core.palette import BARS, MATERIALS, material_of
from lithoscope.reports.core.statements import title_of

MOST_HOLES = 4


def plot_log(log: CoreLog, name: str | None = None) -> Any:
    require_extra("notebook", "matplotlib")
    from matplotlib import pyplot

    holes = _chosen(holes_of(log), name)
    figure = pyplot.figure(figsize=(7 * len(holes), 9), layout="constrained")
    for hole, part in zip(holes, figure.subfigures(1, len(holes), squeeze=False).flat, strict=True):
        part.suptitle(hole.name, parse_math=False)
        core, recovery, fracturing, alpha = part.subplots(1, 4, sharey=True, width_ratios=(1, 4, 2, 2))
        _core(core, hole)
        _indices(recovery, hole)
        _fractures(fracturing, alpha, hole)
        part.legend(loc="outside lower center", ncols=4, frameon=False, fontsize="small")
    return figure


def _chosen(holes: list[Hole], name: str | None) -> list[Hole]:
    if not holes:
        raise UsageError("The log has no depths to plot.")
    chosen = [hole for hole in holes if name is None or hole_key(hole.name) == hole_key(name)]
    if not 0 < len(chosen) <= MOST_HOLES:
        raise UsageError(f'The log has {title_of(holes)}. Name one, as in plot("{holes[0].name}").')
    return chosen


def _bars(axes: Any, hole: Hole, bars: Sequence[tuple[Reach, float]], **look: object) -> None:
    tops = [top_m / hole.unit.metres for (top_m, _), _ in bars]
    heights = [(base_m - top_m) / hole.unit.metres for (top_m, base_m), _ in bars]
    if bars:
        axes.barh(tops, [value for _, value in bars], heights, align="edge", **look)


def _core(axes: Any, hole: Hole) -> None:
    zones = [(reach, material_of(piece)) for reach, piece in hole.pieces]
    zones += [(reach, "loss") for reach, code in hole.zones if code == "NR"]
    for material, (colour, words) in MATERIALS.items():
        _bars(
            axes, hole, [(reach, 1) for reach, kind in zones if kind == material], color=colour, label=words
        )
    top, base = (depth_m / hole.unit.metres for depth_m in hole.reach)
    axes.set(title="Core", xlim=(0, 1), xticks=[], ylim=(base, top), ylabel=f"Depth, {hole.unit.name}")


def _indices(axes: Any, hole: Hole) -> None:
    for index, (colour, words) in BARS.items():
        _bars(
            axes,
            hole,
            [(reach, getattr(each, index) or 0) for reach, each in hole.intervals],
            color=colour,
            label=words,
        )
    middles = [sum(reach) / 2 / hole.unit.metres for reach, _ in hole.intervals]
    ends = ([getattr(each, end) or 0 for _, each in hole.intervals] for end in ("rqd_low", "rqd_high"))
    axes.hlines(middles, *ends, color=INK, linewidth=0.6, label="RQD’s range")
    axes.set(title="TCR, SCR and RQD, %", xlim=(0, 100))


def _fractures(frequency: Any, alpha: Any, hole: Hole) -> None:
    counted = [(reach, each.fractures_per_m or 0) for reach, each in hole.intervals if not each.fracture_code]
    _bars(frequency, hole, [(reach, per_m * hole.unit.metres) for reach, per_m in counted], color=MUTED)
    frequency.set(title=f"Fractures per {hole.unit.name}")
    angled = [(top_m, joint.alpha_deg) for (top_m, _), joint in hole.fractures if joint.alpha_deg is not None]
    alpha.scatter([deg for _, deg in angled], [top_m / hole.unit.metres for top_m, _ in angled], 6, ACCENT)
    alpha.set(title="Alpha, °", xlim=(0, 90), xticks=(0, 30, 60, 90))
