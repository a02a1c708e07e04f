"""Single files: their checksums, writing one whole or not at all, and locks."""

import errno
import hashlib
import os
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, SoftFileLock

from lithoscope.errors import LithoscopeError

PathLike = str | os.PathLike[str]

NO_LOCKS = {errno.ENOLCK, errno.ENOSYS, errno.ENOTSUP, errno.EOPNOTSUPP}


def file_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        advice = " If it is open in another program, close it." * isinstance(error, PermissionError)
        raise LithoscopeError(f"Cannot write {path}: {error.strerror or error}.{advice}") from error


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a draft to write; it becomes `path`, whole or not at all, when the block ends."""
    draft = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        with writing(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            yield draft
            flush_to_disk(draft)
            draft.replace(path)
    finally:
        with suppress(OSError):
            draft.unlink()


def write_atomically(path: Path, content: bytes | str) -> None:
    with replacing(path) as draft:
        draft.write_bytes(as_bytes(content))


def flush_to_disk(path: Path) -> None:
    with path.open("rb+") as file:
        os.fsync(file.fileno())


def as_bytes(content: bytes | str) -> bytes:
    return content.encode() if isinstance(content, str) else content


@contextmanager
def locked(path: Path, wait_s: float = -1) -> Iterator[None]:
    """Hold a lock against other processes, or raise `TimeoutError`. A killed process holds none.

    Some network shares have no locks. There, a file that names the process stands in for one.
    """
    with ExitStack() as held:
        try:
            held.enter_context(FileLock(path, timeout=wait_s))
        except OSError as error:
            if error.errno not in NO_LOCKS:
                raise
            held.enter_context(SoftFileLock(f"{path}.pid", timeout=wait_s))
        yield
