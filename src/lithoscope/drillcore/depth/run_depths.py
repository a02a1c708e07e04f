"""Photos' depths from the runs: where coring began, and all depths of a hole whose photos have none."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from lithoscope.drillcore.checks.scale_checks import HIGH_FILL, NEARLY_FULL, overfills
from lithoscope.drillcore.depth.segments import Segment, total_m
from lithoscope.drillcore.measured import Measured
from lithoscope.drillcore.records.drilling import ROUNDING_M, Run
from lithoscope.drillcore.records.tray import ROCK
from lithoscope.errors import InputError


def from_first_run(photo: Measured, runs: Sequence[Run]) -> Measured:
    """A first box is often named from the surface, though coring began lower, where the runs do."""
    if not runs or photo.place.from_m != 0 or not ROUNDING_M < runs[0].from_m < photo.to_m:
        return photo
    cored = replace(photo, place=replace(photo.place, from_m=runs[0].from_m))
    return photo if overfills(cored.solid_m, cored.length_m) or cored.fill > HIGH_FILL else cored


def placed_by_runs(photos: Sequence[Measured], runs: Sequence[Run]) -> dict[Measured, Measured]:
    """Each photo with depths. Only a whole hole will do: every box and run, with a block between runs."""
    if all(photo.place.box is not None for photo in photos):
        photos = sorted(photos, key=lambda photo: photo.place.box or 0)
        if any(b.place.box != (a.place.box or 0) + 1 for a, b in pairwise(photos)):
            raise InputError("its boxes are not numbered one after another")
    if any(above.to_m != below.from_m for above, below in pairwise(runs)):
        raise InputError("its runs have a gap")
    cores, cored = _between_blocks(photos), [run for run in runs if not run.lost_whole]
    _check_fit(cores, cored, photos[0].place.box)
    tops: dict[str, float] = {}
    for run, core in zip(cored, cores, strict=True):
        solid_m, rubble_m, room_m = total_m(core, "solid"), total_m(core, "rubble"), run.to_m - run.from_m
        factors = {"solid": room_m / (solid_m or 1), "rubble": max(0, room_m - solid_m) / (rubble_m or 1)}
        depth_m = run.from_m
        for segment in core:
            tops.setdefault(segment.photo, round(depth_m, 6))
            depth_m += segment.length_mm / 1000 * min(1, factors[segment.kind])
    with_rock = [photo for photo in photos if photo.name in tops]
    depths = pairwise([*(tops[photo.name] for photo in with_rock), cored[-1].to_m])
    return {
        photo: replace(photo, place=replace(photo.place, from_m=from_m, to_m=to_m, unit_named=True))
        for photo, (from_m, to_m) in zip(with_rock, depths, strict=True)
    }


def _check_fit(cores: Sequence[Sequence[Segment]], runs: Sequence[Run], first_box: int | None) -> None:
    """A missed block and a false one leave the count right, and every run between them wrong."""
    if not runs or len(cores) != len(runs):
        raise InputError(f"its blocks part the core into {len(cores)} runs, not {len(runs)}")
    for run, core in zip(runs, cores, strict=True):
        if overfills(solid_m := total_m(core, "solid"), run.to_m - run.from_m):
            depths = f"{run.from_m:.10g}-{run.to_m:.10g} m"
            raise InputError(f"its blocks put {solid_m:.2f} m of solid core in the run {depths}")
    recovered_m = runs[0].to_m - runs[0].from_m - runs[0].loss_m
    if (first_box or 0) > 1 and total_m(cores[0], *ROCK) < NEARLY_FULL * recovered_m:
        raise InputError(f"its first run may begin in a box before box {first_box}")


def _between_blocks(photos: Sequence[Measured]) -> list[list[Segment]]:
    cores: list[list[Segment]] = [[]]
    for segment in (segment for photo in photos for segment in photo.segments):
        if segment.kind == "block":
            cores.append([])
        elif segment.kind in ROCK:
            cores[-1].append(segment)
    return [core for core in cores if core]
