"""The step that gathers the columns of each hole into a log."""

import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from statistics import median
from typing import Literal

from lithoscope.drillcore.indices.doubts import with_doubts
from lithoscope.drillcore.indices.ratings import LEAST_ROCK_M, Tally, tally_of, unrated_in_soil, with_indices
from lithoscope.drillcore.measuring.contacts import weights_of
from lithoscope.drillcore.records.calibration import SOUND_MM, Calibration
from lithoscope.drillcore.records.column import Column
from lithoscope.drillcore.records.drilling import ROUNDING_M, Drilling, Run, runs_between
from lithoscope.drillcore.records.holes import hole_key
from lithoscope.drillcore.records.log import CoreLog, Interval, Piece, Zone
from lithoscope.drillcore.records.options import LogOptions, Units
from lithoscope.drillcore.records.photo import Photo
from lithoscope.errors import Problem, listed
from lithoscope.tables import METRES_IN

# A run whose TCR may be out by more points than this is unsure.
UNSURE_TCR = 10


def sum_up(columns: Sequence[Column], drilling: Drilling, options: LogOptions) -> CoreLog:
    photos, intervals, zones, problems = list[Photo](), list[Interval](), list[Zone](), list[Problem]()
    for hole in (list(group) for _, group in groupby(columns, lambda column: hole_key(column.hole))):
        lost = list(lost_runs(hole, drilling)) if options.per != "table" else []
        own = [interval for column in hole for interval in intervals_of(column, drilling, options)]
        strata = drilling.strata.get(hole_key(hole[0].hole), ())
        intervals += (unrated_in_soil(each, strata) for each in sorted([*own, *lost], key=_downwards))
        runs = [interval for interval in own if interval.basis == "run"]
        unsure = [run for run in runs if (run.tcr_high or 0) - (run.tcr_low or 0) > UNSURE_TCR]
        photos += sorted((p for column in hole for p in _photos(column, unsure, options)), key=_downwards)
        zones += (zone for column in hole if column.has_depths for zone in _zones(column))
        zones += (Zone(run.hole, run.from_m or 0, run.to_m or 0, "NR") for run in lost)
        problems += (p for column in hole for p in column.problems if p.file not in column.photo_named)
        problems += _unsure_runs(unsure, len(runs), drilling, options)
    # A twin's core is listed once.
    distinct = [column for column in columns if not column.photos[0].is_spare]
    pieces = [piece for column in distinct for piece in _pieces(column)]
    return CoreLog(
        photos=tuple(photos),
        intervals=tuple(intervals),
        pieces=tuple(pieces),
        fractures=tuple(piece.contact for piece in pieces if piece.contact),
        zones=tuple(zones),
        problems=(*problems, *(Problem(photo.name, cause) for photo in photos for cause in photo.problems)),
        conventions=conventions_of(options, drilling),
        unit=options.units,
        calibration=calibration_of(options.calibration, options.units),
        drilling=drilling,
        markers=tuple(marker for column in distinct for marker in column.markers),
    )


def _downwards(item: Photo | Interval) -> float:
    return math.inf if item.from_m is None else item.from_m


def _photos(column: Column, unsure: Sequence[Interval], options: LogOptions) -> Iterator[Photo]:
    pieces, problems, runs = defaultdict(list), defaultdict(list), defaultdict(list)
    for run in unsure:
        for name in run.photos:
            runs[name].append(run)
    for piece in column.pieces:
        pieces[piece.photo].append(piece)
    for problem in column.problems:
        problems[problem.file].append(problem.problem)
    for photo in column.photos:
        name = photo.name
        yield with_doubts(photo.with_problems(*problems[name]), pieces[name], runs[name], options)


def _pieces(column: Column) -> Iterator[Piece]:
    """Those that lie in the trays, under one spelling of their hole. Blocks and gaps take up no depth."""
    hole, has_depths = column.hole, column.has_depths
    for piece in (piece for piece in column.pieces if piece.kind != "loss"):
        from_m, to_m = (round(end or 0, 6) if has_depths else None for end in (piece.from_m, piece.to_m))
        contact = piece.contact and replace(piece.contact, hole=hole, depth_m=from_m)
        yield replace(piece, hole=hole, from_m=from_m, to_m=to_m, contact=contact)


def _zones(column: Column) -> Iterator[Zone]:
    for kind, group in groupby((p for p in column.pieces if p.to_m != p.from_m), lambda piece: piece.kind):
        pieces = list(group)
        from_m, to_m = round(pieces[0].from_m or 0, 6), round(pieces[-1].to_m or 0, 6)
        if kind != "solid" and to_m - from_m >= LEAST_ROCK_M:
            yield Zone(column.hole, from_m, to_m, "NR" if kind == "loss" else "NI")


def _unsure_runs(
    unsure: Sequence[Interval], count: int, drilling: Drilling, options: LogOptions
) -> Iterator[Problem]:
    if unsure:
        depths = listed([options.show(run.from_m or 0, run.to_m or 0) for run in unsure])
        yield Problem(
            drilling.files.get("runs", ""),
            f"In {unsure[0].hole}, {len(unsure)} of {count} runs have an end near lost core that no marker "
            f"was matched to: {depths}. The loss was shared among them, and tcr_low and tcr_high say how far "
            "TCR may be out. Tie those depths in review.",
        )


# How a log was measured, in sentences for its report.


def conventions_of(options: LogOptions, drilling: Drilling) -> tuple[str, ...]:
    small, diameter = options.small, options.small(options.diameter_mm or 0)
    if options.row_length_m:
        scale = f"a channel's inner length of {options.show(options.row_length_m)}"
        scale += {"ruler": ", read from a ruler in the photos", "review": ", set in review"}.get(
            options.scale_from, ""
        )
        scale += f", checked against a diameter of {diameter}" if options.diameter_mm else ""
    else:
        scale = f"a core diameter of {diameter}{', unwrapped' if options.unwrapped else ''}"
    per = {
        "run": "drill run where runs are known, and otherwise per photo" if drilling.runs else "photo",
        "photo": "photo",
        "length": options.show(options.every_m),
        "table": f"line of {drilling.files.get('intervals')}",
    }[options.per]
    snake = ", turning back at the end of each row" if options.snake else ""
    sentences = [
        f"The scale comes from {scale}. Trays are read from the {options.start.replace('-', ' ')}{snake}.",
        f"Indices are given per {per}. Depths that no photo covers are gaps, not lost core.",
        f"RQD is the length of sound pieces of {small(SOUND_MM)} or more, on the centre line, over drilled "
        "length. TCR is all rock, and SCR all solid core, over the drilled length. The sound share is "
        "sound length over length of rock. Photos cannot show soundness: solid core is sound unless marked.",
        "A contact between pieces is natural unless a reviewer, or a logger's X on each side, says that it "
        "is mechanical. Where solid core reaches the end of one row and the start of the next with no "
        "block between, it was cut to fit the box. Pieces are joined across mechanical contacts, but never "
        "across lost core.",
        "RQD's low value takes the box's breaks and all possible breaks as natural, and leaves out "
        f"doubtful solid core and pieces under {small(105)}. The high value joins across row ends and across "
        "breaks that are faint or may well be mechanical, and takes in doubtful rubble and pieces from "
        f"{small(95)}.",
        f"Lost core (NR) lies where the user placed it, or else at the {options.loss_at} of its run or box. "
        "Runs with no marker between them share it. Where rock overfills its depths, rubble (NI) is shrunk "
        "first, to no less than half, and then all the rock.",
        "Fracture frequency and spacing are along the hole, per length of solid core. Two ends of solid core "
        "against rubble count as one fracture, and a fracture on a boundary belongs to the interval below. "
        "An interval that is mostly rubble is NI. The RMR89 ratings are those for RQD and spacing only.",
        "Alpha is the acute angle between a joint and the core's axis, fitted as on round core. On a sawn "
        "face it is only the apparent angle. A gap is a joint's width in the tray, not its aperture in the "
        "ground.",
    ]
    if any(run.has_recovery for runs in drilling.runs.values() for run in runs):
        sentences.append(
            "TCR is the driller's for each whole run whose recovery was given. Depths at which the photos "
            "show no rock are still marked NR."
        )
    if drilling.betas:
        sentences.append(
            f"Beta runs clockwise, looking down the hole, from a line on the {options.reference_line} of the "
            "core to the down-hole apex. A survey's plunge is positive down, and its dips are all downwards."
        )
    return (*sentences, *filter(None, [calibration_of(options.calibration, options.units)]))


def calibration_of(calibration: Calibration, units: Units) -> str | None:
    if not calibration:
        return None
    usual, least_mm, unseen = Calibration(), calibration.sound_from_mm, calibration.unseen_per_m
    least = LogOptions(units=units).small(least_mm)
    breaks = f"{unseen * METRES_IN[units]:.3g} more breaks a {'foot' if units == 'ft' else 'metre'}"
    changes = {
        "contacts that look mechanical are joined": calibration.mechanical_above < 1,
        "some breaks at rows' ends are natural": calibration.box_natural_below > 0,
        "a contact's clues are weighed differently": weights_of(calibration) != weights_of(usual),
        "more faint breaks count": calibration.faint_break_from < usual.faint_break_from,
        "fewer faint breaks count": calibration.faint_break_from > usual.faint_break_from,
        f"rubble bulks by {calibration.rubble_bulking - 1:.0%}": calibration.rubble_bulking > 1,
        f"a piece must look {least} long to count in RQD": least_mm != usual.sound_from_mm,
        f"sound pieces count in RQD only in part, as if {breaks} cut them": unseen > 0,
    }
    made = "; ".join(change for change, is_made in changes.items() if is_made)
    return (
        f"This log is calibrated to {calibration.fitted_to or 'its site'}: {made}. A reviewer's word stands."
    )


# Cutting a hole into intervals. They cover only what was photographed: a missing box is a gap.

Cut = tuple[float, float, Literal["run", "photo", "length", "table"]]


def intervals_of(column: Column, drilling: Drilling, options: LogOptions) -> Iterator[Interval]:
    """A photo whose depths are not used has one without depths, unless another stands for it."""
    if not column.has_depths:
        if column.pieces and not column.photos[0].is_spare:
            yield interval_of(column, None, None)
        return
    for from_m, to_m, basis in _cuts(column, options, drilling.intervals.get(hole_key(column.hole), ())):
        top_m, base_m = max(from_m, column.top_m), min(to_m, column.base_m)
        partial = (base_m - top_m) < (to_m - from_m) - ROUNDING_M
        if base_m - top_m > (ROUNDING_M if partial else 0):
            interval = replace(interval_of(column, top_m, base_m), basis=basis, partial=partial)
            yield _with_drillers_recovery(interval, column.runs)


def _with_drillers_recovery(interval: Interval, runs: Sequence[Run]) -> Interval:
    """A whole run whose recovery the driller gave has that TCR."""
    ends_m = interval.from_m or 0, interval.to_m or 0
    for run in runs_between(runs, *ends_m):
        if run.has_recovery and math.dist(ends_m, (run.from_m, run.to_m)) <= ROUNDING_M:
            # Where the photos show more solid core than that, a problem says so.
            tcr = max(interval.tcr or 0, round(100 - 100 * run.loss_m / (run.to_m - run.from_m), 4))
            loss_m = round((1 - tcr / 100) * (ends_m[1] - ends_m[0]), 6)
            return replace(interval, tcr=tcr, tcr_low=tcr, tcr_high=tcr, loss_m=loss_m)
    return interval


def interval_of(column: Column, from_m: float | None, to_m: float | None) -> Interval:
    tally = tally_of(column, from_m or 0, math.inf if to_m is None else to_m)
    photos = [column.photo_named[name] for name in tally.photos]
    if not photos:
        photos = [
            column.photos[max(0, bisect_right(column.photos, from_m or 0, key=lambda p: p.from_m or 0) - 1)]
        ]
    diameters = [photo.diameter_mm for photo in photos if photo.diameter_mm]
    empty = Interval(
        column.hole,
        from_m,
        to_m,
        tuple(photo.name for photo in photos),
        diameter_mm=median(diameters) if diameters else None,
        reviewed=all(photo.reviewed_by for photo in photos),
        checked=all(photo.checked_by for photo in photos),
    )
    return with_indices(empty, tally)


def lost_runs(columns: Sequence[Column], drilling: Drilling) -> Iterator[Interval]:
    """A hole's runs of which nothing came up, as far as they lie in no box.

    Above and below the photos, only those count that no other run parts from them.
    """
    hole, runs = columns[0].hole, drilling.runs.get(hole_key(columns[0].hole), ())
    if not (ends_m := [end_m for c in columns if c.has_depths for end_m in (c.top_m, c.base_m)]):
        return
    cored = [run for run in runs if not run.lost_whole]
    above_m = max((run.to_m for run in cored if run.from_m < ends_m[0] - ROUNDING_M), default=0)
    below_m = min((run.from_m for run in cored if run.to_m > ends_m[-1] + ROUNDING_M), default=math.inf)
    ends_m = [above_m, *ends_m, below_m]
    for top_m, base_m in zip(ends_m[::2], ends_m[1::2], strict=True):
        for run in (run for run in runs_between(runs, top_m, base_m) if run.lost_whole):
            from_m, to_m = max(top_m, run.from_m), min(base_m, run.to_m)
            if to_m - from_m > ROUNDING_M:
                partial = to_m - from_m < run.to_m - run.from_m - ROUNDING_M
                yield with_indices(Interval(hole, from_m, to_m, (), basis="run", partial=partial), Tally())


def _cuts(column: Column, options: LogOptions, own: Sequence[Run]) -> Iterator[Cut]:
    if options.per == "length":
        steps = range(int(column.top_m / options.every_m), math.ceil(column.base_m / options.every_m) + 1)
        yield from ((*ends, "length") for ends in pairwise(round(n * options.every_m, 6) for n in steps))
    elif options.per == "table" and own:
        yield from ((run.from_m, run.to_m, "table") for run in runs_between(own, column.top_m, column.base_m))
    else:
        runs = () if options.per == "photo" else column.runs
        cuts: list[Cut] = [(run.from_m, run.to_m, "run") for run in runs]
        for top_m, base_m in pairwise([*(photo.top_m for photo in column.photos), column.base_m]):
            taken = runs_between(runs, top_m, base_m)
            ends = [top_m, *(end for run in taken for end in (run.from_m, run.to_m)), base_m]
            free = zip(ends[::2], ends[1::2], strict=True)
            cuts += [(from_m, to_m, "photo") for from_m, to_m in free if to_m - from_m > ROUNDING_M]
        yield from sorted(cuts)
