"""Seeded random holes, tidy and not."""

import random
from itertools import pairwise
from types import SimpleNamespace

import pytest
from log.log_kit import job_of, log_of, tray

from lithoscope.drillcore.pipeline import work_out
from lithoscope.drillcore.records.correction import CoreLoss, Correction
from lithoscope.review.standing import Standing


def random_row(rng):
    """A row's text, and its rock in mm."""
    words, left, rock = [], 1000, 0
    while left:
        kind, size = rng.choice("ssssssm?xurrbe" if words else "sssr"), min(left, rng.randint(5, 260))
        size = min(size, 30) if kind in "be" else size
        words.append(f"{kind}{size}")
        left, rock = left - size, rock + size * (kind not in "be")
    return " ".join(words), rock


def boxed(rows, lengths_mm, rng, counts=(1, 5)):
    photos, first = {}, 0
    while first < len(rows):
        last = first + rng.randint(*counts)
        photos[f"BH1 {sum(lengths_mm[:first]) / 1000}-{sum(lengths_mm[:last]) / 1000}.jpg"] = rows[first:last]
        first = last
    return photos


def untidy_job(seed):
    """Loss, overfill, missing boxes and overlaps, with runs that half agree with the blocks."""
    rng = random.Random(seed)
    rows, rocks = zip(*(random_row(rng) for _ in range(40)), strict=True)
    lengths = [round(rock * rng.choice([1, 1, 1, 1.02, 1.4, 0.9, 0.7])) for rock in rocks]
    photos = {name: rows for name, rows in boxed(rows, lengths, rng).items() if rng.random() > 0.1}
    photos[f"BH1 {(top := rng.randint(0, 40))}-{top + rng.choice([2, 9])}m.jpg"] = rows[:2]
    ends, depth_m = [0.0], 0.0
    for text, rock, length in zip(rows, rocks, lengths, strict=True):
        for word in text.split():
            depth_m += int(word[1:]) * (word[0] not in "be") * length / rock / 1000
            if word[0] == "b" and rng.random() > 0.1 and depth_m > ends[-1] + 0.2:
                ends.append(round(depth_m + rng.uniform(-0.05, 0.05), 2))
    runs = [(a, b, rng.choice([0, 0, 0.1, b - a]), rng.choice([None, a])) for a, b in pairwise(ends)]
    options = {"per": rng.choice(["run", "run", "photo", "length"]), "every_m": rng.choice([0.3048, 1, 5])}
    job = job_of(photos, runs=runs * rng.randint(0, 1), loss_at=rng.choice(["top", "base"]), **options)
    losses = (CoreLoss((rng.uniform(0, 1100), 100), rng.choice([None, 0.2])),)
    return *job, {n: Correction(digest=n, photo=n, losses=losses) for n in rng.sample(sorted(photos), 2)}


@pytest.mark.parametrize("seed", range(100))
def test_indices_are_ordered_and_depths_never_overlap(seed):
    photos, drilling, options, corrections = untidy_job(seed)
    log = work_out(photos, corrections, drilling, options)
    placed = [line for line in log.intervals if line.from_m is not None]
    for line in placed:
        assert 0 <= line.rqd_low <= line.rqd <= line.scr <= line.tcr <= 100
        assert line.rqd <= line.rqd_high <= line.tcr
        assert 0 <= line.tcr_low <= line.tcr <= line.tcr_high <= 100
    pieces = [piece for piece in log.pieces if piece.from_m is not None]
    for stretches in (placed, pieces, sorted(log.zones, key=lambda zone: zone.from_m)):
        ends = [round(end, 3) for stretch in stretches for end in (stretch.from_m, stretch.to_m)]
        assert ends == sorted(ends)
    assert all(round(line.from_m, 2) < round(line.to_m, 2) for line in placed)
    rock_m = sum(piece.to_m - piece.from_m for piece in pieces)
    assert sum(i.tcr * (i.to_m - i.from_m) / 100 for i in placed) == pytest.approx(rock_m, abs=0.03)
    sound_m = sum(piece.to_m - piece.from_m for piece in pieces if piece.in_rqd)
    assert sum(i.rqd * (i.to_m - i.from_m) / 100 for i in placed) == pytest.approx(sound_m, abs=0.03)
    lost_m = sum(zone.to_m - zone.from_m for zone in log.zones if zone.code == "NR")
    assert sum(line.loss_m for line in placed) == pytest.approx(lost_m, abs=0.03)
    assert {photo.name for photo in log.photos if not photo.counted} <= {p.file for p in log.problems}


@pytest.mark.parametrize("seed", range(15))
def test_one_photo_s_log_is_its_part_of_the_whole(seed):
    photos, drilling, options, corrections = untidy_job(seed)
    whole = work_out(photos, corrections, drilling, options)
    standing = Standing(SimpleNamespace(drilling=drilling, options=options), photos, corrections)

    def own(log, name):
        lines = [line for line in log.intervals if name in line.photos]
        return lines, [p for p in log.pieces if p.photo == name], [p for p in log.photos if p.name == name]

    for photo in photos:
        assert own(standing.around(photo.name), photo.name) == own(whole, photo.name)


@pytest.mark.parametrize("seed", range(40))
def test_splitting_a_hole_into_other_photos_changes_no_total(seed):
    rng = random.Random(seed)
    rows, rocks = zip(*(random_row(rng) for _ in range(20)), strict=True)
    lengths = [rock + rng.choice([0, 0, 300]) for rock in rocks]

    def totals(per):
        photos = boxed(rows, lengths, rng, [rng.choice([1, 2, 4, 5])] * 2)
        log = log_of({name: tray(*some) for name, some in photos.items()}, per=per)
        assert not log.problems
        indices = ("tcr", "scr", "rqd", "rqd_low", "rqd_high")
        sums = [
            sum(getattr(i, index) * (i.to_m - i.from_m) for i in log.intervals) / 100 for index in indices
        ]
        return [*sums, sum(line.rubble_ends or 0 for line in log.intervals), len(log.fractures)]

    assert totals("photo") == pytest.approx(totals("photo"), abs=1e-4)
    # An interval may be cut to a sliver that is too short to list, or to count the ends in.
    by_photo, by_length = totals("photo"), totals("length")
    assert by_photo[:5] == pytest.approx(by_length[:5], abs=0.011)
    assert by_photo[5:] == pytest.approx(by_length[5:], abs=1)
