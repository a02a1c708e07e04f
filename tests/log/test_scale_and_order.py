import math
from dataclasses import replace

import pytest
from log.log_kit import log_of, row, tray

from lithoscope.drillcore.corrections.order import in_reading_order
from lithoscope.drillcore.measuring.scale import row_scales
from lithoscope.drillcore.records.options import LogOptions, diameter_mm, length_m
from lithoscope.drillcore.records.tray import Row, Tray
from lithoscope.errors import UsageError


def scales(sizes, **options):
    rows = tuple(row("s100", index, *size) for index, size in enumerate(sizes))
    return row_scales(Tray((4000, 3000), rows), LogOptions(**options))


def test_rows_in_perspective_each_have_their_own_scale():
    sizes = [(3025, 200), (3090, 200), (3265, 222), (3370, 240), (3724, 268)]
    assert scales(sizes, row_length_m=1) == pytest.approx([1000 / length for length, _ in sizes])


@pytest.mark.parametrize("sizes", [[1000, 600, 1000], [1000, 600], [1000, 800, 500], [1000, 2000, 1000]])
def test_a_row_that_is_partly_found_takes_its_neighbour_s_scale(sizes):
    assert scales([(size, 60) for size in sizes], row_length_m=1) == pytest.approx([1] * len(sizes))


def test_rows_that_the_photo_s_edge_cuts_take_the_scale_of_a_whole_one():
    cut = [replace(row("s100", index, 800), open_ends=(False, True)) for index in (1, 2)]
    assert row_scales(Tray((900, 400), (row("s100"), *cut)), LogOptions(1)) == (1, 1, 1)


def test_a_nearer_row_that_touches_the_edge_is_no_longer_than_a_channel():
    nearer = replace(row("s100", 1, 1060, 64), open_ends=(True, False))
    assert row_scales(Tray((1100, 300), (row("s100"), nearer)), LogOptions(1)) == (1, 1000 / 1060)


def test_thinner_core_in_the_same_tray_keeps_the_channel_s_scale():
    assert scales([(1000, 63), (1000, 63), (1000, 47)], row_length_m=1) == (1, 1, 1)


def test_noisy_diameters_are_pooled():
    assert scales([(1000, 58), (1000, 63.5), (1000, 66)], diameter_mm=63.5) == pytest.approx([1, 1, 1])


def test_a_row_that_fills_the_photo_needs_its_kind_named_or_depths_that_agree():
    scan = Tray((1000, 200), (row("s1000", diameter=200),))
    assert "--unwrapped" in log_of({"BH1 0-1.jpg": scan}, diameter_mm=63.5).problems[0].problem
    assert log_of({"scan.jpg": scan}, diameter_mm=63.5).problems
    unwrapped = log_of({"BH1 0-1.jpg": scan}, diameter_mm=63.5, unwrapped=True)
    assert unwrapped.pieces[0].length_mm == pytest.approx(5 * math.pi * 63.5)
    assert not log_of({"scan.jpg": scan}, diameter_mm=63.5, unwrapped=False).problems
    assert not log_of({"BH1 0-0.32.jpg": scan}, diameter_mm=63.5).problems
    assert log_of({"BH1 0-1.jpg": scan}).intervals[0].diameter_mm is None


@pytest.mark.parametrize(
    ("start", "snake", "starts"),
    [
        ("top-left", True, [(50, 100), (1050, 200)]),
        ("top-right", False, [(1050, 100), (1050, 200)]),
        ("bottom-left", False, [(50, 200), (50, 100)]),
        ("bottom-right", True, [(1050, 200), (50, 100)]),
    ],
)
def test_a_tray_is_read_from_any_corner(start, snake, starts):
    assert [found.start for found in in_reading_order(tray("s100", "s100"), start, snake).rows] == starts


def test_upright_core_is_read_in_columns():
    upright = Tray((300, 1000), (Row((100, 0), (100, 1000), 60), Row((200, 0), (200, 1000), 60)))
    assert [found.start for found in in_reading_order(upright, "top-right", False).rows] == [
        (200, 0),
        (100, 0),
    ]
    assert in_reading_order(upright, "bottom-left", False).rows[0].start == (100, 1000)


def test_a_reversed_row_keeps_its_pieces_and_breaks_in_place():
    log = log_of({"BH1 0-1.jpg": ["s60 m60 s700 r180"]}, start="top-right")
    assert [round(piece.length_mm) for piece in log.pieces] == [180, 700, 60, 60]
    assert [(f.origin, round(f.at_px[0])) for f in log.fractures] == [("natural", 170), ("mechanical", 110)]


def test_scale_is_never_guessed(site):
    site.add("BH1 10-13.png")
    with pytest.raises(UsageError, match=r"--row-length.*--diameter"):
        site.log(row_length=None)
    for given in ("1000", "0", "nan", "1 yard", "-1m"):
        with pytest.raises(UsageError, match="--row-length"):
            length_m(given, "--row-length", 0.05, 30)
    with pytest.raises(UsageError, match="HQ3"):
        diameter_mm("ZQ")
    assert [diameter_mm(size) for size in ("BQ", "NQ", "NX", "HQ", "PQ")] == [36.4, 47.6, 54.7, 63.5, 85]
