import base64
import json

import cv2
import numpy as np
import pytest
from joints.cracked import cracked, save, write_pairs
from PIL import Image

from lithoscope.batch import Batch
from lithoscope.errors import UsageError
from lithoscope.joints.drawings import read_mask
from lithoscope.joints.examples import check_examples, find_examples

PIXELS, MASK = cracked()
CORNERS = [[10, 20], [50, 20], [50, 30], [10, 30]]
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
    "void.png": np.where(MASK[..., None], np.uint8([128, 0, 0]), BOX[..., None] * np.uint8([224, 224, 192])),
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
        ("labels/a.txt", "0 " + " ".join(map(str, np.ravel(np.divide(CORNERS, (96, 64))))) + "\r\n\r\n"),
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


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, str | dict):
            (folder / name).write_text(content if isinstance(content, str) else json.dumps(content))
        else:
            save(folder / name, content)
    return folder


def test_numbered_joints_are_all_kept_and_soft_edges_are_not(tmp_path):
    numbered = np.zeros((64, 96), np.uint16)
    numbered[5:60, 2:92] = np.repeat(np.arange(1, 31), 3) * np.tile([1, 1, 0], 30)
    np.testing.assert_array_equal(read_mask(save(tmp_path / "a.png", numbered)), numbered > 0)
    soft = cv2.GaussianBlur(MASK * np.uint8(255), (5, 5), 0.6)
    np.testing.assert_array_equal(read_mask(save(tmp_path / "b.png", soft)), soft > soft.max() / 2)
    noisy = np.asarray(Image.open(save(tmp_path / "c.jpg", MASK * np.uint8(255))))
    np.testing.assert_array_equal(read_mask(save(tmp_path / "c.png", noisy)), MASK)


@pytest.mark.parametrize(
    ("points", "area"),
    [
        ([5, 2, 7, 2, 7, 62, 5, 62], 120),
        ([5, 2, 7, 2, 67, 62, 65, 62], 120),
        ([-9, -9, 4, -9, 4, 5, -9, 5], 20),
    ],
)
def test_a_polygon_covers_its_area_and_no_more(tmp_path, points, area):
    assert only_mask(write(tmp_path, {"a.png": PIXELS, "a.json": coco([points])})).sum() == area


RED, GREEN = np.uint8([128, 0, 0]), np.uint8([0, 128, 0])
RUBBLE = [[60, 5], [90, 5], [90, 40]]
PAINTED = BOX[..., None] * RED + np.roll(BOX, 20, 0)[..., None] * GREEN
PATCH = base64.b64encode(cv2.imencode(".png", np.pad(np.ones((10, 40), np.uint8), 1))[1]).decode()
CVAT = """<annotations><meta><job><labels><label><name>Joint</name></label></labels></job></meta>
<image id="0" name="BH1/a.png" width="96" height="64"><tag label="wet"/>{}
<box label="rubble" xtl="1" ytl="1" xbr="5" ybr="5"/></image></annotations>"""
YOLO = "1 " + " ".join(map(str, np.ravel(np.divide(CORNERS, (96, 64))))) + "\n0 0.7 0.1 0.9 0.1 0.9 0.6\n"
EXPORTS = {
    "labelme, rubbed out": {
        "a.png": PIXELS,
        "a.json": {
            "shapes": [
                {"label": "J1", "points": [[10, 20], [70, 20], [70, 30], [10, 30]]},
                {"label": "_background_", "points": [[50, 0], [80, 0], [80, 60], [50, 60]]},
                {"label": "__ignore__", "points": RUBBLE},
                {"label": "__ignore__", "points": RUBBLE[:2], "shape_type": "rectangle"},
            ]
        },
    },
    "labelme mask, named otherwise": {
        "rock/a.png": PIXELS,
        "ann/1.json": {
            "imagePath": "..\\rock\\a.png",
            "shapes": [
                {"label": "joint", "shape_type": "mask", "points": [[9.0, 19.0], [50, 30]], "mask": PATCH}
            ],
        },
    },
    "labelme to voc": {
        "JPEGImages/a.jpg": PIXELS,
        "SegmentationClass/a.png": PAINTED,
        "SegmentationClassVisualization/a.jpg": PIXELS,
        "SegmentationObject/a.png": PAINTED,
        "class_names.txt": "_background_\njoint\nrubble",
    },
    "labelme, one image": {
        "a/img.png": PIXELS,
        "a/label.png": PAINTED,
        "a/label_viz.png": PIXELS,
        "a/label_names.txt": "_background_\ncrack\nvein\n",
    },
    "cvat polygon": {
        "images/BH1/a.png": PIXELS,
        "annotations.xml": CVAT.format('<polygon label="Joint" points="10,20;50,20;50,30;10,30"/>'),
    },
    "cvat mask": {
        "images/BH1/a.png": PIXELS,
        "annotations.xml": CVAT.format(
            '<mask label="Joint" rle="40, 400" left="10" top="19" width="40" height="11"/>'
        ),
    },
    "cvat colours": {
        "JPEGImages/a.jpg": PIXELS,
        "Annotations/a.xml": "<annotation/>",
        "SegmentationClass/a.png": np.where(PAINTED.any(2, keepdims=True), PAINTED, np.uint8([9, 9, 9])),
        "ImageSets/Segmentation/default.txt": "a",
        "labelmap.txt": "# label:color\nbackground:9,9,9::\nrubble:0,128,0::\njoint:128,0,0::",
    },
    "roboflow coco": {
        "a.png": PIXELS,
        "_annotations.coco.json": {
            "categories": [
                {"id": 0, "name": "joints", "supercategory": "none"},
                {"id": 1, "name": "J1", "supercategory": "joints"},
            ],
            "images": [{"id": 0, "file_name": "a.png"}],
            "annotations": [{"image_id": 0, "category_id": 1, "segmentation": [np.ravel(CORNERS).tolist()]}],
        },
    },
    "yolo, with the background drawn": {
        "a.png": PIXELS,
        "a.txt": YOLO + "2 0 0 1 0 1 1 0 1",
        "classes.txt": "rubble\njoint\nbackground",
    },
    "yolo": {
        "images/train/a.png": PIXELS,
        "labels/train/a.txt": YOLO,
        "train.txt": "data/images/train/a.png",
        "data.yaml": "names: [rubble, joint]",
    },
}


@pytest.mark.parametrize("tool", EXPORTS)
def test_a_folder_is_read_as_its_tool_exported_it(tmp_path, tool):
    np.testing.assert_array_equal(only_mask(write(tmp_path, EXPORTS[tool])), BOX)


def test_a_cvat_polyline_is_a_line(tmp_path):
    line = CVAT.format('<polyline label="joint" points="10.5,10.5;80.5,10.5;80.5,50.5"/>')
    mask = only_mask(write(tmp_path, {"images/BH1/a.png": PIXELS, "annotations.xml": line}))
    assert np.flatnonzero(mask[:, 60]).tolist() == [9, 10, 11]


def test_the_classes_that_count_are_said_and_can_be_chosen_by_name_or_number(tmp_path):
    (example,), _ = find_examples(write(tmp_path, EXPORTS["yolo"]))
    assert "Counted as joints: joint. Left out: rubble." in example.classes.notes()[0]
    for asked in ("0", "Rubble"):
        assert find_examples(tmp_path, [asked])[0][0].classes.joints == ("rubble",)


def test_a_class_that_the_export_left_empty_is_said(tmp_path):
    write(tmp_path, {"images/BH1/a.png": PIXELS, "annotations.xml": CVAT.format("")})
    with pytest.raises(UsageError, match="no shape of the class joint, only rubble"):
        find_examples(tmp_path)
    write(tmp_path, {"annotations.xml": CVAT.format("").replace("Joint", "J1")})
    assert "class j1 has no shape" in find_examples(tmp_path)[1][0].problem


def test_a_yolo_image_without_a_file_has_no_joint_unless_its_whole_folder_has_none(tmp_path):
    write(tmp_path, EXPORTS["yolo"] | {"images/train/b.png": PIXELS, "images/val/c.png": PIXELS})
    examples, (problem,) = find_examples(tmp_path)
    assert ([example.mask().any() for example in examples], problem.file) == (
        [True, False],
        "images/val/c.png",
    )


def test_lists_of_images_give_the_parts(tmp_path):
    write_pairs(tmp_path, ["a", "b", "c"])
    write(tmp_path, {"ImageSets/Segmentation/train.txt": "a\nb\n", "test.txt": "./images/c.png"})
    examples, problems = find_examples(tmp_path)
    assert ([example.part for example in examples], problems) == (["train", "train", "test"], [])


@pytest.mark.parametrize(
    ("name", "text"), [("a.json", coco([]).replace("96", "Infinity")), ("annotations.xml", "<annotations>")]
)
def test_a_malformed_file_of_labels_gives_its_cause(tmp_path, name, text):
    with pytest.raises(UsageError, match="cannot be read as"):
        find_examples(write(tmp_path, {"a.png": PIXELS, name: text}))
