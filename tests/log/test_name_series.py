from itertools import groupby
from pathlib import Path

import pytest

from lithoscope.drillcore.placing.places import find_places
from lithoscope.files import InputFile

LINES = Path(__file__).with_name("name_series.txt").read_text("utf-8").splitlines()
JOBS = [
    [[cell.strip() for cell in line.split("|")] for line in lines if not line.startswith("#")]
    for is_job, lines in groupby(LINES[1:], bool)
    if is_job
]


def read(paths):
    files = [InputFile(Path("/home/ann2/Site work", f"{path}.jpg"), path) for path in paths]
    return [(place.hole, depths_of(place)) for place in find_places(files)[0]]


def depths_of(place):
    if place.from_m is None:
        return "unsure" if place.doubt else ""
    return f"{round(place.from_m, 3):g} {round(place.to_m, 3):g}"


@pytest.mark.parametrize("job", JOBS, ids=lambda job: job[0][0])
def test_a_job_s_names_are_read_together_in_any_order(job):
    for lines in (job, job[::-1]):
        assert read(path for path, *_ in lines) == [(hole, depths) for _, hole, depths in lines]


def test_the_holes_of_a_large_job_stay_apart_though_their_boxes_are_alike():
    boxes = [(hole, box) for hole in range(1, 41) for box in range(1, 3 + hole % 7)]
    names = (f"P{1000 + at}_KB{hole}_K{box}_{3 * box - 3}_{3 * box}" for at, (hole, box) in enumerate(boxes))
    assert read(names) == [(f"KB{hole}", f"{3 * box - 3} {3 * box}") for hole, box in boxes]
