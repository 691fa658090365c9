"""A zip archive, read in place as the folder that it holds."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import IO

from clinsts.errors import ClinstsError
from clinsts.notes.files import File, IncompleteFile, open_seekable


@contextmanager
def open_members(file: File) -> Iterator[list[File]]:
    folder = file.relative[: file.relative.rfind("/") + 1]
    with open_seekable(file, b"PK", "a zip archive") as stream, open_zip(file, stream) as archive:
        yield [
            File(
                f"{file.uri}/{name}",
                member.file_size,
                file.modified,
                folder + name,
                unpack=partial(_unpack, file, archive, member),
            )
            for member in archive.infolist()
            if not (name := member.filename.replace("\\", "/").removeprefix("./")).endswith("/")
        ]


def open_zip(file: File, stream: IO[bytes]) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(stream)
    except zipfile.BadZipFile:
        raise IncompleteFile.at(file.uri, "ends before its zip directory") from None


def _unpack(file: File, archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    # Python inflates the other methods without a bound on memory.
    if member.flag_bits & 1 or member.compress_type not in (
        zipfile.ZIP_STORED,
        zipfile.ZIP_DEFLATED,
    ):
        raise ClinstsError(f"{file.uri} has a password or an unusual compression: unzip it first")
    return archive.open(member)
