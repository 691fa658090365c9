"""If the driver is killed, a local Ray's two agents spend a minute trying to report it."""

import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress


def agent_ids() -> set[int]:
    import psutil

    ids = set()
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            if process.name().startswith(("ray::Dashboard", "ray::RuntimeEnv")):
                ids.add(process.pid)
    return ids


@contextmanager
def ended_with_this_process(ids: set[int]) -> Iterator[None]:
    """A shell waits on a pipe, which closes however this process ends."""
    command = ["sh", "-c", 'read line; kill -9 "$@"', "sh", *map(str, ids)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True) as watcher:
        try:
            yield
        finally:
            watcher.kill()
