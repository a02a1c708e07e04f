import json

import numpy as np
import pytest
from joints.cracked import cracked, save, write_pairs
from PIL import Image

from lithoscope.batch import Batch
from lithoscope.errors import UsageError
from lithoscope.joints.checking import check_examples
from lithoscope.joints.examples import find_examples
from lithoscope.joints.masks import read_mask

PIXELS, MASK = cracked()
CORNERS = [[10.5, 20.5], [49.5, 20.5], [49.5, 29.5], [10.5, 29.5]]
BOX = np.zeros_like(MASK)
BOX[20:30, 10:50] = True


def palette(background, joint):
    image = Image.fromarray(MASK.astype(np.uint8))
    image.putpalette([*background, *joint])
    return image


def only_mask(folder):
    (example,), problems = find_examples(folder)
    assert problems == []
    return example.mask()


def coco(segmentation, file_name="a.png"):
    image = {"id": 7, "file_name": file_name, "width": 96, "height": 64}
    return json.dumps({"images": [image], "annotations": [{"image_id": 7, "segmentation": segmentation}]})


def labelme(points, kind):
    return json.dumps(
        {"shapes": [{"points": points, "shape_type": kind}], "imageWidth": 96, "imageHeight": 64}
    )


SAVED = {
    "0-1.png": MASK.astype(np.uint8),
    "0-255.bmp": MASK * np.uint8(255),
    "1-bit.tif": MASK,
    "16-bit.png": MASK * np.uint16(300),
    "classes.png": (MASK * (1 + np.arange(96) % 3)).astype(np.uint8),
    "noisy.jpg": MASK * np.uint8(255),
    "palette.png": palette((0, 0, 0), (128, 0, 0)),
    "no-black.png": palette((68, 1, 84), (253, 231, 37)),
    "all-black.png": palette((0, 0, 0), (0, 0, 0)),
    "blue.png": MASK[..., None] * np.uint8([0, 0, 1]),
    "black-on-clear.png": MASK[..., None] * np.uint8([0, 0, 0, 255]),
    "opaque.png": MASK[..., None] * np.uint8([255, 255, 255, 0]) + np.uint8([0, 0, 0, 255]),
}


@pytest.mark.parametrize("name", SAVED)
def test_masks_read_alike_however_saved(tmp_path, name):
    np.testing.assert_array_equal(read_mask(save(tmp_path / name, SAVED[name])), MASK)


@pytest.mark.parametrize(
    ("image", "mask"),
    [
        ("Images/A.JPG", "Masks/a.png"),
        ("train/images/BH1/a.jpg", "train/masks/BH1/a_mask.png"),
        ("images/train/a.jpg", "labels/train/a.jpg.png"),
        ("a.jpg", "a_mask.png"),
    ],
)
def test_layouts(tmp_path, image, mask):
    save(tmp_path / image, PIXELS), save(tmp_path / mask, MASK)
    np.testing.assert_array_equal(only_mask(tmp_path), MASK)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("images/a.json", labelme(CORNERS, "polygon")),
        ("annotations/instances.json", coco([np.ravel(CORNERS).tolist()], "C:\\photos\\a.png")),
        ("coco.json", coco({"counts": [660, *[10, 54] * 39, 10, 2978], "size": [64, 96]})),
        ("coco.json", coco({"counts": "dd0:f1" + "0" * 77 + "\\k2", "size": [64, 96]})),
        ("labels/a.txt", "3 " + " ".join(map(str, np.ravel(np.divide(CORNERS, (96, 64))))) + "\r\n\r\n"),
    ],
    ids=["labelme", "coco", "runs", "packed-runs", "yolo"],
)
def test_polygons(tmp_path, name, text, encoding):
    save(tmp_path / "images/a.png", PIXELS)
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text(text, encoding)
    (tmp_path / "classes.txt").write_text("joint")
    np.testing.assert_array_equal(only_mask(tmp_path), BOX)


def test_a_line_is_three_pixels_wide_and_not_filled(tmp_path):
    save(tmp_path / "a.png", PIXELS)
    (tmp_path / "a.json").write_text(labelme([[10.5, 10.5], [80.5, 10.5], [80.5, 50.5]], "linestrip"))
    assert np.flatnonzero(only_mask(tmp_path)[:, 60]).tolist() == [9, 10, 11]


def test_only_the_chosen_classes_are_joints(tmp_path):
    save(tmp_path / "a.png", PIXELS)
    core = {"label": "core", "shape_type": "rectangle", "points": [[0, 0], [96, 64]]}
    (tmp_path / "a.json").write_text(json.dumps({"shapes": [core, {"label": "Joint", "points": CORNERS}]}))
    (checked,), _ = check_examples(tmp_path, Batch(), ["joint"])
    np.testing.assert_array_equal(checked.example.mask(), BOX)
    with pytest.raises(UsageError, match=r"no class jiont\. They have core, joint"):
        check_examples(tmp_path, Batch(), ["jiont"])


def test_coco_files_find_their_own_part(tmp_path):
    for part in ("train", "val"):
        save(tmp_path / f"{part}2017/a.png", PIXELS)
        (tmp_path / f"instances_{part}2017.json").write_text(coco([np.ravel(CORNERS).tolist()]))
    examples, problems = find_examples(tmp_path)
    assert ([example.part for example in examples], problems) == (["train", "validation"], [])


@pytest.mark.parametrize("drawn_on", ["shown", "stored", "stored, tagged"])
def test_exif_rotation_keeps_the_mask_aligned(tmp_path, drawn_on):
    exif = Image.Exif()
    exif[0x0112] = 6
    save(tmp_path / "images/a.jpg", np.rot90(PIXELS), exif=exif)
    options = {"exif": exif} if "tagged" in drawn_on else {}
    save(tmp_path / "masks/a.png", MASK if drawn_on == "shown" else np.rot90(MASK), **options)
    np.testing.assert_array_equal(only_mask(tmp_path), MASK)


def test_every_bad_label_is_named(tmp_path):
    write_pairs(tmp_path, ["good", "empty", "small", "inverted", "torn", "cut"])
    for name in ("alone", "boxed", "pixels", "circle"):
        save(tmp_path / f"images/{name}.png", PIXELS)
    for name, mask in {"empty": MASK & False, "small": MASK[:9], "inverted": ~MASK, "orphan": MASK}.items():
        save(tmp_path / f"masks/{name}.png", mask)
    (tmp_path / "masks/torn.png").write_text("no")
    (cut := tmp_path / "images/cut.png").write_bytes(cut.read_bytes()[:900])
    (tmp_path / "masks/boxed.txt").write_text("0 0.5 0.5 0.1 0.1")
    (tmp_path / "masks/pixels.txt").write_text("0 10 10 50 10 50 30")
    (tmp_path / "images/circle.json").write_text(labelme(CORNERS[:2], "circle"))
    checked, problems = check_examples(tmp_path, Batch())
    assert {item.example.image.stem: item.empty for item in checked} == {"good": False, "empty": True}
    causes = {problem.file.split("/")[1][:-4]: problem.problem for problem in problems}
    expected = {"alone": "no label", "orphan": "no image", "small": "96 x 9", "inverted": "must be white"}
    expected |= {
        "torn": "Its mask",
        "cut": "damaged",
        "boxed": "a box",
        "pixels": "outside",
        "circle": "circle",
    }
    assert causes.keys() == expected.keys()
    assert all(words in causes[name] for name, words in expected.items())


def test_a_folder_without_labels_says_what_it_needs(tmp_path):
    save(tmp_path / "a.png", PIXELS)
    with pytest.raises(UsageError, match="needs images/ with masks/"):
        find_examples(tmp_path)
