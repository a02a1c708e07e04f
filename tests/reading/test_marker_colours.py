from pathlib import Path

from lithoscope.drillcore.reading.marker_colours import with_odd_colours_doubted
from lithoscope.drillcore.records.photo import Photo
from lithoscope.drillcore.records.place import Place
from lithoscope.drillcore.records.tray import Marker, Row, Tray

PINK, WOOD, GREY = (60, -40), (12, 28), (1, 2)


def confidences(*markers, holes=None):
    """After a job whose photos have one of those markers each."""
    trays = (Tray((100, 50), (Row((0, 25), (100, 25), 20, markers=(marker,)),)) for marker in markers)
    photos = [
        Photo(str(at), Path(), "", "", Path(), Place(holes[at] if holes else ""), tray)
        for at, tray in enumerate(trays)
    ]
    return [photo.tray.rows[0].markers[0].confidence for photo in with_odd_colours_doubted(photos)]


def marker(tint, confidence=0.99, kind="run"):
    return Marker(0.5, kind, confidence, tint=tint)


def test_only_a_run_marker_unlike_the_hole_s_is_doubted():
    site = [marker(PINK)] * 15 + [marker(WOOD)] * 4
    others = marker(GREY, 0.8), marker(WOOD, 0.8), marker(GREY, 0.8, "sample"), marker(None, 0.8)
    assert confidences(*site, *others) == [0.99] * 19 + [0.286, 0.8, 0.8, 0.8]


def test_a_very_sure_stray_stands_and_a_few_markers_show_no_habit():
    assert confidences(*[marker(PINK)] * 15, marker(GREY))[-1] > 0.9
    assert confidences(*[marker(PINK)] * 3, marker(GREY, 0.8))[-1] == 0.8


def test_one_hole_s_markers_do_not_bear_on_another_s():
    markers = [marker(PINK)] * 15 + [marker(GREY, 0.8)]
    assert confidences(*markers, holes=["BH1"] * 15 + ["BH2"])[-1] == 0.8
