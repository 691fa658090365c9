"""Open local and object-store files, gzipped or not."""

import gzip
import io
import os
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path, PurePosixPath
from typing import IO, Any, TextIO

import pyarrow as pa
from pyarrow import fs

from clinsts.errors import ClinstsError
from clinsts.notes.options import ReadOptions

BUFFER_BYTES = 4 << 20
LONGEST_LINE = 64 << 20
END_OF_FILE = "\x1a"


class DamagedFile(ClinstsError):
    """A fault in what a file holds, which trying again will not mend."""


class IncompleteFile(DamagedFile):
    """A file that stops short, and may be whole by the next run."""

    @classmethod
    def at(cls, uri: str, sign: str) -> "IncompleteFile":
        return cls(f"{uri} {sign}: let it finish being written, or export it again")


@dataclass(frozen=True)
class File:
    uri: str
    size: int
    modified: float
    # The path below the folder that the user named; for a file named outright, its name.
    relative: str
    named: bool = False
    # Its path could name its patient in more than one way.
    unclear_patient: bool = False
    # Opens a member of a zip archive, or a range of bytes.
    unpack: Callable[[], AbstractContextManager[IO[bytes]]] | None = field(
        default=None, compare=False
    )

    @property
    def root_name(self) -> str:
        return PurePosixPath(self.uri.removesuffix(self.relative)).name

    @property
    def is_loose(self) -> bool:
        return "/" not in self.relative


def locate(uri: str) -> tuple[fs.FileSystem, str]:
    """The file system of a path or URI, and the path within it."""
    scheme, separator, path = uri.removeprefix("file://").partition("://")
    if not separator:
        return fs.LocalFileSystem(), os.path.normpath(Path(scheme).expanduser().absolute())
    endpoint = os.environ.get("AWS_ENDPOINT_URL_S3") or os.environ.get("AWS_ENDPOINT_URL")
    region = os.environ.get("AWS_REGION") or os.environ.get("AWS_DEFAULT_REGION")
    try:
        return _store(scheme, path.partition("/")[0], endpoint, region), path.rstrip("/")
    except (pa.ArrowException, OSError) as error:
        raise ClinstsError(f"cannot open {uri}: {error}") from None


@cache
def _store(scheme: str, bucket: str, endpoint: str | None, region: str | None) -> fs.FileSystem:
    # Told where the store is, Arrow does not ask Amazon for the bucket's region.
    if scheme == "s3" and (endpoint or region):
        return fs.S3FileSystem(
            endpoint_override=endpoint, region=region or "us-east-1", allow_delayed_open=True
        )
    # Opened late, a small file is written with one request and not three.
    options = "?allow_delayed_open=true" if scheme == "s3" else ""
    return fs.FileSystem.from_uri(f"{scheme}://{bucket}{options}")[0]


def is_gzipped(uri: str) -> bool:
    return uri.lower().endswith(".gz")


def suffix(uri: str) -> str:
    """The lower-case extension, looking through `.gz`."""
    return PurePosixPath(uri.lower().removesuffix(".gz")).suffix


@contextmanager
def open_bytes(file: File | str) -> Iterator[Any]:
    uri, unpack = (file, None) if isinstance(file, str) else (file.uri, file.unpack)
    try:
        with unpack() if unpack else _open_stream(uri) as stream:
            yield gzip.GzipFile(fileobj=stream) if is_gzipped(uri) else stream
    except EOFError:
        raise IncompleteFile.at(uri, "ends in the middle of its gzip stream") from None
    except (gzip.BadGzipFile, zipfile.BadZipFile, zlib.error):
        raise DamagedFile(f"{uri} does not unpack: rename it, or export it again") from None
    except OSError as error:
        raise ClinstsError(f"cannot read {uri}: {error}") from None


def _open_stream(uri: str) -> Any:
    filesystem, path = locate(uri)
    return filesystem.open_input_stream(path, None, BUFFER_BYTES)


@contextmanager
def open_seekable(file: File, magic: bytes, form: str) -> Iterator[Any]:
    """For the formats that keep their index at the end, and begin with `magic`."""

    def check(start: bytes) -> None:
        if not magic.startswith(start):
            raise DamagedFile(f"{file.uri} is not {form}: give it the extension of its format")

    if file.unpack or is_gzipped(file.uri):
        with open_bytes(file) as packed, tempfile.TemporaryFile() as unpacked:
            check(start := packed.read(len(magic)))
            unpacked.write(start)
            shutil.copyfileobj(packed, unpacked)
            yield unpacked
        return
    filesystem, path = locate(file.uri)
    try:
        with filesystem.open_input_file(path) as stream:
            check(stream.read(len(magic)))
            yield stream
    except OSError as error:
        raise ClinstsError(f"cannot read {file.uri}: {error}") from None


@contextmanager
def open_text(file: File, options: ReadOptions, longest: int = LONGEST_LINE) -> Iterator[TextIO]:
    """Line ends are left alone, so that offsets hold in the user's own copy of a note.

    A byte that does not decode is escaped, for its row to be set aside.
    """
    with open_bytes(file) as stream:
        lines = io.BufferedReader(_ShortLines(stream, file.uri, longest), 1 << 16)
        try:
            yield io.TextIOWrapper(lines, options.codec, "surrogateescape", newline="")
        except UnicodeError as error:
            if getattr(error, "reason", "") == "truncated data":
                raise IncompleteFile.at(file.uri, "ends in the middle of a character") from None
            raise wrong_encoding(file.uri, options) from None


def wrong_encoding(uri: str, options: ReadOptions) -> DamagedFile:
    return DamagedFile(
        f"{uri} is not {options.encoding} text: name its encoding with --encoding "
        "(from Windows, usually cp1252 or utf-16)"
    )


class _ShortLines(io.RawIOBase):
    """Refuses an endless line before it fills the memory."""

    def __init__(self, stream: Any, uri: str, longest: int) -> None:
        self._stream, self._uri, self._longest, self._length = stream, uri, longest, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        block = self._stream.read(len(buffer))
        self._length = 0 if b"\n" in block or b"\r" in block else self._length + len(block)
        if self._length > self._longest:
            raise DamagedFile(
                f"{self._uri} has a line longer than the limit of {self._longest >> 20} MB: "
                "export it with a line for each note"
            )
        buffer[: len(block)] = block
        return len(block)
