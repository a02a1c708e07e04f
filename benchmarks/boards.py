"""Depths, holes and scale read from boards and rulers, with each photo under a camera's name.

    python benchmarks/boards.py WORK FOLDER... [--model fast] [--together]

Each FOLDER holds one hole's photos, whose names give the answers. WORK keeps the copies and their logs.
With --together, all the holes lie in one camera's folder.

Of the seven holes of `wood3` and `wood3-small`, the rules were developed on four (48 photos), and the other
three (103 photos) are scored. Five photos' names are wrong or garbled, and there the board is the answer.
"""

import argparse
import shutil
from pathlib import Path
from statistics import median

from lithoscope import log_core
from lithoscope.drillcore.placing.places import find_places
from lithoscope.drillcore.records.holes import hole_key
from lithoscope.images import find_images


def score(folders: list[Path], work: Path, model: str | None) -> tuple[int, int, int]:
    """The numbers of photos: in all, with their names' depths, and with others."""
    named = []
    for folder in folders:
        files = find_images(folder)
        named += sorted(zip(files, find_places(files)[0], strict=True), key=lambda each: each[1].box or 0)
    (camera := work / "DCIM").mkdir(parents=True, exist_ok=True)
    answers = {f"IMG_{number:04}.JPG": each for number, each in enumerate(named, 700)}
    for name, (file, _) in answers.items():
        if not (camera / name).exists():
            shutil.copy(file.path, camera / name)
    photos = log_core(camera, work / "out", model=model).photos
    right = other = holes = boxes = 0
    for photo in photos:
        file, place = answers[photo.name]
        same = (photo.from_m, photo.to_m) == (place.from_m, place.to_m)
        right, other = right + same, other + (photo.has_depths and not same)
        holes, boxes = (
            holes + (hole_key(photo.hole) == hole_key(place.hole)),
            boxes + (photo.place.box == place.box),
        )
        if not same:
            print(f"  {file.name}: {photo.from_m}-{photo.to_m}")
    length_m = median(
        row.length_px * scale for p in photos for row, scale in zip(p.tray.rows, p.mm_per_px, strict=True)
    )
    print(
        f"{work.name}: {len(photos)} photos; the name's depths {right}, others {other}; "
        f"hole {holes}, box {boxes}; row {length_m / 1000:.3f} m"
    )
    return len(photos), right, other


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--model")
    parser.add_argument("--together", action="store_true")
    given = parser.parse_args()
    jobs = {"together": given.folders} if given.together else {path.name: [path] for path in given.folders}
    counts = [score(folders, given.work / name, given.model) for name, folders in jobs.items()]
    print("In all: {} photos; the name's depths {}, others {}".format(*map(sum, zip(*counts, strict=True))))
