"""Open local and object-store files, gzipped or not."""

import gzip
import io
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Any, TextIO

import pyarrow as pa
from pyarrow import fs

from clinsts.errors import ClinstsError
from clinsts.notes.options import ReadOptions

BUFFER_BYTES = 4 << 20


class IncompleteFile(ClinstsError):
    """A file that stops short, and may be whole by the next run."""

    @classmethod
    def at(cls, uri: str, sign: str) -> "IncompleteFile":
        return cls(f"{uri} {sign}: let it finish being written, or export it again")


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
def open_bytes(uri: str) -> Iterator[Any]:
    filesystem, path = locate(uri)
    try:
        with filesystem.open_input_stream(path, None, BUFFER_BYTES) as stream:
            yield gzip.GzipFile(fileobj=stream) if is_gzipped(uri) else stream
    except EOFError:
        raise IncompleteFile.at(uri, "ends in the middle of its gzip stream") from None
    except (gzip.BadGzipFile, zlib.error):
        raise ClinstsError(f"{uri} is not valid gzip: rename it, or export it again") from None
    except OSError as error:
        raise ClinstsError(f"cannot read {uri}: {error}") from None


@contextmanager
def open_text(uri: str, options: ReadOptions) -> Iterator[TextIO]:
    """Line ends are left alone, so that offsets hold in the user's own copy of a note."""
    with open_bytes(uri) as stream:
        try:
            yield io.TextIOWrapper(stream, encoding=options.codec, newline="")
        except UnicodeError as error:
            if getattr(error, "reason", "") in ("unexpected end of data", "truncated data"):
                raise IncompleteFile.at(uri, "ends in the middle of a character") from None
            raise ClinstsError(
                f"{uri} is not {options.encoding} text: name its encoding with --encoding "
                "(from Windows, usually cp1252 or utf-16)"
            ) from None
