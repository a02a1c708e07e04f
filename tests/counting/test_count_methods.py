"""The points, the estimate, the names, the resin and the scale, each by itself."""

import itertools
from pathlib import Path

import numpy as np
import pytest
import tifffile
from counting.sandstones import sandstone, save
from PIL import Image

from lithoscope.images import read_image
from lithoscope.thinsection.counting.counts import grain_size
from lithoscope.thinsection.counting.fields import scale_in_file
from lithoscope.thinsection.counting.lattice import fibonacci_lattice, spread_points
from lithoscope.thinsection.counting.mapping import GRAIN, Estimator, Shares
from lithoscope.thinsection.counting.names import USUAL, Constituent, garzanti_name, name_rock
from lithoscope.thinsection.counting.resin import resin_mask
from lithoscope.thinsection.slides import group_slides

PLANE, CROSSED, MASK = sandstone(1)


@pytest.mark.parametrize("size", [(1600, 1200), (500, 900), (4000, 800)])
def test_points_keep_apart_wherever_the_count_stops(size):
    points = np.array(spread_points(size, 7))
    assert (points >= 0).all() and (points < size).all()
    for count in (30, 100, 300):
        apart = np.linalg.norm(points[:count, None] - points[:count], axis=-1)[np.triu_indices(count, 1)]
        assert apart.min() > 0.45 * np.sqrt(np.prod(size) / count)


def test_edges_are_counted_as_often_as_the_middle():
    points = np.concatenate([spread_points((100, 100), seed)[:7] for seed in range(300)])
    assert ((points < 5) | (points >= 95)).any(1).mean() == pytest.approx(0.19, abs=0.02)


def errors_with_features_of(pixels, draws=80):
    """The errors of counts of 50 points of MASK, with a model that sees `pixels`, and whether limits held."""

    def features(at):
        colour = pixels[at[:, 1], at[:, 0]].astype(np.float32) / 60
        none = np.zeros((len(at), 1), np.float32)
        return dict.fromkeys([*GRAIN, "field"], none) | {
            "colour": colour,
            "place": at.astype(np.float32) / 280,
        }

    sample = (fibonacci_lattice(900) * (320, 240)).astype(int)
    estimator = Estimator(features(sample), np.zeros(len(sample), int))
    truth, errors, held = np.bincount(MASK.ravel()) / MASK.size, [], []
    for seed in range(draws):
        at = np.array(spread_points((320, 240), seed)[:50])
        shares, *_ = estimator(features(at), np.zeros(50, int), np.eye(4)[MASK[at[:, 1], at[:, 0]]])
        errors.append(shares.mean - truth)
        held += [shares.limits([at])[1] <= true <= shares.limits([at])[2] for at, true in enumerate(truth)]
    return np.array(errors), np.mean(held)


def test_a_wrong_model_costs_precision_but_brings_no_bias():
    (right, right_held), (wrong, wrong_held) = map(errors_with_features_of, (PLANE, sandstone(2)[0]))
    assert right.std() < wrong.std() / 2
    assert (np.abs(wrong.mean(0)) < 3 * wrong.std(0) / np.sqrt(len(wrong))).all()
    assert min(right_held, wrong_held) > 0.92


def test_garzanti_has_fifteen_names():
    triples = ((q, f, 100 - q - f) for q, f in itertools.product(range(101), repeat=2) if q + f <= 100)
    assert len({garzanti_name(*triple) for triple in triples}) == 15
    assert garzanti_name(80, 10, 10) == "quartzose"
    assert garzanti_name(20, 30, 50) == "quartzo-feldspatho-lithic"


def named(*percents, more=(), points=100):
    shares = Shares(np.array(percents) / 100, np.eye(len(percents)) * 0.015**2, points)
    return name_rock(shares, (*USUAL, *more), points)


def test_a_rock_on_a_boundary_is_not_settled():
    near, far = named(60, 12, 8.2, 19.8, 0), named(50, 30, 0, 20, 0)
    assert (near.garzanti.name, near.garzanti.runner_up) == (
        "litho-feldspatho-quartzose",
        "feldspatho-quartzose",
    )
    assert near.garzanti.chance == pytest.approx(0.55, abs=0.06) and not near.settled
    assert far.settled and far.folk.name == "arkose" and far.qfl == pytest.approx((62.5, 37.5, 0))


def test_there_is_no_name_for_few_points_or_few_grains():
    assert "at least 20" in named(50, 30, 0, 20, 0, points=19)
    assert "not over half" in named(20, 10, 5, 20, 45)


def test_constituents_that_were_never_met_do_not_sway_the_chance():
    unused = [Constituent(f"fragment {number}", "L") for number in range(20)]
    shares = Shares(np.pad([0.5, 0.3, 0, 0.2], (0, 21)), np.diag(np.pad([2e-4, 2e-4], (0, 23))), 100)
    assert name_rock(shares, (*USUAL, *unused), 100).settled


def test_granite_is_lithic_to_garzanti_and_feldspar_to_folk():
    naming = named(60, 0, 0, 10, 0, 30, more=[Constituent("gneiss", "granite")])
    assert (naming.garzanti.name, naming.folk.name) == ("litho-quartzose", "arkose")


def test_a_constituent_in_no_group_withholds_only_a_name_that_it_could_change():
    loose = [Constituent("chert", "")]
    assert "group of chert" in named(50, 20, 0, 10, 0, 20, more=loose)
    assert named(50, 30, 0, 19, 0, 1, more=loose).garzanti.name == "feldspatho-quartzose"


def test_grain_sizes_of_a_log_normal_sand():
    size = grain_size(250 * 2 ** np.random.default_rng(0).normal(0, 0.6, 20_000))
    assert (size.d10_um, size.d50_um, size.d90_um) == pytest.approx((146.7, 250, 426), rel=0.02)
    assert (size.sorting_phi, size.sorting) == (pytest.approx(0.6, abs=0.01), "moderately well sorted")
    assert grain_size([250] * 9) is None


@pytest.mark.parametrize("resin", [(50, 135, 215), (45, 170, 120)])
@pytest.mark.parametrize("cast", [(1, 1, 1), (1, 0.8, 0.45), (0.55, 0.75, 1), (0.4, 0.4, 0.4)])
def test_resin_is_found_under_any_cast(resin, cast):
    pixels = np.where((MASK == 3)[..., None], resin, PLANE) * np.array(cast)
    pores = resin_mask(pixels.astype(np.uint8))
    assert (
        pores.mean() == pytest.approx((MASK == 3).mean(), abs=0.02) and (pores == (MASK == 3)).mean() > 0.97
    )


def test_a_blue_cast_and_interference_colours_are_no_resin():
    clear = np.where((MASK == 3)[..., None], 245, PLANE)
    colours = np.array([(235, 235, 225), (40, 90, 220), (200, 60, 200), (60, 200, 150)], np.uint8)
    for pixels in (
        clear,
        clear * (0.5, 0.75, 1),
        CROSSED,
        colours[CROSSED[..., 0] // 64],
        np.zeros_like(PLANE),
    ):
        assert resin_mask(pixels.astype(np.uint8)) is None


def test_resin_in_real_photos(data):
    assert 0.1 < resin_mask(read_image(data / "counts/boyne/Norway/white_1.jpg")).mean() < 0.25
    for name in ("counts/boyne/Norway/polar_1.jpg", "thin-sections/nanjing/Anhydrite rock/25_1_4.jpg"):
        assert resin_mask(read_image(data / name)) is None


def test_the_scale_in_a_file(tmp_path):
    tifffile.imwrite(
        tmp_path / "a.ome.tif", PLANE, metadata={"PhysicalSizeX": 650, "PhysicalSizeXUnit": "nm"}
    )
    tifffile.imwrite(
        tmp_path / "b.tif", PLANE, imagej=True, resolution=(0.5, 0.5), metadata={"unit": "micron"}
    )
    Image.fromarray(PLANE).save(tmp_path / "c.jpg", dpi=(6350, 6350))
    Image.fromarray(PLANE).save(tmp_path / "printed.tif", dpi=(300, 300))
    sizes = [scale_in_file(tmp_path / name).um_per_px for name in ("a.ome.tif", "b.tif", "c.jpg")]
    assert sizes == pytest.approx([0.65, 2, 4])
    assert scale_in_file(tmp_path / "printed.tif") is scale_in_file(save(tmp_path / "d.png", PLANE)) is None


def test_words_for_the_light_pair_photos_but_white_rocks_stay_apart():
    names = ["2a_paralelos", "2a_cruzados", "white_1", "polar_1", "white sand 3", "sand 3"]
    slides = group_slides([Path("/rocks", f"{name}.jpg") for name in names])
    assert slides == ["2a", "2a", "1", "1", "white sand 3", "sand 3"]
