import random
from itertools import accumulate, pairwise
from statistics import fmean

import pytest
from log.log_kit import blamed, depths, log_of, values, zones

RUNS = [(0, 1.5), (1.5, 3)]


def tied(log):
    return [(marker.depth_m, marker.depth_from) for marker in log.markers if marker.used]


def test_a_tag_on_the_core_ties_its_run_and_takes_no_length():
    log = log_of({"BH1 0-3.jpg": ["s900", "s300 T30 s600", "S100 s900"]}, runs=RUNS)
    assert (values(log, "tcr"), tied(log), log.problems) == ([80, 100], [(1.5, "runs")], ())
    assert [(marker.kind, marker.used) for marker in log.markers] == [("run", True), ("sample", False)]


def test_a_tag_parts_rubble_where_it_lies():
    log = log_of({"BH1 0-3.jpg": ["s900", "T300 r900", "s900"]}, runs=RUNS)
    assert (values(log, "tcr"), zones(log, "NI")) == ([80, 100], [(0.9, 1.2), (1.5, 2.1)])


def test_a_false_marker_is_passed_over():
    log = log_of({"BH1 0-3.jpg": ["s400 b20 s500", "s300 b50 s600", "s900"]}, runs=RUNS)
    assert (values(log, "tcr"), tied(log), log.problems) == ([80, 100], [(1.5, "runs")], ())


def test_runs_with_no_marker_between_them_share_the_loss_and_say_so():
    photos = {f"BH1 {top}-{top + 3}.jpg": ["s300 s600", "s450 s450", "s600 s300"] for top in (0, 3)}
    log = log_of(photos, runs=list(pairwise([0, 1.5, 3, 4.5, 6])))
    assert [values(log, index) for index in ("tcr_low", "tcr", "tcr_high")] == [[80] * 4, [90] * 4, [100] * 4]
    (problem,) = log.problems
    assert "4 of 4 runs" in problem.problem


def test_a_missed_marker_is_no_problem_where_nothing_was_lost():
    log = log_of({"BH1 0-3.jpg": ["s1000"] * 3}, runs=RUNS)
    assert (values(log, "tcr_low"), log.problems) == ([100, 100], ())


def test_a_marker_gives_way_to_the_solid_core_beside_it():
    log = log_of({"BH1 0-3.jpg": ["s900", "s700 b50 s200", "s900"]}, runs=RUNS)
    assert (values(log, "tcr"), tied(log), log.problems) == (
        [100, pytest.approx(75, abs=1)],
        [(1.5, "runs")],
        (),
    )


def test_writing_decides_between_two_run_ends():
    def recovered(text):
        rows = [f"s500 T0={text} s500"]
        return values(log_of({"BH1 10-13.jpg": rows}, runs=list(pairwise([10, 11, 12, 13]))), "tcr")

    assert (recovered("11.00")[0], recovered("1200")[2]) == (50, 50)


def test_written_depths_tie_without_a_table_unless_the_core_denies_them():
    log = log_of({"BH1 10-13.jpg": ["s900", "s300 T0=11.50 s600", "T0=10.20 s900"]})
    assert (zones(log), tied(log), log.problems) == ([(11.2, 11.5)], [(11.5, "writing")], ())


def test_depths_written_along_whole_core_lose_none_of_it():
    log = log_of({"BH1 10-11.jpg": ["W230=10.25 s400 W120=10.50 W330=10.75 m600"]})
    assert (zones(log), values(log, "rqd"), len(tied(log))) == ([], [100], 3)


def test_a_reviewer_ties_a_depth_in_the_middle_of_a_piece_and_no_rock_goes():
    log = log_of({"BH1 0-2.jpg": ["s400 W300@1.2 s600"]})
    assert [(piece.from_m, piece.to_m) for piece in log.pieces] == [(0, 0.4), (0.9, 1.5)]
    assert blamed(log_of({"BH1 0-2.jpg": ["s400 W300@0.2 s600"]})) == ["BH1 0-2.jpg"]


def test_written_depths_place_photos_that_have_none():
    photos = {
        "BH1 box 4.jpg": ["s300 T0=20.50 s700", "s800 T0=22.00 s200"],
        "BH1 box 5.jpg": ["s800 T0=23.00 s100"],
    }
    assert depths(log_of(photos)) == [(20.2, 22.2), (22.2, 23.1)]


def drilled_hole(rng, missed, false):
    """Runs, their true TCRs, and boxes of three rows with rough depths."""
    runs = list(pairwise(accumulate((rng.choice([0.8, 1.5, 1.5, 3]) for _ in range(30)), initial=0)))
    runs = [(round(top, 1), round(base, 1)) for top, base in runs]
    words, true = [], []
    for top_m, base_m in runs:
        count = round(10 * (base_m - top_m) * rng.choice([1, 1, rng.uniform(0.3, 1)]))
        true.append(10 * count / (base_m - top_m))
        for piece in range(count):
            is_tagged = rng.random() > missed if piece == count - 1 else rng.random() < false / 15
            depth_m = base_m if piece == count - 1 else top_m + (piece + 1) / 10 + rng.uniform(-0.05, 0.05)
            words.append(("s100 T0" if is_tagged else "s100", round(depth_m, 2)))
    photos, top_m = {}, 0
    for box in (words[first : first + 27] for first in range(0, len(words), 27)):
        rows = [" ".join(word for word, _ in box[first : first + 9]) for first in range(0, len(box), 9)]
        photos[f"BH1 {top_m:.2f}-{(top_m := box[-1][1]):.2f}m.jpg"] = rows
    return runs, true, photos


@pytest.mark.parametrize(
    ("missed", "false", "listed", "most"), [(0, 0, 1, 1), (0.15, 0.15, 1, 4), (0.15, 0.15, 0.6, 6)]
)
def test_recovery_bears_missed_and_false_markers_and_a_table_with_gaps(missed, false, listed, most):
    errors = []
    for rng in map(random.Random, range(6)):
        runs, true, photos = drilled_hole(rng, missed, false)
        log = log_of(photos, runs=[run for run in runs if rng.random() < listed])
        errors += [
            abs(i.tcr - true[runs.index((i.from_m, i.to_m))]) for i in log.intervals if i.basis == "run"
        ]
    assert len(errors) > 80 and fmean(errors) < most


def test_photos_without_depths_bear_missed_and_false_markers_too():
    errors = []
    for rng in map(random.Random, range(6)):
        runs, true, photos = drilled_hole(rng, 0.1, 0.1)
        log = log_of({f"BH1 box {box}.jpg": rows for box, rows in enumerate(photos.values(), 1)}, runs=runs)
        whole = (i for i in log.intervals if i.basis == "run" and not i.partial)
        errors += [abs(i.tcr - true[runs.index((i.from_m, i.to_m))]) for i in whole]
    assert len(errors) > 120 and fmean(errors) < 6
