"""Take sole use of a result for writing, or say why that cannot be."""

import errno
import os
import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path

from deltalake.exceptions import DeltaError
from filelock import FileLock, Timeout

from clinsts.errors import ClinstsError
from clinsts.pipeline.store.delta import Conflict
from clinsts.pipeline.store.folder import MARKER, Folder
from clinsts.pipeline.store.manifest import is_result, mark_as_result
from clinsts.pipeline.store.writer import Writer

_LOCK, _LINK = "_lock", "_lock.link"
_BUSY = "another run is writing to {}: run this again when it has finished"


@contextmanager
def writing(folder: Folder, run_id: str) -> Iterator[Writer]:
    """A writer for a new or existing result. However the block ends, the last commit stands."""
    try:
        _check_destination(folder)
        with _lock(folder):
            _require_hard_links(folder)
            if not is_result(folder):
                mark_as_result(folder)
            yield from _supervised(Writer(folder, run_id))
    except (OSError, DeltaError) as error:
        raise folder.failure(error) from None


def _supervised(writer: Writer) -> Iterator[Writer]:
    try:
        yield writer
    except Exception as error:
        if isinstance(error, Conflict) or (not writer.folder.is_local and writer.was_overtaken()):
            raise ClinstsError(_BUSY.format(writer.folder.uri)) from None
        raise
    finally:
        with suppress(OSError, DeltaError):
            writer.clear_own_leftovers()


def _check_destination(folder: Folder) -> None:
    if is_result(folder):
        return
    if re.search("%[0-9a-fA-F]{2}", folder.uri):
        raise ClinstsError(f"Delta Lake takes the % in {folder.uri} for an escape: leave it out")
    ours = (_LOCK, _LINK, MARKER, f"{MARKER}.new", "lost+found")
    if folder.is_local and Path(folder.uri).is_file():
        raise ClinstsError(f"{folder.uri} is a file: a result is a folder")
    others = [name for name in folder.entries() if name not in ours and not name.startswith(".")]
    if others and not is_result(folder):
        raise ClinstsError(f"{folder.uri} holds other files: give --out a new or empty folder")


def _lock(folder: Folder) -> AbstractContextManager[object]:
    """An object store has no locks. There the later run's claim stops the earlier run."""
    if not folder.is_local:
        return nullcontext()
    Path(folder.uri).mkdir(parents=True, exist_ok=True)
    try:
        return FileLock(folder.full(_LOCK)).acquire(blocking=False)
    except Timeout:
        raise ClinstsError(_BUSY.format(folder.uri)) from None


def _require_hard_links(folder: Folder) -> None:
    """Delta commits to a file system by linking, which is how it never overwrites a commit."""
    if not folder.is_local:
        return
    link = Path(folder.full(_LINK))
    link.unlink(missing_ok=True)
    try:
        os.link(folder.full(_LOCK), link)
    except OSError as error:
        if error.errno in (errno.EPERM, errno.EOPNOTSUPP, errno.ENOSYS, errno.EACCES):
            raise ClinstsError(
                f"{folder.uri} is on a file system with no hard links, such as SMB or exFAT, and "
                "commits need them: put --out on a local disk, NFS or S3"
            ) from None
    link.unlink(missing_ok=True)
