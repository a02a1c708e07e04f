"""What a new log tells its user about the last one in its folder."""

import os
from collections.abc import Mapping, Sequence

from lithoscope.drillcore.corrections.scale import latest_scale
from lithoscope.drillcore.records.correction import Correction
from lithoscope.drillcore.records.options import LogOptions
from lithoscope.errors import listed
from lithoscope.files import InputFile
from lithoscope.jobs.log_store import LogJob
from lithoscope.reports.page import counted

MOST_NAMED = 3


def on_left_out(last: LogJob | None, job: LogJob, files: Sequence[InputFile]) -> list[str]:
    """A photo that was renamed, or saved again under its name, is still there."""
    kept = {file.digest for file in job.files} | {os.fsencode(file.path) for file in files}
    names = [
        file.name for file in (last.files if last else ()) if kept.isdisjoint((file.digest, file.path_bytes))
    ]
    shown = listed(names, MOST_NAMED)
    note = f"This log leaves out {counted(len(names), 'photo')} that the last one in its folder had: {shown}."
    return [note] if names else []


def on_deleted_exports(last: LogJob | None, job: LogJob) -> list[str]:
    if not (dropped := [export for export in (last.exports if last else ()) if export not in job.exports]):
        return []
    again = ",".join((*job.exports, *dropped))
    return [
        f"The last log's exports are no longer kept: {listed(dropped)}. To have them, give --export {again}."
    ]


def on_reviewed_scale(options: LogOptions, corrections: Mapping[str, Correction]) -> list[str]:
    if not (scale := latest_scale(corrections)):
        return []
    fate = "is not used, since this command gives a scale of its own" if options.overrules else "is used"
    return [f"The scale that was set in review, rows of {options.show(scale.row_length_m)}, {fate}."]
