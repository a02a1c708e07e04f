"""Lithoscope logs drill core and names thin sections from photographs."""

import os
from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# ONNX Runtime reports to Microsoft unless this is set before it is imported. Every process that runs any of
# our code comes here first, a cluster's workers too.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

# Imported on first use, so that the command starts at once.
_HOMES = {
    "LithoscopeError": "errors",
    "calibrate_log": "jobs.calibrate",
    "classify_sections": "jobs.classify",
    "compare_logs": "jobs.compare",
    "count_sections": "jobs.count",
    "log_core": "jobs.log.job",
    "segment_joints": "jobs.segment",
}
__all__ = list(_HOMES)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
