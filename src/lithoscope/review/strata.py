"""What a reviewer says of the ground: its strata beside the photo, and its domains on their sheet."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

from lithoscope.drillcore.records.drilling import ROUNDING_M, ReviewedTables
from lithoscope.drillcore.records.holes import hole_key
from lithoscope.drillcore.records.photo import Photo
from lithoscope.drillcore.records.rock_mass import INPUTS, given_as, hint_for, words_for
from lithoscope.drillcore.records.site import Stratum
from lithoscope.drillcore.tables.strata import names_soil
from lithoscope.review.actions import DomainLine, SetDomains, SetStratum
from lithoscope.review.saving import change_by, stamp_of
from lithoscope.review.standing import Standing

# Strata that a reviewer describes beside the photo.


def strata_view(now: Standing, photo: Photo) -> dict[str, Any]:
    """Its hole's strata, the table that gives them if one does, and how deep the hole is photographed."""
    key = hole_key(photo.hole)
    bases_m = (other.base_m for other in now.photos.values() if other.has_depths and other.hole == photo.hole)
    return {
        "all": now.job.drilling.strata.get(key, ()),
        "table": now.job.tables.files["strata"] if now.job.tables.strata.get(key) else None,
        "base_m": max(bases_m, default=None),
    }


def described(now: Standing, photo: Photo, action: SetStratum, who: str) -> ReviewedTables:
    key, tables = hole_key(photo.hole), now.job.reviewed
    if now.job.tables.strata.get(key):
        raise ValueError(f"This hole's strata come from {now.job.tables.files['strata']}. Edit them there")
    if not photo.has_depths:
        raise ValueError("Give this photo its depths first")
    if action.to_m <= action.from_m:
        raise ValueError("Give both depths, the smaller first")
    strata = [each for each in tables.strata.get(key, ()) if each.from_m != action.was_from_m]
    name, description = action.name.strip(), action.description.strip()
    if name or description:
        soil = names_soil(description, name) if action.soil is None else action.soil
        new = Stratum(action.from_m, action.to_m, description, name, soil)
        strata = sorted([new, *_around(new, strata, now)], key=lambda each: each.from_m)
    depths = f"{photo.hole}, {now.options.show(action.from_m, action.to_m)}"
    what = (
        f"Described {depths}: {description or name}"
        if name or description
        else f"Deleted the stratum {depths}"
    )
    changes = (*tables.changes, change_by(who, what))
    return replace(tables, strata=tables.strata | {key: tuple(strata)}, changes=changes)


def _around(new: Stratum, strata: Sequence[Stratum], now: Standing) -> Iterator[Stratum]:
    """What is left of the others, above it and below. No description is lost whole."""
    for old in strata:
        parts = replace(old, to_m=min(old.to_m, new.from_m)), replace(old, from_m=max(old.from_m, new.to_m))
        if not (left := [part for part in parts if part.from_m < part.to_m]):
            raise ValueError(
                f"That covers the stratum {now.options.show(old.from_m, old.to_m)}. Change or delete it"
            )
        yield from left


# The sheet on which a hole's domains are accepted, moved and described.


def domains_view(now: Standing, hole: str) -> dict[str, Any]:
    log, key = now.whole, hole_key(hole)
    domains = (domain for domain in log.domains if hole_key(domain.hole) == key)
    return {
        "stamp": domains_stamp(now, hole),
        "table": now.job.tables.files["domains"] if now.job.tables.domains.get(key) else None,
        "domains": [vars(each) | {"parts": [part._asdict() for part in each.parts]} for each in domains],
        "intervals": [
            each for each in log.intervals if hole_key(each.hole) == key and each.from_m is not None
        ],
        "zones": [zone for zone in log.zones if hole_key(zone.hole) == key],
        "inputs": [
            {"name": name, "label": kind.label, "words": words_for(name), "hint": hint_for(name)}
            for name, kind in INPUTS.items()
        ],
    }


def domains_stamp(now: Standing, hole: str) -> str:
    return stamp_of(now.job.drilling.domains.get(hole_key(hole)))


def with_domains_set(now: Standing, action: SetDomains, who: str) -> ReviewedTables:
    key, tables, show = hole_key(action.hole), now.job.reviewed, now.options.show
    if now.job.tables.domains.get(key):
        raise ValueError(f"This hole's domains come from {now.job.tables.files['domains']}. Edit them there")
    lines = sorted((_line(each, now) for each in action.domains), key=lambda line: line.from_m)
    for above, below in pairwise(lines):
        if above.to_m > below.from_m + ROUNDING_M:
            raise ValueError(f"The domain {show(above.from_m, above.to_m)} overlaps the next")
    change = change_by(who, f"Set {len(lines)} domains of {action.hole}")
    return replace(tables, domains=tables.domains | {key: tuple(lines)}, changes=(*tables.changes, change))


def _line(typed: DomainLine, now: Standing) -> Stratum:
    depths = now.options.show(typed.from_m, typed.to_m)
    if typed.to_m <= typed.from_m:
        raise ValueError(f"The domain {depths} does not run down the hole")
    try:
        given = tuple(
            given_as(name, typed.words[name]) for name in INPUTS if typed.words.get(name, "").strip()
        )
    except ValueError as error:
        raise ValueError(f"In the domain {depths}, {str(error).rstrip('.')}") from None
    return Stratum(typed.from_m, typed.to_m, name=typed.name.strip(), given=given)
