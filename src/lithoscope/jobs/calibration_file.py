"""`calibration.json`, which people may read and edit."""

from pathlib import Path
from typing import Literal

import msgspec

from lithoscope.drillcore.records.calibration import Calibration
from lithoscope.errors import UsageError
from lithoscope.files import PathLike

NAME = "calibration.json"


class _File(msgspec.Struct, forbid_unknown_fields=True):
    """`tested` has each index's mean absolute error, before and after, on intervals that were not fitted."""

    version: Literal[1]
    calibration: Calibration
    tested: dict[str, tuple[float, float]] = {}


def calibration_json(calibration: Calibration, tested: dict[str, tuple[float, float]]) -> bytes:
    return msgspec.json.format(msgspec.json.encode(_File(1, calibration, tested)), indent=1) + b"\n"


def read_calibration(path: PathLike) -> Calibration:
    try:
        text = Path(path).read_text("utf-8-sig")
        calibration = msgspec.json.decode(text, type=_File).calibration
        if unknown := msgspec.json.decode(text)["calibration"].keys() - vars(calibration):
            raise ValueError(f"{min(unknown)} is none of {', '.join(vars(calibration))}")
        return calibration
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from error
    except ValueError as error:
        raise UsageError(f"{path} is not a calibration that this Lithoscope can read: {error}.") from error
