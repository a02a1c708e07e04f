"""Other people's weights: fetched from the Hugging Face hub on first use, or read from a folder."""

import os
from dataclasses import dataclass
from pathlib import Path

from lithoscope.errors import UsageError
from lithoscope.files import sha256_of

FOLDER_VARIABLE = "LITHOSCOPE_WEIGHTS"
FILE = "model.safetensors"


@dataclass(frozen=True)
class Pretrained:
    """`revision` is a commit on the hub, so later ones change nothing. `instead` says how to do without."""

    repository: str
    sha256: str | None = None
    revision: str = "main"
    instead: str = ""

    def fetch(self) -> Path:
        """The checked safetensors file."""
        if folder := os.environ.get(FOLDER_VARIABLE):
            path = Path(folder, self.repository, FILE)
            if not path.is_file():
                raise UsageError(
                    f"{FOLDER_VARIABLE} is set, but {path} does not exist. {self.instead}".strip()
                )
        else:
            path = self._download()
        if self.sha256 and sha256_of(path) != self.sha256:
            raise UsageError(
                f"{path} is not the expected {self.repository}. Delete it, and fetch {self.revision}."
            )
        return path

    def _download(self) -> Path:
        from huggingface_hub import hf_hub_download

        try:
            return Path(hf_hub_download(self.repository, FILE, revision=self.revision))
        except Exception as error:  # the hub's client raises its HTTP library's errors too
            raise UsageError(
                f"This model needs {self.repository}, which could not be fetched from huggingface.co "
                f"({_cause_of(error)}). You can put its {FILE} in FOLDER/{self.repository} and set "
                f"{FOLDER_VARIABLE} to FOLDER. {self.instead}".strip()
            ) from error


def _cause_of(error: BaseException) -> str:
    """The client wraps a refused proxy, a bad certificate and a full disk alike in words of its own."""
    while error.__cause__:
        error = error.__cause__
    return str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
