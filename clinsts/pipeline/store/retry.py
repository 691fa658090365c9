"""Wait out a storage error that is likely to pass."""

import errno
import re

from tenacity import retry, retry_if_exception, stop_after_attempt, wait_random_exponential

_PASSING_CODES = {
    errno.EAGAIN, errno.EBUSY, errno.ECONNABORTED, errno.ECONNRESET, errno.EHOSTDOWN, errno.EIO,
    errno.ESTALE, errno.ETIMEDOUT,
}  # fmt: skip
# Arrow gives S3's errors no code.
_PASSING_ON_S3 = re.compile(
    r"AWS Error (INTERNAL_FAILURE|NETWORK_CONNECTION|SLOW_DOWN|SERVICE_UNAVAILABLE|THROTTLING"
    r"|REQUEST_TIMEOUT|UNKNOWN \(HTTP status (429|5\d\d)\))"
)


def is_passing(error: BaseException | None) -> bool:
    """A reader's own error counts if it was raised for such a one."""
    if isinstance(error, OSError):
        return error.errno in _PASSING_CODES or bool(_PASSING_ON_S3.search(str(error)))
    return error is not None and is_passing(error.__context__)


# About 45 seconds in all.
retried = retry(
    retry=retry_if_exception(is_passing),
    stop=stop_after_attempt(9),
    wait=wait_random_exponential(0.5, max=30),
    reraise=True,
)
