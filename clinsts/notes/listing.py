"""Expand a file, folder or glob into the files that it names."""

import re

from fsspec.utils import glob_translate
from pyarrow import fs

from clinsts.errors import ClinstsError
from clinsts.notes.files import File, locate
from clinsts.notes.findings import Findings

_WILDCARD = re.compile(r"[*?\[]")


def list_files(uri: str, findings: Findings) -> list[File]:
    filesystem, path = locate(uri)
    scheme = "" if isinstance(filesystem, fs.LocalFileSystem) else uri.partition("://")[0] + "://"
    try:
        info = filesystem.get_file_info(path)
        if info.is_file:
            return [_file(scheme, info, info.base_name, named=True)]
        if info.type == fs.FileType.Directory:
            return _below(filesystem, scheme, path, "**", findings)
        if wildcard := _WILDCARD.search(path):
            root = path[: wildcard.start()].rpartition("/")[0]
            return _below(filesystem, scheme, root, path[len(root) + 1 :], findings)
    except OSError as error:
        raise ClinstsError(f"cannot list {uri}: {error}") from None
    raise ClinstsError(f"{uri} does not exist: check the path")


def _below(
    filesystem: fs.FileSystem, scheme: str, root: str, pattern: str, findings: Findings
) -> list[File]:
    """The files that match, and those inside the folders that match."""
    infos = filesystem.get_file_info(
        fs.FileSelector(root or "/", allow_not_found=True, recursive=True)
    )
    matches = re.compile(f"{glob_translate(pattern)}|{glob_translate(pattern + '/**')}").match
    # A Delta folder, such as a result's, also holds rows that were since removed.
    tables = tuple({info.path.partition("_delta_log/")[0] for info in infos if _is_log(info)})
    findings.pass_over("Delta tables", sum(bool(matches(t[len(root) + 1 :])) for t in tables))
    files = (
        _file(scheme, info, info.path[len(root) :].lstrip("/"))
        for info in infos
        if info.is_file and not info.path.startswith(tables)
    )
    return [file for file in files if matches(file.relative)]


def _is_log(info: fs.FileInfo) -> bool:
    return "/_delta_log/" in info.path


def _file(scheme: str, info: fs.FileInfo, relative: str, named: bool = False) -> File:
    return File(scheme + info.path, info.size, (info.mtime_ns or 0) / 1e9, relative, named)
