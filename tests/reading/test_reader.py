import cv2
import numpy as np
import pytest
from PIL import ExifTags, Image

from lithoscope.drillcore.corrections.order import reversed_row
from lithoscope.drillcore.evaluation.labels import TrayLabel
from lithoscope.drillcore.evaluation.scoring import score_tray
from lithoscope.drillcore.reading.reader import read_photo, read_row
from lithoscope.drillcore.reading.rows import CELL_PX, fitted_boxes, rows_in_maps
from lithoscope.drillcore.reading.strips import StripFrame
from lithoscope.drillcore.records.tray import Row
from lithoscope.images import read_image
from lithoscope.inference.model import open_model
from lithoscope.inference.thinning import thin
from lithoscope.jobs.segment import trace_joints
from lithoscope.joints.scores import LineOverlap


@pytest.fixture(scope="module")
def fast():
    return open_model("fast")


@pytest.fixture
def photo(rendered_trays):
    return list(rendered_trays.items())[-1]


def label_of(tray):
    return TrayLabel.of("rendered", tray, [1, 1, 1])


def test_a_rendered_tray_is_read_as_it_was_drawn(fast, photo):
    path, truth = photo
    tray = read_photo(path, fast)[0].tray
    score = score_tray(tray, label_of(truth))
    assert score.rows_right
    assert score.ends.f1 > 0.8
    assert [row.length_px for row in tray.rows] == pytest.approx([r.length_px for r in truth.rows], rel=0.03)
    assert [row.diameter_px for row in tray.rows] == pytest.approx(
        [r.diameter_px for r in truth.rows], rel=0.1
    )


def test_upright_core_is_read_from_the_left_column_downwards(fast, photo, tmp_path):
    Image.open(photo[0]).rotate(90, expand=True).save(tmp_path / "upright.png")
    rows = read_photo(tmp_path / "upright.png", fast)[0].tray.rows
    assert len(rows) == 3
    assert all(row.direction[1] > 0.99 for row in rows)
    assert rows[0].start[0] < rows[1].start[0] < rows[2].start[0]


def test_exif_rotation_gives_the_rows_as_a_viewer_shows_them(fast, photo, tmp_path):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    Image.open(photo[0]).rotate(90, expand=True).save(tmp_path / "turned.jpg", exif=exif, quality=95)
    assert score_tray(read_photo(tmp_path / "turned.jpg", fast)[0].tray, label_of(photo[1])).rows_right


def test_boxes_end_to_end_are_read_in_turn(fast, photo, tmp_path):
    pixels = read_image(photo[0])
    Image.fromarray(np.hstack([pixels, pixels])).save(tmp_path / "two.png")
    rows = read_photo(tmp_path / "two.png", fast)[0].tray.rows
    assert [row.point_at(0.5)[0] > pixels.shape[1] for row in rows] == [False] * 3 + [True] * 3


def test_a_single_row_is_a_tray(fast, photo, tmp_path):
    strip = StripFrame.around(photo[1].rows[1], 80, 92).cut(read_image(photo[0]))
    Image.fromarray(strip).save(tmp_path / "row.png")
    (row,) = read_photo(tmp_path / "row.png", fast)[0].tray.rows
    assert row.length_px == pytest.approx(strip.shape[1], rel=0.03)


@pytest.mark.parametrize("shape", [(600, 800, 3), (1, 1, 3), (3, 2000, 3)])
@pytest.mark.parametrize("spread", [1, 255])
def test_a_picture_without_core_has_no_rows(fast, tmp_path, shape, spread):
    Image.fromarray(np.random.default_rng(0).integers(0, spread, shape, np.uint8)).save(tmp_path / "none.png")
    assert read_photo(tmp_path / "none.png", fast)[0].tray.rows == ()


def test_a_row_that_the_user_drew_keeps_its_ends(fast, photo):
    drawn = photo[1].rows[0]
    row = read_row(photo[0], Row(drawn.start, drawn.end, drawn.diameter_px), fast)
    assert (row.start, row.end) == (drawn.start, drawn.end)
    assert abs(len(row.breaks) - len(drawn.breaks)) <= 2


def test_the_skeleton_lies_on_the_true_joints(fast, photo):
    traced = trace_joints(read_image(photo[0]), fast)
    assert (traced.mask >= traced.skeleton).all()
    assert LineOverlap.of(traced.skeleton, thin(traced.mask), 2).scores()["f1"] > 0.97
    drawn = np.argwhere(traced.skeleton)[:, ::-1]
    points = [point for row in photo[1].rows for joint in row.breaks for point in joint.trace[4:-4]]
    assert np.mean([np.hypot(*(drawn - point).T).min() < 3 for point in points]) > 0.75


def test_a_row_parted_by_a_tag_is_mended_from_its_neighbour():
    axis = np.zeros((40, 120), np.float32)
    axis[8:11, 5:115] = axis[19:22, 5:50] = axis[19:22, 60:115] = 0.9
    rows = rows_in_maps(axis, np.full_like(axis, 32))
    assert [row.length_px for row in rows] == pytest.approx([110 * CELL_PX] * 2, abs=CELL_PX)


def test_the_rows_of_a_box_give_its_perspective_and_aim_a_short_one():
    tapering = [Row((0, 100 + 45 * n), (600, 100 + 54 * n), 40, taper=1.2) for n in range(-2, 2)]
    (box,) = fitted_boxes([*tapering, Row((0, 187), (100, 196), 37)])
    assert [row.taper for row in box] == pytest.approx([1.2] * 5, abs=0.03)
    assert box[-1].end == pytest.approx((600, 208), abs=6)


def test_parallel_rows_have_no_perspective():
    (box,) = fitted_boxes([Row((0, 50 * n), (600, 30 + 50 * n), 40) for n in range(3)])
    assert [row.taper for row in box] == pytest.approx([1] * 3)


def test_a_box_seen_from_one_end_is_measured_as_from_above(fast, photo, tmp_path):
    pixels = read_image(photo[0])
    corners = np.float32([(0, 0), (1, 0), (1, 1), (0, 1)])
    seen = np.float32([(0, 0), (1, 0.1), (1, 0.9), (0, 1)])
    warp = cv2.getPerspectiveTransform(*(each * np.float32(pixels.shape[1::-1]) for each in (corners, seen)))
    Image.fromarray(cv2.warpPerspective(pixels, warp, pixels.shape[1::-1])).save(tmp_path / "aslant.png")
    rows = read_photo(tmp_path / "aslant.png", fast)[0].tray.rows
    astray = [
        min(abs(joint.at - end) for span in true.spans for end in (span.start, span.end))
        for row, true in zip(rows, photo[1].rows, strict=True)
        for joint in row.breaks
    ]
    assert np.median(astray) < 0.015  # measured in the photo, the middle of a row would be 0.05 out


@pytest.mark.parametrize("taper", [1, 1.3])
def test_a_strip_maps_back_to_its_photo(taper):
    frame = StripFrame.around(row := Row((100, 50), (400, 450), 40, taper=taper), 80, 96, margin_px=20)
    assert frame.to_photo((frame.x_of(0.3), 48)) == pytest.approx(row.point_at(0.3))
    assert row.distance_px(frame.to_photo((frame.x_of(0.3), 88))) == pytest.approx(row.diameter_at(0.3) / 2)
    assert row.position_of(row.point_at(0.3)) == pytest.approx(
        1 - reversed_row(row).position_of(row.point_at(0.3))
    )
    ends = [(frame.x_of(0), 48), (frame.x_of(1), 48)]
    assert frame.to_photo(ends) == pytest.approx(np.array([[100, 50], [400, 450]]))
    assert frame.to_strip(frame.to_photo(ends)) == pytest.approx(np.array(ends))
