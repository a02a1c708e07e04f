"""Labelled images of thin sections, from class folders or from a table."""

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, zip_longest
from pathlib import Path
from typing import cast, get_args

from lithoscope.errors import Problem, UsageError
from lithoscope.files import PathLike, as_text, path_key, short_names
from lithoscope.images import find_images
from lithoscope.tables import Record, TableSummary, read_table
from lithoscope.thinsection.answers import UNKNOWN
from lithoscope.thinsection.slides import Grouping, group_slides, how_grouped

COLUMNS = {
    "file": ["image", "file name", "path", "photo", "image file", "image name"],
    "label": ["class", "rock", "rock type", "rock name", "lithology", "facies", "microfacies"],
    "slide": ["slide id", "thin section", "section", "sample", "sample id"],
    "fold": [],
}
TABLE_NAMES = ("labels.csv", "labels.xlsx")


@dataclass(frozen=True)
class LabelledImage:
    path: Path
    file: str
    label: str
    slide: str
    fold: str = ""


@dataclass(frozen=True)
class LabelledSet:
    """`grouping` says where the slides came from."""

    images: tuple[LabelledImage, ...]
    grouping: str
    problems: tuple[Problem, ...] = ()
    tables: tuple[TableSummary, ...] = ()


def read_labelled(data: PathLike, grouping: Grouping | None = None) -> LabelledSet:
    """DATA is a table, a folder that holds one, a folder of such folders, or a folder of class folders."""
    data = Path(os.path.abspath(data))  # noqa: PTH100 (as find_images names its paths)
    if not data.exists():
        raise UsageError(f"{data} does not exist.")
    tables = [data] if data.is_file() else _tables_in([data]) or _tables_in(sorted(data.glob("[!.]*/")))
    sets = [_from_table(table, grouping, len(tables) > 1) for table in tables]
    sets = sets or [_from_folders(data, grouping)]
    images = tuple(image for part in sets for image in part.images)
    _check_spellings({image.label for image in images})
    return LabelledSet(
        images,
        "; ".join(dict.fromkeys(part.grouping for part in sets)),
        tuple(problem for part in sets for problem in part.problems),
        tuple(table for part in sets for table in part.tables),
    )


def _tables_in(folders: Iterable[Path]) -> list[Path]:
    found = ([folder / name for name in TABLE_NAMES if (folder / name).is_file()] for folder in folders)
    return [tables[0] for tables in found if tables]


def _from_folders(top: Path, grouping: Grouping | None) -> LabelledSet:
    images, problems = [], []
    for path in (found.path for found in find_images(top)):
        folder, *rest = (as_text(part) for part in path.relative_to(top).parts)
        if not rest:
            problems.append(Problem(folder, "The image is in no class's folder."))
        elif folder.casefold() != UNKNOWN:
            images.append(LabelledImage(path, "/".join([folder, *rest]), folder, ""))
    if not images:
        raise UsageError(f"{top} needs a folder of images for each class, or a table named labels.csv.")
    if grouping is None:
        folders = group_slides([image.path for image in images], "folder")
        nested = len(set(folders)) > len({image.label for image in images})
        grouping = "folder" if nested and all(image.file.count("/") > 1 for image in images) else "name"
    return LabelledSet(*_grouped(images, grouping), tuple(problems))


def _from_table(path: Path, grouping: Grouping | None, one_of_several: bool) -> LabelledSet:
    table = read_table(path, COLUMNS, required=["file", "label"])
    lines: dict[Path, tuple[Record, LabelledImage]] = {}
    for record, image in table.each(partial(_labelled_image, path), table):
        if image.label.casefold() in ("", UNKNOWN):
            table.skip(record, "no label")
        elif (first := lines.setdefault(image.path, (record, image)))[1].label != image.label:
            raise record.error(
                f'{image.file} is "{image.label}" here and "{first[1].label}" on line {first[0].line}.'
            )
    summary = table.summary()
    images = [image for _, image in lines.values()]
    if not images:
        raise UsageError(f"{path} labels no image.")
    names = short_names([image.path for image in images])
    images = [replace(image, file=name) for image, name in zip(images, names, strict=True)]
    if grouping or not any(image.slide for image in images):
        grouped, how = _grouped(images, grouping or "name")
    else:
        _check_slides(lines.values())
        prefix = f"{as_text(path.parent.name)}/" if one_of_several else ""
        grouped, how = (
            tuple(replace(i, slide=prefix + i.slide) for i in images),
            "by the table's slide column",
        )
    return LabelledSet(grouped, how, summary.problems, (summary,))


def _labelled_image(table: Path, record: Record) -> LabelledImage:
    file, label, slide, fold = (table_text(record, column) for column in COLUMNS)
    if not file:
        raise record.error("file is empty.")
    return LabelledImage(locate(table, file, label), file, label, slide, fold)


def slide_names(
    paths: list[Path], how: Grouping | PathLike
) -> tuple[list[str], str, tuple[TableSummary, ...]]:
    """Each image's slide, how that was told, and the table that told it, if one did."""
    if how in get_args(Grouping):
        return group_slides(paths, cast(Grouping, how)), how_grouped(paths, cast(Grouping, how)), ()
    if Path(how).is_file():
        names, table = slides_from_table(Path(how), paths)
        return names, "by a table", (table,)
    raise UsageError(f"--slides takes {', '.join(get_args(Grouping))} or a table, and {how} is none of them.")


def slides_from_table(path: Path, images: Sequence[Path]) -> tuple[list[str], TableSummary]:
    """Each image's slide, or "" if it has no line. A line names a file by any end of its path."""
    table = read_table(path, {name: COLUMNS[name] for name in ("file", "slide")}, required=["file", "slide"])
    keys = [path_key(as_text(str(image))) for image in images]
    ends = {key[at:] for key in keys for at in range(len(key))}
    slides: dict[tuple[str, ...], str] = {}
    for record, (file, slide) in table.each(_file_and_slide, table):
        if path_key(file) not in ends:
            table.skip(record, "no such image")
        elif slides.setdefault(path_key(file), slide) != slide:
            raise record.error(f"{file} is given a second slide.")
    found = (next((slides[key[at:]] for at in range(len(key)) if key[at:] in slides), "") for key in keys)
    return list(found), table.summary()


def _file_and_slide(record: Record) -> tuple[str, str]:
    return table_text(record, "file"), table_text(record, "slide")


def table_text(record: Record, column: str) -> str:
    return " ".join(record.text(column).split()) if column != "file" else record.text(column)


def locate(table: Path, file: str, label: str = "") -> Path:
    """A file is named from the table's folder, or from its class's folder there."""
    places = [folder / file.replace("\\", "/") for folder in (table.parent, table.parent / label)]
    return next((place for place in places if place.is_file()), places[0])


def _grouped(images: Sequence[LabelledImage], grouping: Grouping) -> tuple[tuple[LabelledImage, ...], str]:
    """Classes may each number their slides from 1, so a name that two classes share is two slides."""
    paths = [image.path for image in images]
    slides = group_slides(paths, grouping)
    labels = defaultdict(set)
    for image, slide in zip(images, slides, strict=True):
        labels[slide].add(image.label)
    return tuple(
        replace(image, slide=slide if len(labels[slide]) == 1 else f"{image.label}/{slide}")
        for image, slide in zip(images, slides, strict=True)
    ), how_grouped(paths, grouping)


def _check_slides(lines: Iterable[tuple[Record, LabelledImage]]) -> None:
    first: dict[str, tuple[Record, LabelledImage]] = {}
    for record, image in lines:
        if not image.slide:
            raise record.error("slide is empty. Give every image a slide, or none.")
        earlier, other = first.setdefault(image.slide, (record, image))
        for column, here, there in (("label", image.label, other.label), ("fold", image.fold, other.fold)):
            if here != there:
                raise record.error(
                    f'slide {image.slide} has the {column} "{here}" here and "{there}" on line '
                    f"{earlier.line}. A slide has one {column}; different slides need different names."
                )


def _check_spellings(labels: set[str]) -> None:
    seen: dict[str, str] = {}
    for label in sorted(labels):
        if (other := seen.setdefault(label.casefold(), label)) != label:
            raise UsageError(
                f'The labels "{other}" and "{label}" differ only in case. Make them one, or distinct.'
            )


def in_turn(images: Sequence[LabelledImage]) -> list[LabelledImage]:
    """Classes take turns, and so do the slides of each: any first part of the list is balanced."""
    classes: dict[str, dict[str, list[LabelledImage]]] = defaultdict(lambda: defaultdict(list))
    for image in sorted(images, key=lambda image: (image.label, image.slide, image.file)):
        classes[image.label][image.slide].append(image)
    return _interleaved(_interleaved(slides.values()) for slides in classes.values())


def _interleaved[Item](groups: Iterable[Sequence[Item]]) -> list[Item]:
    return [item for item in chain.from_iterable(zip_longest(*groups)) if item is not None]
