"""Find things in a FHIR resource, whatever shape it turns out to have."""

import calendar
import re
from typing import Any

_LABELS = (("display",), ("text",), ("coding", "display"), ("coding", "code"), ("reference",))


def listed(value: Any) -> list[Any]:
    if isinstance(value, dict):
        return [value]
    return value if isinstance(value, list) else []


def at(value: Any, *path: str) -> Any:
    """Follow a path, through the first item of any list."""
    for name in path:
        value = value[0] if isinstance(value, list) and value else value
        value = value.get(name) if isinstance(value, dict) else None
    return value


def string(value: Any, *path: str) -> str:
    found = at(value, *path)
    return found if isinstance(found, str) else ""


def label(value: Any) -> str | None:
    if isinstance(value, str):
        return value
    return next(filter(None, (string(value, *path) for path in _LABELS)), None)


def split_reference(reference: str, kind: str) -> tuple[str, str] | None:
    """The server, if one is named, and the id."""
    if reference.startswith("urn:uuid:"):
        return "", reference.removeprefix("urn:uuid:")
    server, found, name = f"/{reference}".partition("/_history/")[0].rpartition(f"/{kind}/")
    name = name.removesuffix("/")
    return (server.partition("//")[2].lower(), name) if found and "/" not in name else None


def contained(resource: dict[str, Any], reference: str) -> Any:
    inner = (
        item for item in listed(resource.get("contained")) if f"#{at(item, 'id')}" == reference
    )
    return next(inner, None)


def whole_date(value: str) -> str:
    """A year or a month stands for its last day, as a day does for its last instant."""
    if match := re.fullmatch(r"([12][0-9]{3})(?:-(0[1-9]|1[0-2]))?", value):
        year, month = int(match[1]), int(match[2] or 12)
        return f"{year}-{month:02}-{calendar.monthrange(year, month)[1]}"
    return value
