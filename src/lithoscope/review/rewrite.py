"""`python -m lithoscope.review.rewrite OUT` writes a job's results again, with its corrections."""

import logging
import os
import sys
from pathlib import Path

from lithoscope.errors import LithoscopeError
from lithoscope.files import OutputFolder, owner_of, write_atomically
from lithoscope.jobs.log.results import rewrite_results
from lithoscope.review.results import WRITTEN, corrections_stamp
from lithoscope.review.slides import is_classification
from lithoscope.thinsection.store import load_classification

NICENESS = 10


def rewrite(out: Path) -> None:
    stamp = corrections_stamp(out)  # first, so that an edit made meanwhile is not taken as written
    if owner_of(out) == "count":
        from lithoscope.jobs.count import rewrite_counts

        rewrite_counts(out)
    elif is_classification(out):
        from lithoscope.jobs.classify import write_results

        with OutputFolder(out, "classify") as folder:
            write_results(folder, load_classification(out))
    else:
        rewrite_results(out)
    write_atomically(out / WRITTEN, stamp)


if __name__ == "__main__":
    logging.basicConfig(stream=sys.stdout, format="%(message)s")  # the server passes these notes on
    if hasattr(os, "nice"):
        os.nice(NICENESS)
    try:
        rewrite(Path(sys.argv[1]))
    except LithoscopeError as error:
        sys.exit(str(error))
