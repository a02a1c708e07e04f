import pytest
from log.log_kit import blamed, tray
from writing.writing_kit import log_with, ruler, said

from lithoscope.drillcore.measuring.rulers import channel_m
from lithoscope.drillcore.records.correction import Correction, Scale
from lithoscope.errors import UsageError

NO_SCALE = {"row_length_m": None}


def scales(log):
    return [(round(photo.channels_m / 3, 3), photo.scale_from) for photo in log.photos]


@pytest.mark.parametrize(
    ("writing", "length_m"),
    [
        (ruler(1, 100), 1),
        (ruler(0.1, 10), 1),
        (ruler(0.01, 1), 1),
        (ruler(0.001, 0.1), 1),
        (ruler(0.036, 1, 36), 0.9144),
        (ruler(0.036, 1, 9), None),
        (ruler(0.06, 6), None),
        (ruler(0.06, 6, unit="in"), 1.524),
        (ruler(0.3, 10), None),
    ],
)
def test_a_ruler_s_unit_is_the_only_one_that_gives_core_of_a_real_size(writing, length_m):
    assert channel_m(tray("s1000", "s1000"), writing.ruler) == pytest.approx(length_m)


def test_trays_of_one_kind_share_one_scale_and_an_odd_ruler_is_named():
    log = log_with([ruler(0.099), "", ruler(0.1), ruler(0.14), ruler(0.102)], **NO_SCALE)
    assert scales(log) == [(1, "ruler")] * 5 and blamed(log) == ["IMG_703.JPG"]
    assert "1.4 m long" in said(log)


def test_another_kind_of_tray_shows_by_its_shape_or_by_several_rulers_in_a_row():
    longer = tray("s1400", "s1400", "s1400", length=1400)
    log = log_with([ruler(), ruler(), ruler(count=14), ""], rows={2: longer, 3: longer}, **NO_SCALE)
    assert [length_m for length_m, _ in scales(log)] == [1, 1, 1.4, 1.4] and not log.problems
    log = log_with([ruler()] * 4 + [ruler(0.14)] * 3, **NO_SCALE)
    assert [length_m for length_m, _ in scales(log)] == [1] * 4 + [1.4] * 3 and not log.problems
    log = log_with([ruler(), ruler(), ruler(0.14)] * 3, **NO_SCALE)
    assert scales(log) == [(1, "ruler")] * 9 and len(log.problems) == 3


def test_one_photo_whose_ruler_is_a_little_out_is_no_other_kind_of_tray():
    log = log_with([ruler(0.1), ruler(0.093), ruler(0.1), ruler(0.1)])
    assert [length_m for length_m, _ in scales(log)] == [1] * 4 and not log.problems


def test_a_given_scale_stands_where_the_ruler_is_near_it():
    assert scales(log_with([ruler(0.105)])) == [(1, "row length")]


def test_a_ruler_refines_the_scale_of_a_diameter_that_it_agrees_with():
    [photo] = (log := log_with([ruler()], diameter_mm=63.5)).photos
    assert scales(log) == [(1, "ruler")] and photo.diameter_mm == 63.5 and not log.problems


@pytest.mark.parametrize(
    ("given", "words"),
    [({"row_length_m": 1.5}, "1 m long, not the 1.5 m"), ({"diameter_mm": 47.6}, "60 mm thick")],
)
def test_a_given_scale_gives_way_to_two_rulers_but_not_to_one(given, words):
    log = log_with({"BH1 0-3.jpg": ruler(), "BH1 3-6.jpg": ruler(), "BH1 6-9.jpg": ""}, **given)
    assert scales(log) == [(1, "ruler")] * 3 and len(log.problems) == 1 and words in said(log)
    alone = log_with([ruler(), ""], **given)
    assert scales(alone)[0][1] != "ruler" and words in said(alone) and "your scale is used" in said(alone)
    assert scales(log_with([ruler()], ruler=False, **given))[0][1] != "ruler"


def test_with_no_ruler_a_reviewer_s_scale_serves_and_without_either_the_job_stops():
    measured = {
        "IMG_700.JPG": Correction(digest="IMG_700.JPG", photo="IMG_700.JPG", scale=Scale(1.2, "2026"))
    }
    for writing in ("", ruler()):
        assert scales(log_with([writing], corrections=measured, **NO_SCALE)) == [(1.2, "review")]
    with pytest.raises(UsageError, match="no ruler was read"):
        log_with(["BH1; 0.0-3.0"], **NO_SCALE)


def test_in_feet_a_contradicted_diameter_is_given_in_inches():
    (problem,) = log_with([ruler()], diameter_mm=47.6, units="ft").problems
    assert "2.36 in thick, not the 1.87 in" in problem.problem
