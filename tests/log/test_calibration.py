import json
import random
from dataclasses import replace
from itertools import pairwise

import pytest
from log.log_kit import log_of, row, values

from lithoscope import calibrate_log, compare_logs
from lithoscope.drillcore.corrections.stored import corrections_in
from lithoscope.drillcore.evaluation.calibrating import sample_of, trials
from lithoscope.drillcore.records.calibration import Calibration
from lithoscope.drillcore.records.correction import Correction
from lithoscope.drillcore.records.log import Interval
from lithoscope.drillcore.records.tray import Break, JointShape, Tray
from lithoscope.errors import UsageError
from lithoscope.jobs import calibrate


def broken_tray(rng, is_mechanical=lambda shape: None):
    """0.9 m of core with breaks of every width and angle. The logger's verdicts are the spans' origins."""
    cuts = [0, *sorted(rng.sample(range(20, 900, 20), 11)), 900]
    read = row(" ".join(f"s{base - top}" for top, base in pairwise(cuts)))
    shapes = [JointShape(rng.uniform(30, 90), gap_px=rng.uniform(1, 10)) for _ in read.breaks]
    origins = [None, *({True: "mechanical", False: "natural"}.get(is_mechanical(s)) for s in shapes)]
    read = replace(
        read,
        breaks=tuple(replace(joint, shape=shape) for joint, shape in zip(read.breaks, shapes, strict=True)),
        spans=tuple(replace(span, origin=origin) for span, origin in zip(read.spans, origins, strict=True)),
    )
    return Tray((1100, 200), (read,))


def hole(count, is_mechanical=lambda shape: None):
    return {f"BH1 {n}-{n + 1}m.png": broken_tray(random.Random(n), is_mechanical) for n in range(count)}


def logged(site, count, rqds):
    for name, tray in hole(count).items():
        site.trays[site.add(name).read_bytes()] = tray
    lines = "".join(f"{top},{top + 1},{rqd}\n" for top, rqd in enumerate(rqds))
    (hand := site.photos.with_name("hand.csv")).write_text(f"from,to,RQD (%)\n{lines}")
    site.log()
    return hand


HABITS = {
    "tight": lambda shape: shape.gap_px < 5,
    "square": lambda shape: shape.alpha_deg > 65,
    "all": lambda shape: True,
}


@pytest.mark.parametrize("habit", HABITS)
def test_a_logger_s_habit_is_learned_from_15_runs_and_holds_on_others(site, habit):
    true = values(log_of(hole(30, HABITS[habit])), "rqd")
    fit = calibrate_log(site.out, logged(site, 30, true[:15]))
    (gain,) = fit.gains
    assert gain.after.error < 4 and gain.before.error > 10
    log = site.log(calibration=fit.path, export="ags")
    assert sum(abs(a - b) for a, b in zip(values(log, "rqd")[15:], true[15:], strict=True)) / 15 < 3
    assert "calibration" in {contact.origin_from for contact in log.fractures}
    for name in ("report.html", "log.ags"):
        assert "calibrated to 15 intervals of hand.csv" in (site.out / name).read_text("utf-8")


def test_it_is_learned_from_a_reviewer_s_origins_whose_word_then_stands(site):
    logged(site, 12, [])
    reviewed = hole(6, HABITS["tight"])
    for photo in site.log().photos[:6]:
        correction = Correction(digest=photo.digest, photo=photo.name, tray=reviewed[photo.name])
        corrections_in(site.out).put(photo.digest, correction)
    log = site.log(calibration=calibrate_log(site.out).path)
    true = values(log_of(hole(12, HABITS["tight"])), "rqd")
    assert values(log, "rqd")[:6] == true[:6]
    assert values(log, "rqd")[6:] == pytest.approx(true[6:], abs=9)


def test_noise_moves_nothing_and_is_said_to_bring_no_gain(site):
    rqds = [min(90, rqd + 6 * (-1) ** n) for n, rqd in enumerate(values(log_of(hole(6)), "rqd"))]
    fit = calibrate_log(site.out, logged(site, 6, rqds))
    assert not fit.calibration and "no gain" in fit.summary()
    assert site.log(calibration=fit.path).calibration is None


@pytest.mark.parametrize("seed", range(4))
def test_a_hand_log_of_random_numbers_is_said_to_be_of_other_core_and_fits_nothing(site, seed):
    rng = random.Random(seed)
    fit = calibrate_log(site.out, logged(site, 15, [rng.randint(60, 90) for _ in range(15)]))
    assert fit.gains[0].after.error < fit.gains[0].before.error - 5
    assert not fit.calibration and "may be of other core" in fit.summary()


def test_too_few_intervals_are_refused(site):
    with pytest.raises(UsageError, match=r"needs 5 intervals.*There are 4"):
        calibrate_log(site.out, logged(site, 6, [50] * 4))


def test_bulking_is_learned_from_recovery(site):
    for top in range(6):
        site.add(f"BH1 {top}-{top + 1}m.png", [f"s200 r{390 + 65 * top}"])
    site.log()
    lines = "".join(f"{top},{top + 1},{50 + 5 * top}\n" for top in range(6))
    (hand := site.photos.with_name("hand.csv")).write_text(f"from,to,TCR\n{lines}")
    site.log(calibration=(fit := calibrate_log(site.out, hand)).path)
    assert fit.calibration.rubble_bulking == 1.3 and compare_logs(site.out, hand).agreements[0].error < 0.1


@pytest.mark.parametrize(
    "change",
    [
        {"version": 2},
        {"calibration": {"rubble_bulking": 0}},
        {"calibration": {"rubble_bulkin": 1.2}},
        {"end_odds": 1},
    ],
)
def test_a_calibration_that_cannot_be_used_stops_the_job(site, change):
    site.add("BH1 0-3.png")
    (path := site.photos.with_name("c.json")).write_text(
        json.dumps({"version": 1, "calibration": {}} | change)
    )
    with pytest.raises(UsageError, match="not a calibration"):
        site.log(calibration=path)


def test_the_search_sums_rqd_as_the_log_does():
    full = {f"BH1 {0.9 * n:.1f}-{0.9 * n + 0.9:.1f}m.png": tray for n, tray in enumerate(hole(4).values())}
    photos = full | {"BH1 3.6-6m.png": ["s400 s90 e10 X80 r100 s310", "s60 u500 s440", "s50 n70 b20 s300"]}
    log = log_of(photos)
    for habit, _, rqds, _ in random.Random(0).sample(list(trials(log, log.intervals, {}, 0.5)), 60):
        calibrated = log_of(photos, calibration=habit)
        assert rqds == pytest.approx([interval.rqd for interval in calibrated.intervals], abs=0.01)


def test_faint_breaks_count_as_the_calibration_says_but_not_in_an_accepted_tray():
    faint = Tray((1100, 200), (replace(row("s150 ?80"), doubts=(Break(0.08, 0.3),)),))

    def rqd(least, **correction):
        calibration = Calibration(faint_break_from=least)
        return values(
            log_of({"BH1 0-1.jpg": faint}, {"BH1 0-1.jpg": correction}, calibration=calibration), "rqd"
        )

    assert (rqd(0.2), rqd(0.5), rqd(0.8), rqd(0.2, tray=faint, accepted_by="Ana")) == ([0], [15], [23], [15])


def test_it_is_learned_from_the_reviewer_s_slider(site):
    logged(site, 6, [])
    for photo in site.log().photos:
        correction = Correction(digest=photo.digest, photo=photo.name, mechanical_from=0.3)
        corrections_in(site.out).put(photo.digest, correction)
    assert calibrate_log(site.out).calibration.mechanical_above == pytest.approx(0.3, abs=0.1)


def test_an_index_that_too_few_intervals_have_is_not_fitted(site):
    hand = logged(site, 6, [])
    hand.write_text("from,to,TCR,RQD\n" + "".join(f"{n},{n + 1},90,{'90' * (n % 2)}\n" for n in range(6)))
    fit = calibrate_log(site.out, hand)
    assert [gain.before.index for gain in fit.gains] == ["tcr"] and not fit.calibration


def test_two_holes_are_fitted_together_and_only_the_core_near_their_intervals_is_logged(site, monkeypatch):
    for name, tray in hole(40).items():
        for own in (name, name.replace("BH1", "BH2")):
            site.trays[site.add(own).read_bytes()] = tray
    site.log()
    lines = "".join(f"BH{number},{top},{top + 1},90\n" for number in (2, 1) for top in (2, 1, 0))
    (hand := site.photos.with_name("hand.csv")).write_text(f"hole,from,to,RQD (%)\n{lines}")
    counts, log_of = [], calibrate.log_of
    monkeypatch.setattr(calibrate, "log_of", lambda *given: counts.append(len(given[0])) or log_of(*given))
    (gain,) = calibrate_log(site.out, hand).gains
    assert gain.after.count == 6 and gain.after.error < 3 and max(counts) < 40


def test_five_runs_are_enough_for_a_plain_habit(site):
    true = values(log_of(hole(11, HABITS["tight"])), "rqd")
    fit = calibrate_log(site.out, logged(site, 11, [5 * round(rqd / 5) for rqd in true[:5]]))
    assert values(site.log(calibration=fit.path), "rqd")[5:] == pytest.approx(true[5:], abs=9)


def test_a_logger_who_is_always_lower_sees_breaks_that_the_photos_do_not(site):
    low = [round(0.75 * rqd) for rqd in values(log_of(hole(12)), "rqd")]
    log = site.log(calibration=calibrate_log(site.out, logged(site, 12, low[:6])).path)
    assert values(log, "rqd")[6:] == pytest.approx(low[6:], abs=5) and "only in part" in log.calibration
    for line in log.intervals:
        own = (piece for piece in log.pieces if piece.photo in line.photos)
        assert line.rqd == pytest.approx(sum(p.rqd_share * (p.to_m - p.from_m) for p in own), abs=0.01)
        assert line.rqd_low <= line.rqd <= line.rqd_high


def test_a_long_hand_log_is_sampled_along_its_length_and_for_each_index():
    lines = [Interval("BH1", n, n + 1, (), tcr=90, rqd=50 if 100 <= n < 110 else None) for n in range(4000)]
    tops = {line.from_m for line in sample_of(lines)}
    assert len(tops) == 130 and tops >= {0, 3999, *range(100, 110)}
    assert sample_of(lines[:120]) == tuple(lines[:120])


def test_a_calibration_that_only_weighs_clues_says_so():
    assert "weighed differently" in log_of(hole(1), calibration=Calibration(angle_weight=0)).calibration
