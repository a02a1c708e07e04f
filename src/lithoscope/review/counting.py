"""A count under review: its slides as the page shows them, and the points that the user names."""

import base64
from dataclasses import replace
from pathlib import Path
from threading import Lock
from typing import Annotated, Any, Literal

import msgspec
from fastapi import APIRouter
from fastapi.responses import Response

from lithoscope.jobs.count import JOB, Photos, load_job
from lithoscope.reports.counts import COVERAGE, colours_of, odds, pore_picture, triangle
from lithoscope.review.pictures import scaled_jpeg, still_holds
from lithoscope.review.routes import Body, as_jpeg, as_json
from lithoscope.review.saving import Edit, NotInJob, file_stamp, file_stamps, sole_editor, stamp_of
from lithoscope.thinsection.counting.counts import LEAST_GRAINS, Project, points_of, with_scales
from lithoscope.thinsection.counting.fields import Field, Slide, View, microns
from lithoscope.thinsection.counting.lattice import MOST
from lithoscope.thinsection.counting.names import GROUPS
from lithoscope.thinsection.counting.tally import FOLDER, Tallies

LONGEST_SIDE_PX = 4096

Length = Annotated[float, msgspec.Meta(gt=0, lt=1e6)]
Number = Annotated[int, msgspec.Meta(ge=0)]


class SetPoint(msgspec.Struct, tag=True):
    """`number` is its place in the order of asking. An empty label unnames it."""

    number: Number
    label: str
    grain_px: Length | None = None


class SetConstituent(msgspec.Struct, tag=True):
    name: str
    group: str


class SetScale(msgspec.Struct, tag=True):
    """A scale bar is `bar_px` long, and is marked `length`. With none, the clicked scale is dropped."""

    field: Number
    bar_px: Length
    length: str


Action = SetPoint | SetConstituent | SetScale


class CountReview:
    """Estimates take turns apart from edits, so that saving a point never waits for one."""

    def __init__(self, out: Path) -> None:
        self.out, self.photos = out, Photos(out)
        self._editing, self._estimating = Lock(), Lock()
        self._job_stamp: object = None
        self._tally_stamps: object = None
        self._refresh()

    def _refresh(self) -> None:
        if (stamps := file_stamps(self.out / FOLDER)) != self._tally_stamps:
            self._tallies, self._tally_stamps = Tallies.load(self.out), stamps
        if (stamp := file_stamp(self.out / JOB)) != self._job_stamp:
            self._job, self._job_stamp = load_job(self.out), stamp
            self._slides = {stamp_of(slide.name): slide for slide in self._job.slides}
            self._project = Project(self._job.slides, self.photos, self._tallies)

    def overview(self) -> dict[str, Any]:
        with self._editing:
            self._refresh()
            slides = [
                {"id": slide_id, "name": slide.name, "fields": slide.fields, "named": self._named(slide)}
                for slide_id, slide in self._slides.items()
            ]
            return {"slides": slides, "problems": self._job.problems}

    def view(self, slide_id: str) -> dict[str, Any]:
        with self._editing:
            slide = self._slide(slide_id)
            colours = colours_of(self._tallies.constituents)
            return {
                "name": slide.name,
                "stamp": self._stamp(slide),
                "fields": with_scales(slide, self._tallies).fields,
                "points": points_of(slide, self._tallies, MOST),
                "constituents": [
                    {"name": each.name, "group": each.group, "colour": colours[each.name]}
                    for each in self._tallies.constituents
                ],
                "groups": GROUPS,
            }

    def edit(self, slide_id: str, edit: Edit[Action]) -> dict[str, Any]:
        with self._editing, sole_editor(self.out):
            slide = self._slide(slide_id)
            edit.check_stamp(self._stamp(slide), "slide")
            self._tally_stamps = None  # if the edit fails, the disk is read again
            self._apply(slide, edit.action, edit.reviewer)
            self._tally_stamps = file_stamps(self.out / FOLDER)
        return self.view(slide_id)

    def estimate(self, slide_id: str) -> dict[str, Any]:
        with self._estimating:
            with self._editing:
                slide, project = self._slide(slide_id), self._project
                project.tallies = replace(self._tallies, photos=dict(self._tallies.photos))
            count = project.count(slide, MOST)
        naming, drawn = count.naming, base64.b64encode(triangle([count]).encode()).decode()
        return {
            "named": count.named,
            "modes": count.modes,
            "porosity": count.porosity,
            "naming": naming and replace(naming, doubt=()),
            "odds": naming and [odds(naming.garzanti), odds(naming.folk)],
            "settled": bool(naming and naming.settled),
            "why_unnamed": count.why_unnamed,
            "triangle": f"data:image/svg+xml;base64,{drawn}",
            "grain_size": count.grain_size,
            "least_grains": LEAST_GRAINS,
            "notes": count.notes,
            "coverage": COVERAGE,
            "suggested": [each.suggested for each in count.points],
        }

    def photo(self, digest: str) -> tuple[Field, View]:
        for field in (field for slide in self._job.slides for field in slide.fields):
            for view in field.views:
                if view.digest == digest:
                    return field, view
        raise NotInJob("This count has no such image.")

    def _apply(self, slide: Slide, action: Action, who: str) -> None:
        match action:
            case SetPoint(number, label, grain_px):
                points = points_of(slide, self._tallies, MOST)
                if number >= len(points) or label not in ("", *self._tallies.names):
                    raise ValueError("This slide has no such point or constituent")
                point = replace(points[number].point, label=label, grain_px=grain_px, who=who)
                self._tallies.set_points(slide.fields[points[number].field], [point])
            case SetConstituent(name, group):
                self._tallies.constituent(name, group)
            case SetScale(number, bar_px, length):
                if number >= len(slide.fields):
                    raise ValueError("This slide has no such field")
                if not (bar_um := microns(length)) and length.strip():
                    raise ValueError("Type the bar's length with its unit, like 200 um or 0.5 mm")
                self._tallies.set_scale(slide.fields[number], bar_um and bar_um / bar_px)

    def _slide(self, slide_id: str) -> Slide:
        self._refresh()
        if slide_id not in self._slides:
            raise NotInJob("This count has no such slide.")
        return self._slides[slide_id]

    def _named(self, slide: Slide) -> int:
        held = (self._tallies.points_in(field).values() for field in slide.fields)
        return sum(bool(point.label) for points in held for point in points)

    def _stamp(self, slide: Slide) -> str:
        views = [view for field in slide.fields for view in field.aligned]
        return stamp_of(views, [self._tallies.photos.get(view.digest) for view in views])


def count_routes(review: CountReview) -> APIRouter:
    router = APIRouter()
    router.get("/api/counts")(lambda: as_json(review.overview()))
    router.get("/api/counts/{slide_id}")(lambda slide_id: as_json(review.view(slide_id)))
    router.get("/api/counts/{slide_id}/estimate")(lambda slide_id: as_json(review.estimate(slide_id)))

    @router.post("/api/counts/{slide_id}")
    def edit(slide_id: str, body: Body) -> Response:
        return as_json(review.edit(slide_id, msgspec.json.decode(body, type=Edit[Action])))

    @router.get("/images/{digest}/{kind}")
    def picture(digest: str, kind: Literal["thumbnail", "full", "pores"]) -> Response:
        """The stored copy stands in for a photo that has moved, so the count can go on."""
        field, view = review.photo(digest)
        if kind == "pores" and field.resin is not None:
            return as_jpeg(pore_picture(review.photos(field.first)))
        if kind == "full" and still_holds(Path(view.path), digest):
            return as_jpeg(scaled_jpeg(Path(view.path), LONGEST_SIDE_PX))
        return as_jpeg(review.photos(view).picture)

    return router
