"""The step that divides each hole into domains, finds its joint sets, and classifies each domain."""

import math
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import pairwise
from math import floor
from statistics import fmean

import numpy as np

from lithoscope.drillcore.indices.joint_sets import (
    FEWEST_IN_SET,
    mean_of,
    set_numbers,
    suggested_jn,
    weights_of,
)
from lithoscope.drillcore.indices.ratings import (
    RMR_RQD,
    RMR_SPACING,
    Tally,
    is_in_soil,
    tally_of,
    with_indices,
)
from lithoscope.drillcore.records.column import Column
from lithoscope.drillcore.records.drilling import ROUNDING_M, overlap, runs_between
from lithoscope.drillcore.records.holes import hole_key
from lithoscope.drillcore.records.log import Contact, CoreLog, Domain, DomainBasis, Interval, JointSet, Part
from lithoscope.drillcore.records.options import LogOptions
from lithoscope.drillcore.records.rock_mass import CONDITION, INPUTS, given_as
from lithoscope.drillcore.records.site import Stratum

CELL_M = {"m": 1.0, "ft": 0.9144}
# A cell with less rock than this says nothing of a boundary.
LEAST_CELL_M = 0.2
# A set is present in a domain if it has this share of the oriented joints there.
LEAST_SET_SHARE = 0.05
# The inputs that a joint's description gives, and the part of it that gives each.
DESCRIBED = {"roughness": "roughness", "jr": "roughness", "infill": "infill"}


@dataclass(frozen=True)
class _Hole:
    """`lost` are the runs of which nothing came up, in no box. `joints` are natural, from the top down."""

    columns: Sequence[Column]
    lost: Sequence[tuple[float, float]]
    strata: Sequence[Stratum]
    joints: Sequence[Contact]

    def tally(self, from_m: float, to_m: float) -> tuple[float, Tally]:
        """The length that was logged between two depths, and what lies in it."""
        met = [each for each in self.columns if each.top_m < to_m and from_m < each.base_m]
        logged_m = overlap([*((each.top_m, each.base_m) for each in met), *self.lost], from_m, to_m)
        return logged_m, Tally.sum_of(tally_of(each, from_m, to_m) for each in met)

    def joints_in(self, line: Stratum) -> Sequence[Contact]:
        ends = (bisect_left(self.joints, end_m, key=_depth_m) for end_m in (line.from_m, line.to_m))
        return self.joints[slice(*ends)]


def with_domains(log: CoreLog, columns: Sequence[Column], options: LogOptions) -> CoreLog:
    by_hole, lost, joints = defaultdict(list), defaultdict(list), defaultdict(list)
    for column in (column for column in columns if column.has_depths):
        by_hole[hole_key(column.hole)].append(column)
    for run in (run for run in log.intervals if not run.photos):
        lost[hole_key(run.hole)].append((run.from_m or 0, run.to_m or 0))
    fractures, counted = list(log.fractures), {photo.name for photo in log.photos if photo.counted}
    for index, joint in enumerate(fractures):
        if joint.origin == "natural" and joint.depth_m is not None and joint.photo in counted:
            joints[hole_key(joint.hole)].append(index)
    domains, sets = list[Domain](), list[JointSet]()
    for key, own in by_hole.items():
        oriented = [index for index in joints[key] if fractures[index].dip_deg is not None]
        numbers = set_numbers([fractures[index] for index in oriented], options.sets)
        for index, number in zip(oriented, numbers, strict=True):
            fractures[index] = replace(fractures[index], set=f"J{number}" if number else "")
        natural = sorted((fractures[index] for index in joints[key]), key=_depth_m)
        hole = _Hole(own, lost[key], log.drilling.strata.get(key, ()), natural)
        lines, basis = _lines(hole, log.drilling.domains.get(key, ()), options)
        for line, name in zip(lines, _names(lines, basis), strict=True):
            domain, own_sets = _domain(
                hole, line, Domain(own[0].hole, line.from_m, line.to_m, name, basis=basis)
            )
            domains.append(domain)
            sets += own_sets
    return replace(log, fractures=tuple(fractures), domains=tuple(domains), sets=tuple(sets))


def _depth_m(joint: Contact) -> float:
    return joint.depth_m or 0


def _lines(
    hole: _Hole, given: Sequence[Stratum], options: LogOptions
) -> tuple[Sequence[Stratum], DomainBasis]:
    if given or hole.strata:
        return (given, "given") if given else (hole.strata, "strata")
    top_m, base_m = min(each.top_m for each in hole.columns), max(each.base_m for each in hole.columns)
    step_m = CELL_M[options.units]
    steps = range(int(top_m / step_m), math.ceil(base_m / step_m) + 1)
    cells = {ends[0]: hole.tally(*ends) for ends in pairwise(round(step * step_m, 6) for step in steps)}
    tops_m = [top for top, (_, tally) in cells.items() if tally.solid_m + tally.rubble_m >= LEAST_CELL_M]
    inner_m = (tops_m[index] for index in change_points([cells[top] for top in tops_m]))
    return [Stratum(*ends_m) for ends_m in pairwise([top_m, *inner_m, base_m])], "suggested"


def _names(lines: Sequence[Stratum], basis: DomainBasis) -> Iterator[str]:
    """No two are alike, so that a name says which domain a joint set is in."""
    uses, seen = Counter(line.name for line in lines), Counter[str]()
    for count, line in enumerate(lines, 1):
        seen[line.name] += 1
        if line.name:
            yield line.name if uses[line.name] == 1 else f"{line.name} ({seen[line.name]})"
        else:
            yield f"{'Suggested' if basis == 'suggested' else 'Domain'} {count}"


def _domain(hole: _Hole, line: Stratum, domain: Domain) -> tuple[Domain, list[JointSet]]:
    (logged_m, tally), joints = hole.tally(line.from_m, line.to_m), hole.joints_in(line)
    measured = Interval(domain.hole, 0, logged_m, ())
    measured = with_indices(measured, tally) if logged_m > ROUNDING_M else measured
    shared = ("rqd", "rqd_low", "rqd_high", "tcr", "spacing_mm", "fracture_code")
    soil = line.soil or is_in_soil(line.from_m, line.to_m, hole.strata)
    domain = replace(domain, logged_m=logged_m, soil=soil, given=line.given)
    domain = replace(domain, **{name: getattr(measured, name) for name in shared})
    if soil:
        return domain, []
    sets, oriented = list(_sets(domain, joints, tally.solid_m)), sum(j.dip_deg is not None for j in joints)
    random_share = 1 - sum(each.joints for each in sets) / max(1, oriented)
    sources = (
        _described(joints),
        _of_strata(line, hole.strata),
        (Part(each.name, each.words, (each.low + each.high) / 2, each.low, each.high) for each in line.given),
        _of_photos(measured),
    )
    parts = {part.name: part for source in sources for part in source}  # the later source stands
    domain = replace(domain, jn_suggested=suggested_jn(len(sets), random_share))
    return classified(domain, list(parts.values())), sets


def _of_photos(measured: Interval) -> Iterator[Part]:
    """Crushed rock has no spacing to measure, and earns the least."""
    spacing = RMR_SPACING[0] if measured.fracture_code == "NI" else measured.rmr_spacing
    for name, rating in (("rqd", measured.rmr_rqd), ("spacing", spacing)):
        if rating is not None:
            yield Part(name, "", rating, rating, rating, "photos")


def _of_strata(line: Stratum, strata: Sequence[Stratum]) -> Iterator[Part]:
    """What all the rock strata of a domain give, weighted by their thickness in it."""
    met = runs_between(strata, line.from_m + ROUNDING_M, line.to_m - ROUNDING_M)
    rock = {
        each: overlap([(each.from_m, each.to_m)], line.from_m, line.to_m) for each in met if not each.soil
    }
    for name in INPUTS if rock else ():
        given = [own for stratum in rock for own in stratum.given if own.name == name]
        if len(given) == len(rock):
            words = "; ".join(dict.fromkeys(each.words for each in given))
            value = fmean([(each.low + each.high) / 2 for each in given], list(rock.values()))
            yield Part(name, words, value, min(e.low for e in given), max(e.high for e in given), "strata")


def _described(joints: Sequence[Contact]) -> Iterator[Part]:
    """The mean of the joints that a reviewer described in the standards' words."""
    for name, field in DESCRIBED.items():
        given = []
        for words in filter(None, (getattr(joint, field) for joint in joints)):
            with suppress(ValueError):
                given.append(given_as(name, words))
        if given:
            counts = Counter(each.words for each in given).most_common()
            words = ", ".join(f"{count} {words}" for words, count in counts)
            value = fmean((each.low + each.high) / 2 for each in given)
            yield Part(name, words, value, min(e.low for e in given), max(e.high for e in given), "joints")


def _sets(domain: Domain, joints: Sequence[Contact], solid_m: float) -> Iterator[JointSet]:
    """Breaks with no dip are taken to fall into the sets as those with a dip do."""
    oriented = [joint for joint in joints if joint.dip_deg is not None]
    unoriented = sum(joint.dip_deg is None and joint.kind in ("break", "gap") for joint in joints)
    for name in sorted({joint.set for joint in oriented} - {""}):
        own = [joint for joint in oriented if joint.set == name]
        if len(own) >= max(FEWEST_IN_SET, LEAST_SET_SHARE * len(oriented)):
            share = len(oriented) / (len(oriented) + unoriented)
            spacing_mm = 1000 * solid_m * share / float(weights_of(own).sum())
            dip, direction, scatter = mean_of(own)
            figures = len(own), dip, direction, spacing_mm, scatter, 100 * share
            yield JointSet(domain.hole, domain.domain, name, *figures, domain.from_m, domain.to_m)


# Where RQD and fracture frequency change, by optimal partitioning (Jackson and others, 2005).

SHORTEST_CELLS = 3
# Rubble counts as this many fractures a metre.
RUBBLE_PER_M = 30
# Random joints alone scatter a metre's RQD share, and the root of its count of fractures, by this much.
LEAST_NOISE = (0.1, 0.5)
# A boundary must remove this many variances, times the log of the number of cells.
PENALTY = 4.5


def change_points(cells: Sequence[tuple[float, Tally]]) -> list[int]:
    """The cells that start a new domain. Each has its drilled length, of about a metre, and some rock."""
    if len(cells) < 2 * SHORTEST_CELLS:
        return []
    values = np.array([(tally.sound_m / length_m, math.sqrt(_per_m(tally))) for length_m, tally in cells])
    # Steps between neighbours show the noise, and hardly show the few real changes.
    noise = np.abs(np.diff(values, axis=0)).mean(axis=0) * math.sqrt(math.pi) / 2
    sums = np.cumsum(np.vstack([(0, 0), values / np.maximum(noise, LEAST_NOISE)]), axis=0).T.copy()
    gains, starts = np.full(len(cells) + 1, -np.inf), np.zeros(len(cells) + 1, int)
    gains[0], counts = 0, np.arange(len(cells) + 1)
    for end in range(SHORTEST_CELLS, len(cells) + 1):
        tops = slice(end - SHORTEST_CELLS + 1)
        explained = ((sums[:, end, None] - sums[:, tops]) ** 2).sum(axis=0) / (end - counts[tops])
        starts[end] = (totals := gains[tops] + explained).argmax()
        gains[end] = totals[starts[end]] - PENALTY * math.log(len(cells))
    found = [len(cells)]
    while start := int(starts[found[-1]]):
        found.append(start)
    return found[:0:-1]


def _per_m(tally: Tally) -> float:
    count = tally.fractures + tally.rubble_ends / 2 + RUBBLE_PER_M * tally.rubble_m
    return count / (tally.solid_m + tally.rubble_m)


# Basic RMR89, Q and GSI of a domain, from its parts. None that is lacking is given a default.

RMR_LIMITS, RMR_CLASSES = (21, 41, 61, 81), ("V", "IV", "III", "II", "I")
Q_LIMITS = (0.01, 0.1, 1, 4, 10, 40, 100, 400)
Q_CLASSES = (
    *("exceptionally poor", "extremely poor", "very poor", "poor", "fair"),
    *("good", "very good", "extremely good", "exceptionally good"),
)
LEAST_RQD_IN_Q = 10
OF_Q = ("jn", "jr", "ja", "jw", "srf")
# What a part that is lacking may be. Jn is without the factors for portals and crossings.
WIDEST = {name: kind.bounds for name, kind in INPUTS.items()} | {
    "jn": (0.5, 20),
    "rqd": (min(RMR_RQD), max(RMR_RQD)),
    "spacing": (min(RMR_SPACING), max(RMR_SPACING)),
}
# The higher these are, the worse the rock.
DIVISORS = ("jn", "ja", "srf")


def classified(domain: Domain, parts: Sequence[Part]) -> Domain:
    """The low and high values take every range, and all that is lacking, at its worst and at its best."""
    known = {part.name: part for part in parts}
    condition = ("jcond",) if "jcond" in known else CONDITION
    of_rmr = ("ucs", "rqd", "spacing", *condition, "water")
    used = (*of_rmr, *OF_Q)
    bounds = WIDEST | {part.name: (part.low, part.high) for part in parts}
    worst, best = ({name: bounds[name][(name in DIVISORS) != end] for name in used} for end in (0, 1))
    rqds = (0, 100) if domain.rqd is None else (round(domain.rqd, 1),) * 2
    ends = list(zip((worst, best), rqds, strict=True))
    likely = best | {part.name: part.value for part in parts}

    def has(*names: str) -> bool:
        return known.keys() >= {"rqd", *names}

    def rmr_of(values: Mapping[str, float]) -> int:
        return floor(sum(values[name] for name in of_rmr) + 0.5)

    def gsi_of(values: Mapping[str, float], rqd: float) -> float:
        """Hoek, Carter and Diederichs (2013)."""
        if has("jr", "ja") and not has(*condition):
            friction = values["jr"] / values["ja"]
            return round(52 * friction / (1 + friction) + rqd / 2, 1)
        return round(1.5 * sum(values[name] for name in condition) + rqd / 2, 1)

    rmr = rmr_of(likely) if has(*of_rmr) else None
    q = _q(likely, rqds[0]) if has(*OF_Q) else None
    return replace(
        domain,
        rmr=rmr,
        rmr_low=rmr_of(worst),
        rmr_high=rmr_of(best),
        rmr_class=None if rmr is None else RMR_CLASSES[bisect_right(RMR_LIMITS, rmr)],
        q=q,
        q_low=_q(*ends[0]),
        q_high=_q(*ends[1]),
        q_class=None if q is None else Q_CLASSES[bisect_right(Q_LIMITS, q)],
        q_prime=_q(likely | {"jw": 1, "srf": 1}, rqds[0]) if has("jn", "jr", "ja") else None,
        gsi=gsi_of(likely, rqds[0]) if has(*condition) or has("jr", "ja") else None,
        gsi_low=gsi_of(*ends[0]),
        gsi_high=gsi_of(*ends[1]),
        missing=tuple(name for name in used if name not in known),
        parts=tuple(known[name] for name in used if name in known),
    )


def _q(values: Mapping[str, float], rqd: float) -> float:
    """To three figures."""
    blocks, friction = max(LEAST_RQD_IN_Q, rqd) / values["jn"], values["jr"] / values["ja"]
    return float(f"{blocks * friction * values['jw'] / values['srf']:.3g}")
