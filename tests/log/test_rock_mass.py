"""Domains, their RMR, Q and GSI, and their joint sets."""

import math
from dataclasses import replace

import numpy as np
import pytest
from log.log_kit import log_of, tray

from lithoscope.drillcore.depth.orientation import dip_and_direction
from lithoscope.drillcore.indices.domains import classified
from lithoscope.drillcore.indices.joint_sets import poles_of, set_numbers
from lithoscope.drillcore.records.drilling import Beta, Drilling, Station
from lithoscope.drillcore.records.log import Contact, Domain, Part
from lithoscope.drillcore.records.rock_mass import given_as
from lithoscope.drillcore.records.site import Stratum
from lithoscope.drillcore.records.tray import Description
from lithoscope.drillcore.tables.strata import read_domains, read_strata

# RQD 70, and three natural breaks in 0.9 m of solid core.
GRANITE = {"BH1 0-1.jpg": ["s400 n300 u100 u100 e100"]}
# The tunnel in granite of Hoek's Practical Rock Engineering, chapter "Rock mass classification".
TUNNEL = {"ucs": "very strong", "persistence": "1-3", "aperture": "0.1-1", "roughness": "slightly rough"}
TUNNEL |= {"infill": "none", "weathering": "slightly weathered", "water": "wet"}
# The crusher chamber in norite, from the same chapter.
CHAMBER = {"jn": "two joint sets", "jr": "rough, undulating", "ja": "unaltered", "jw": "1", "srf": "10-20"}


def line(from_m=0, to_m=1, name="", soil=False, **words):
    return Stratum(from_m, to_m, name=name, soil=soil, given=tuple(given_as(*each) for each in words.items()))


def domains_of(photos, domains=(), strata=()):
    return log_of(photos, drilling=Drilling(domains={"bh 1": domains}, strata={"bh 1": strata})).domains


def rated(rqd=50, **values):
    parts = [Part(name, "", value, value, value) for name, value in ({"rqd": 13} | values).items()]
    return classified(Domain("A", 0, 1, "", rqd=values.get("percent", rqd)), parts)


def test_the_published_rmr_example():
    (domain,) = domains_of(GRANITE, [line(**TUNNEL)])
    assert (domain.rqd, domain.spacing_mm) == pytest.approx((70, 300))
    assert (domain.rmr, domain.rmr_low, domain.rmr_high, domain.rmr_class) == (64, 64, 64, "II")
    assert (domain.gsi, domain.q, domain.missing) == (1.5 * 22 + 35, None, ("jn", "jr", "ja", "jw", "srf"))


def test_the_published_q_example():
    (domain,) = domains_of({"BH1 0-1.jpg": ["s900 r100"]}, [line(**CHAMBER)])
    assert (domain.q, domain.q_low, domain.q_high, domain.q_class) == (4.5, 3.38, 6.75, "fair")
    assert (domain.q_prime, domain.gsi, domain.rmr) == (67.5, 52 * 3 / 4 + 45, None)


@pytest.mark.parametrize(
    ("name", "below", "limits", "ratings"),
    [
        ("ucs", 0, (1, 5, 25, 50, 100, 250), (1, 2, 4, 7, 12, 15)),
        ("persistence", 6, (1, 3, 10, 20), (4, 2, 1, 0)),
        ("aperture", 5, (0.1, 1, 5), (4, 1, 0)),
    ],
)
def test_a_measurement_on_a_limit_is_in_the_class_above(name, below, limits, ratings):
    assert [given_as(name, str(limit)).low for limit in limits] == list(ratings)
    assert [given_as(name, str(limit - 0.01)).low for limit in limits] == [below, *ratings[:-1]]


def test_each_class_of_rmr_and_q_starts_at_its_limit():
    def rmr_class(rmr):
        return rated(ucs=0, spacing=5, water=0, jcond=rmr - 18).rmr_class

    def q_class(q):
        return rated(100, jn=1, jr=1, ja=1, jw=1, srf=100 / q).q_class

    assert list(map(rmr_class, (20, 21, 40, 41, 60, 61, 80, 81))) == [
        "V",
        "IV",
        "IV",
        "III",
        "III",
        "II",
        "II",
        "I",
    ]
    limits = (0.01, 0.1, 1, 4, 10, 40, 100, 400)
    classes = ["exceptionally poor", "extremely poor", "very poor", "poor", "fair", "good", "very good"]
    classes += ["extremely good", "exceptionally good"]
    assert ([q_class(0.99 * q) for q in limits], list(map(q_class, limits))) == (classes[:-1], classes[1:])


@pytest.mark.parametrize(
    ("name", "words", "worth"),
    [
        ("ucs", "Strong to very strong", (7, 12)),
        ("ucs", "40–120 MPa", (4, 12)),
        ("ucs", "62,5", (7, 7)),
        ("ucs", "R2/R3", (2, 4)),
        ("persistence", "<1", (6, 6)),
        ("persistence", "10 ft", (2, 2)),
        ("aperture", "0", (6, 6)),
        ("aperture", "<0.1 mm", (5, 5)),
        ("aperture", "over 5mm", (0, 0)),
        ("roughness", "smooth planar", (1, 1)),
        ("infill", "hard filling > 5 mm", (2, 2)),
        ("infill", "clay 2mm", (2, 2)),
        ("infill", "calcite", (2, 4)),
        ("weathering", "Slightly to moderately weathered", (3, 5)),
        ("water", "completely dry", (15, 15)),
        ("jn", "three joint sets + random", (12, 12)),
        ("jn", "four or more sets", (15, 15)),
        ("jw", "0,66", (0.66, 0.66)),
    ],
)
def test_numbers_ranges_and_the_standards_words(name, words, worth):
    assert (given_as(name, words).low, given_as(name, words).high) == worth


@pytest.mark.parametrize(
    "case",
    [
        "ucs=stiff",
        "ucs=not strong",
        "ucs=80000",
        "ucs=80 kPa",
        "ucs=1,500",
        "ucs=-5",
        "ucs=strong?",
        "jr=rough",
        "persistence=2026-01-03",
        "persistence=5 MPa",
        "weathering=2",
        "jn=0",
        "jw=2",
        "jcond=31",
        "srf=>5",
    ],
)
def test_what_is_unclear_is_refused(case):
    with pytest.raises(ValueError, match="Give"):
        given_as(*case.split("="))


def test_a_missing_input_leaves_the_rating_empty_but_bounded():
    (domain,) = domains_of(GRANITE, [line(**{name: TUNNEL[name] for name in TUNNEL if name != "water"})])
    assert (domain.rmr, domain.rmr_class, domain.rmr_low, domain.rmr_high) == (None, None, 57, 72)
    assert domain.missing[0] == "water" and domain.gsi == 68


def test_crushed_rock_gets_the_worst_spacing_and_q_takes_its_rqd_as_ten():
    (domain,) = domains_of({"BH1 0-1.jpg": ["r1000"]}, [line(**TUNNEL, **CHAMBER)])
    assert (domain.spacing_mm, domain.rmr, domain.q) == (None, 12 + 3 + 5 + 22 + 7, 0.5)


def test_soil_and_what_was_not_photographed_get_no_rating():
    strata = [line(0, 0.6, soil=True), line(0.6, 9)]
    soil, deep = domains_of(GRANITE, [line(0, 1, **TUNNEL), line(1, 9, **TUNNEL)], strata)
    assert (soil.soil, soil.rmr, soil.rmr_low, soil.gsi, soil.missing) == (True, None, None, None, ())
    assert (deep.rqd, deep.rmr, deep.gsi, deep.missing[:2]) == (None, None, None, ("rqd", "spacing"))


def test_a_missing_box_is_not_lost_core():
    (domain,) = domains_of({"BH1 0-1.jpg": ["s1000"], "BH1 2-3.jpg": ["s500 r500"]}, [line(0, 3)])
    assert (domain.rqd, domain.logged_m) == (75, 2)


def test_the_strata_are_the_domains_or_fill_in_for_them():
    strata = [line(0, 0.75, "Granite", ucs="strong", water="dry"), line(0.75, 1, "Granite", ucs="weak")]
    assert [each.domain for each in domains_of(GRANITE, (), strata)] == ["Granite (1)", "Granite (2)"]
    (domain,) = domains_of(GRANITE, [line()], strata)
    assert domain.parts[0] == Part("ucs", "strong; weak", 5.75, 2, 7, "strata") and "water" in domain.missing


def test_described_joints_supply_what_the_table_does_not():
    shown = tray("s300 n300 n400")
    said = None, Description(roughness="rough planar", infill="clean"), Description(roughness="smooth planar")
    spans = tuple(replace(span, description=own) for span, own in zip(shown.rows[0].spans, said, strict=True))
    shown = replace(shown, rows=(replace(shown.rows[0], spans=spans),))
    (domain,) = domains_of({"BH1 0-1.jpg": shown}, [line(infill="soft >5 mm")])
    parts = {part.name: part[2:] for part in domain.parts}
    assert parts["roughness"] == (3, 1, 5, "joints") and parts["jr"] == (1.25, 1, 1.5, "joints")
    assert parts["infill"] == (0, 0, 0, "domain")


def test_a_cell_that_cannot_be_read_is_a_problem_and_its_line_stands(tmp_path):
    text = "hole,from,to,lithology,Strength,weathering,Aperture (in),Jn\nBH1,0,1,CLAY,stiff,,\n"
    (path := tmp_path / "t.csv").write_text(f"{text}BH1,1,2,Granite,hard,1,0.1,9\nBH1,2,3,Granite,80,2,n/a\n")
    strata, summary = read_strata(path, ["BH1"])
    assert [[(g.name, g.low) for g in each.given] for each in strata["bh 1"]] == [
        [],
        [("aperture", 1), ("jn", 9)],
        [("ucs", 7)],
    ]
    grades, cell = (problem.problem for problem in summary.problems)
    assert "weathering has 2, which is no RMR89 rating" in grades and 'Line 3: ucs is "hard"' in cell
    assert [each.name for each in read_domains(path, ["BH1"])[0]["bh 1"]] == ["CLAY", "Granite", "Granite"]


def test_domains_are_suggested_only_where_the_rock_changes():
    def hole(*rows):
        return {f"BH1 {top}-{top + 1}.jpg": [row] for top, row in enumerate(rows)}

    good, broken = ["s400 n600", "s300 n50 n650", "s900 r100"], ["r600 s400", "s80 n70 r850", "r1000"]
    found = domains_of(hole(*good * 3, *broken * 2, *good * 3))
    assert [(each.from_m, each.to_m) for each in found] == [(0, 9), (9, 15), (15, 24)]
    assert {each.basis for each in found} == {"suggested"} and len(domains_of(hole(*good * 8))) == 1


def oriented(means, count=60, unoriented=0, seed=0, **options):
    """A hole at 090/60 with a joint every 250 mm. Each set has its alpha and beta."""
    rng, betas = np.random.default_rng(seed), []
    for index in range(count):
        alpha, beta = np.radians(means[index % len(means)])
        pole = np.array([math.cos(alpha) * math.cos(beta), math.cos(alpha) * math.sin(beta), math.sin(alpha)])
        x, y, z = (pole := pole + rng.normal(0, math.radians(8), 3)) * np.sign(pole[2])
        angles = np.degrees([math.atan2(y, x), math.atan2(z, math.hypot(x, y))])
        betas.append(Beta(0.125 + index / 4, angles[0] % 360, angles[1]))
    metres = range((count + unoriented) // 4)
    photos = {f"BH1 {top}-{top + 1}.jpg": ["m125 n250 n250 n250 n125"] for top in metres}
    tables = {"survey": {"bh 1": (Station(0, 90, 60),)}, "betas": {"bh 1": tuple(betas)}}
    return log_of(
        photos, drilling=Drilling(**tables, files={"betas": "b"}), reference_line="bottom", **options
    )


def joint_at(dip, direction, alpha=45):
    return Contact("", "", 1, 0, (0, 0), None, 1, alpha_deg=alpha, dip_deg=dip, dip_direction_deg=direction)


@pytest.mark.parametrize("unoriented", [0, 40])
def test_sets_have_their_direction_and_true_spacing(unoriented):
    # The last is vertical, so that its poles lie on both sides of the net.
    sets = [(75, 90), (40, 180), (30, 0)]
    log = oriented(sets, unoriented=unoriented)
    assert len(log.sets) == 3 and log.domains[0].jn_suggested == 9 and "jn" in log.domains[0].missing
    found = poles_of([joint_at(each.dip, each.dip_direction) for each in log.sets])
    for alpha, beta in sets:
        near = np.abs(found @ poles_of([joint_at(*dip_and_direction(90, 60, alpha, beta, "bottom"))])[0])
        assert near.max() > math.cos(math.radians(5))
        assert log.sets[near.argmax()].spacing_mm == pytest.approx(
            750 * math.sin(math.radians(alpha)), rel=0.2
        )
    assert {joint.set for joint in log.fractures if joint.dip_deg} - {""} == {"J1", "J2", "J3"}
    assert max(each.dip for each in log.sets) > 85


def test_the_number_of_sets_can_be_fixed():
    assert len(oriented([(75, 90), (40, 0), (30, 180)], sets=2).sets) == 2


def test_too_few_joints_or_random_ones_give_no_sets():
    assert not oriented([(60, 0)], count=8).sets
    for seed in range(10):
        rng = np.random.default_rng(seed)
        dips, directions = np.degrees(np.arccos(rng.random(60))), 360 * rng.random(60)
        assert not any(set_numbers(list(map(joint_at, dips, directions, 90 - dips, strict=True))))
