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
    repository: str
    sha256: str

    def fetch(self) -> Path:
        """The checked safetensors file."""
        if folder := os.environ.get(FOLDER_VARIABLE):
            path = Path(folder, self.repository, FILE)
            if not path.is_file():
                raise UsageError(f"{FOLDER_VARIABLE} is set, but {path} does not exist.")
        else:
            path = self._download()
        if sha256_of(path) != self.sha256:
            raise UsageError(f"{path} is not the expected {self.repository}. Delete it and fetch it again.")
        return path

    def _download(self) -> Path:
        from huggingface_hub import hf_hub_download

        try:
            return Path(hf_hub_download(self.repository, FILE))
        except Exception as error:  # the hub's client raises its HTTP library's errors too
            raise UsageError(
                f"This model needs {self.repository} from huggingface.co, which could not be reached. "
                f"Connect once, or put its {FILE} in FOLDER/{self.repository} and set {FOLDER_VARIABLE} "
                "to FOLDER. For drill core, --model fast needs no download."
            ) from error
