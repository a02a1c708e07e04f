"""Finding a job's inputs, and writing its results without harming anything."""

from lithoscope.files.disk import PathLike, locked, replacing, sha256_of, write_atomically
from lithoscope.files.inputs import InputFile, Inputs, as_text, find_inputs, natural_order, short_names
from lithoscope.files.ledger import STATE_FOLDER
from lithoscope.files.output import OutputFolder, settle
from lithoscope.files.owner import Job, owner_of

__all__ = [
    "STATE_FOLDER",
    "InputFile",
    "Inputs",
    "Job",
    "OutputFolder",
    "PathLike",
    "as_text",
    "find_inputs",
    "locked",
    "natural_order",
    "owner_of",
    "replacing",
    "settle",
    "sha256_of",
    "short_names",
    "write_atomically",
]
