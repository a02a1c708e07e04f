"""Finding a job's inputs, and writing its results without harming anything."""

from lithoscope.files.disk import PathLike, locked, replacing, write_atomically
from lithoscope.files.inputs import (
    InputFile,
    Inputs,
    as_text,
    find_inputs,
    find_paths,
    named,
    natural_order,
    path_key,
    short_names,
)
from lithoscope.files.ledger import EDITING, STATE_FOLDER
from lithoscope.files.output import OutputFolder, settle
from lithoscope.files.owner import Job, check_owner, owner_of
from lithoscope.files.pages import file_of, sha256_of, split_page, with_page

__all__ = [
    "EDITING",
    "STATE_FOLDER",
    "InputFile",
    "Inputs",
    "Job",
    "OutputFolder",
    "PathLike",
    "as_text",
    "check_owner",
    "file_of",
    "find_inputs",
    "find_paths",
    "locked",
    "named",
    "natural_order",
    "owner_of",
    "path_key",
    "replacing",
    "settle",
    "sha256_of",
    "short_names",
    "split_page",
    "with_page",
    "write_atomically",
]
