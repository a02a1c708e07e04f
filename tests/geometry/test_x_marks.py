from dataclasses import replace

import cv2
import numpy as np
import pytest

from lithoscope.drillcore.reading.crosses import has_x_marks
from lithoscope.synthetic.row import render_row
from lithoscope.synthetic.style import CoreStyle

RED, WHITE, BLACK = (200, 40, 40), (250, 250, 250), (10, 10, 10)
X, PLUS = ((1, 1), (1, -1)), ((1, 0), (0, 1))


def strip_with(*marks):
    """Grey core with a break at column 200, and marks given as column, strokes and ink."""
    strip = np.full((96, 400, 3), 130, np.uint8)
    strip[:, 198:202] = 20
    for x, strokes, ink in marks:
        for dx, dy in np.array(strokes) * 11:
            cv2.line(strip, (x - dx, 48 - dy), (x + dx, 48 + dy), ink, 2, cv2.LINE_AA)
    return strip


@pytest.mark.parametrize("ink", [RED, WHITE, BLACK])
def test_an_x_on_both_sides_is_found(ink):
    assert has_x_marks(strip_with((172, X, ink), (230, X, ink)), 200)


@pytest.mark.parametrize(
    "marks",
    [
        [],
        [(172, X, RED)],
        [(172, PLUS, RED), (230, PLUS, RED)],
        [(172, X[:1], RED), (230, X[:1], RED)],
        [(172, X, WHITE), (230, X, BLACK)],
        [(100, X, RED), (300, X, RED)],
    ],
    ids=["bare", "one side", "plus signs", "slashes", "two inks", "far away"],
)
def test_other_marks_are_not(marks):
    assert not has_x_marks(strip_with(*marks), 200)


@pytest.mark.parametrize("x_px", [-200, 0, 5, 399, 700])
def test_a_break_at_the_strips_end_has_no_marks(x_px):
    assert not has_x_marks(strip_with(), x_px)


def test_on_rendered_core_most_are_found_and_few_imagined():
    found = {True: [], False: []}
    for seed in range(40):
        rng = np.random.default_rng(seed)
        rendered = render_row(rng, style=replace(CoreStyle.random(rng), crosses=0.4))
        for joint in rendered.row.breaks:
            found[joint.marked].append(has_x_marks(rendered.pixels, rendered.row.point_at(joint.at)[0]))
    assert np.mean(found[True]) > 0.5
    assert np.mean(found[False]) < 0.04
