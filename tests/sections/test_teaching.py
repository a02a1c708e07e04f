import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from sections.rocks import draw, read_csv

from lithoscope import classify_sections
from lithoscope.images import decode, encode, resized
from lithoscope.inference.model import open_model
from lithoscope.review.saving import Conflict
from lithoscope.review.slides import Rename, SlideReview
from lithoscope.review.teaching import Teacher
from lithoscope.thinsection.calibrate import predicted_share
from lithoscope.thinsection.fit import fit_head, look_alikes
from lithoscope.thinsection.labels import LabelledImage
from lithoscope.thinsection.looks import Look
from lithoscope.thinsection.samples import Sample
from lithoscope.thinsection.store import load_classification, review_slide
from lithoscope.thinsection.teaching import Lesson
from lithoscope.thinsection.views import evened, pooled

ROCKS = list("aaaaaaaaaaaabbbbbcc")


def lesson_of(rocks):
    """Each slide has two images in different lights, which differ more than the rocks do."""
    random = np.random.default_rng(0)
    rock_of, light = dict(zip("abc", random.normal(0, 1, (3, 40)), strict=True)), random.normal(0, 2, 40)

    def look(rock, sign):
        features = (rock_of[rock] + sign * light + random.normal(0, 0.3, (6, 40))).astype("<f2")
        return Look("", 6, features.tobytes(), b"")

    return Lesson([[look(rock, sign) for sign in (1, -1)] for rock in rocks])


def test_no_group_mixes_rocks():
    groups = lesson_of(ROCKS).groups()
    assert len(set(zip(groups, ROCKS, strict=True))) == len(set(groups)) >= 3


def test_the_first_questions_find_every_rock_and_the_rest_follow():
    lesson, names = lesson_of(ROCKS), [None] * len(ROCKS)
    assert not any(lesson.advise(names).suggestions)
    for _ in range(3):
        asked = lesson.advise(names).order[0]
        names[asked] = ROCKS[asked]
    assert lesson.advise(names).suggestions == ROCKS


def test_a_slide_called_unknown_is_neither_learned_nor_asked_about_again():
    advice = lesson_of(ROCKS).advise(["a", *[None] * 11, "b", *[None] * 5, "unknown"])
    assert set(advice.suggestions) == {"a", "b"} and len(advice.order) == 16


def test_a_folder_of_one_slide_is_a_lesson_too():
    lesson = lesson_of("a")
    assert (lesson.groups(), lesson.advise([None]).order) == ([0], [0])


def test_evening_undoes_the_lamp_and_most_of_what_a_file_does():
    field = draw((150, 120, 90), 5, 0, (600, 448))
    poorer = resized(decode(encode(resized(field, 0.5), quality=60)), 2)
    dimmer = np.rint(field * [0.6, 0.7, 0.8]).astype(np.uint8)

    def gap(one, other):
        return np.abs(one.astype(float) - other).mean()

    assert gap(evened(dimmer), evened(field)) < 0.5
    assert gap(evened(poorer), evened(field)) < gap(poorer, field) / 3
    assert not evened(np.zeros_like(field)).any()


def off_a_camera(slides, views=3):
    """Each slide of the rocks a and b in several images, which differ no more than the parts of one."""
    random, samples = np.random.default_rng(0), []
    for rock, middle in zip("ab", random.normal(0, 0.7, (2, 40)), strict=True):
        for slide in random.normal(middle, 0.7, (slides, 40)):
            for _ in range(views):
                name, number = f"IMG_{len(samples):04}", len(samples)
                features = random.normal(slide, 0.4, (6, 40)).astype("<f2").tobytes()
                look = Look(name, 6, features, encode(draw((120, 120, 120), 2, number, (160, 128))))
                samples.append(Sample(LabelledImage(Path(f"/{name}.jpg"), name, rock, name), look))
    return samples


def test_views_under_a_cameras_names_are_held_out_together_and_count_once():
    fitted = fit_head(off_a_camera(4))
    assert fitted.held_out.slide_count == fitted.promise.trials == 8
    assert fit_head(off_a_camera(1)).promise is None


def test_one_field_in_two_lights_is_one_slide():
    samples = off_a_camera(3, views=1)
    crossed = encode(255 - decode(samples[0].look.thumbnail))
    samples[2] = Sample(samples[2].image, replace(samples[2].look, thumbnail=crossed))
    kin, _ = look_alikes(samples)
    assert kin[0] == kin[2] and len(set(kin)) == 5


def test_a_promise_holds_as_often_as_it_says_and_narrows_with_more_slides():
    random, widths = np.random.default_rng(0), []
    for slides in (6, 60):
        truths = random.uniform(0.4, 1, 300)
        kin = np.arange(slides).repeat(4).astype(str)
        low, high = np.transpose(
            [predicted_share((random.random(slides) < p).repeat(4), kin, 20) for p in truths]
        )
        found = random.binomial(20, truths) / 20
        assert np.mean((low <= found) & (found <= high)) > 0.92
        widths.append(np.mean(high - low))
    assert widths[1] < 0.8 * widths[0]


def test_a_model_owns_every_picture_that_it_learned_from_even_an_odd_one():
    samples = off_a_camera(6)
    samples[0] = Sample(replace(samples[0].image, label="b"), samples[0].look)
    head, features = fit_head(samples).head, pooled(np.stack([look.features for _, look in samples]))
    labels = [image.label for image, _ in samples]
    assert [answer.label for answer in head.answer(features + 0.01)[1]] == labels
    assert replace(head, taught=None).answer(features[:1])[0].label != "b"


class Project:
    """Weeks of photos, which a camera has numbered alike, classified into one folder."""

    def __init__(self, rocks, top, model):
        self.rocks, self.top, self.out, self.model = rocks, top, top / "out", model

    def week(self, week, *rocks):
        (folder := self.top / week).mkdir()
        photos = [(rock, photo) for rock in rocks for photo in sorted(self.rocks.glob(f"{rock}/*[012]_*"))]
        for number, (_, photo) in enumerate(photos):
            shutil.copy(photo, folder / f"IMG_{number // 2:04}_{photo.name[3:]}")
        result = classify_sections(folder, self.out, model=self.model)
        for slide, (rock, _) in zip(result.slides, photos[::2], strict=False):
            review_slide(self.out, slide, f"My {rock}")
        return result

    def save(self, *losing):
        teacher, result = Teacher(self.out), load_classification(self.out)
        self.model = teacher.save(result, teacher.syllabus(result), losing)["folder"]
        return open_model(self.model).card.classes


@pytest.fixture
def project(filters, rocks, own_model, tmp_path):
    return Project(rocks, tmp_path, own_model.folder)


def test_named_slides_stay_and_teaching_builds_on_the_model_in_use(project):
    project.week("week1", "Grit")
    assert project.save() == ("Grit", "Mud", "My Grit", "Silt")
    first = open_model(project.model).fingerprint
    shutil.rmtree(project.top / "week1")
    assert "including the 3 slides that you named in earlier runs" in project.week("week2", "Mud").summary()
    lines = read_csv(project.out / "slides.csv")
    assert [(line["slide"], line["label"]) for line in lines[2:4]] == [
        ("IMG_0002", "Mud"),
        ("week1/IMG_0000", "My Grit"),
    ]
    assert project.save() == ("Grit", "Mud", "My Grit", "My Mud", "Silt")
    project.save()
    assert [open_model(kept).fingerprint for kept in project.out.glob("taught-model-*")] == [first]


def test_a_rock_is_lost_only_by_consent_and_a_renamed_one_is_not_lost(project):
    project.week("week1", "Grit")
    project.save()
    for slide in classify_sections(project.top / "week1", project.out, model=project.model).slides:
        review_slide(project.out, slide, None)
    review, teacher = SlideReview(project.out), Teacher(project.out)
    inherited = {digest: image.label for digest, image in teacher.syllabus(review.result()).inherited.items()}
    review.rename(Rename("Ada", "Mud", "Shale"), inherited)
    with pytest.raises(Conflict, match="would not know My Grit, which"):
        project.save()
    assert project.save("My Grit") == ("Grit", "Shale", "Silt")


def test_a_named_slide_stays_whole_when_one_of_its_images_is_classified(project):
    project.week("week1", "Grit")
    result = classify_sections(project.top / "week1/IMG_0001_xpl.jpg", project.out, model=project.model)
    assert [(slide.name, len(slide.images), slide.earlier) for slide in result.slides] == [
        ("IMG_0001", 2, False),
        ("IMG_0000", 2, True),
        ("IMG_0002", 2, True),
    ]
