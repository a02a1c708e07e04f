from pathlib import Path

import numpy as np

from lithoscope.thinsection.labels import LabelledImage
from lithoscope.thinsection.looks import Look
from lithoscope.thinsection.samples import Sample
from lithoscope.thinsection.teaching import Lesson

ROCKS = list("aaaaaaaaaaaabbbbbcc")


def lesson_of(rocks):
    """Each slide has two images in different lights, which differ more than the rocks do."""
    random = np.random.default_rng(0)
    rock_of, light = dict(zip("abc", random.normal(0, 1, (3, 40)), strict=True)), random.normal(0, 2, 40)

    def sample(slide, rock, sign):
        features = (rock_of[rock] + sign * light + random.normal(0, 0.3, (6, 40))).astype("<f2")
        image = LabelledImage(Path(f"/S{slide}"), "", "", f"S{slide}")
        return Sample(image, Look("", 6, features.tobytes(), b""))

    return Lesson([[sample(slide, rock, sign) for sign in (1, -1)] for slide, rock in enumerate(rocks)])


def test_no_group_mixes_rocks():
    groups = lesson_of(ROCKS).groups()
    assert len(set(zip(groups, ROCKS, strict=True))) == len(set(groups)) >= 3


def test_the_first_questions_find_every_rock_and_the_rest_follow():
    lesson, names = lesson_of(ROCKS), [None] * len(ROCKS)
    assert not any(lesson.advise(names).suggestions)
    for _ in range(3):
        asked = lesson.advise(names).order[0]
        names[asked] = ROCKS[asked]
    assert lesson.advise(names).suggestions == ROCKS and lesson.held_out(names) == []


def test_the_accuracy_is_of_held_out_slides_so_a_wrong_name_shows():
    assert sorted(lesson_of(ROCKS).held_out(["b", *ROCKS[1:]])) == [False] + [True] * 18


def test_a_slide_called_unknown_is_neither_learned_nor_asked_about_again():
    advice = lesson_of(ROCKS).advise(["a", *[None] * 11, "b", *[None] * 5, "unknown"])
    assert set(advice.suggestions) == {"a", "b"} and len(advice.order) == 16


def test_a_folder_of_one_slide_is_a_lesson_too():
    lesson = lesson_of("a")
    assert (lesson.groups(), lesson.advise([None]).order, lesson.held_out(["a"])) == ([0], [0], [])
