"""A site's own knowledge: its shorthand, its headers, and the sections that it never trims."""

import hashlib
import os
import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated

from clinsts.errors import ClinstsError


@dataclass(frozen=True)
class Site:
    abbreviations: tuple[tuple[str, str], ...] = ()
    headers: frozenset[str] = frozenset()  # these two by `section_name`
    keep_sections: frozenset[str] = frozenset()

    @property
    def version(self) -> str:
        content = self.abbreviations, sorted(self.headers), sorted(self.keep_sections)
        return hashlib.sha256(repr(content).encode()).hexdigest()[:16]

    def expand(self, text: str) -> str:
        if not self.abbreviations:
            return text
        return self._shorthand.sub(lambda m: self.abbreviations[(m.lastindex or 1) - 1][1], text)

    @cached_property
    def _shorthand(self) -> re.Pattern[str]:
        """Shorthand in lower case matches in any case, and any other only as it is written."""
        groups = (
            f"((?{'i' if short.islower() else ''}:{re.escape(short)}))"
            for short, _ in self.abbreviations
        )
        return re.compile(rf"(?<!\w)(?:{'|'.join(groups)})(?!\w)")


def section_name(header: str) -> str:
    return " ".join(header.strip("#*=_-: \t").casefold().split())


def read_site(path: str | os.PathLike[str] | None) -> Site:
    if path is None:
        return Site()
    import yaml
    from pydantic import BaseModel, StringConstraints, ValidationError

    Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]

    class Fields(BaseModel, extra="forbid"):
        abbreviations: dict[Text, Text] = {}
        headers: list[Text] = []
        keep_sections: list[Text] = []

    class Loader(yaml.BaseLoader):
        def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict:
            names = [str(name.value) for name, _ in node.value]
            if twice := [name for name, count in Counter(names).items() if count > 1]:
                raise ClinstsError(f"{path} gives {twice[0]!r} twice. Keep one.")
            return super().construct_mapping(node, deep)

    try:
        # Every value is text, so that NO (nitric oxide) and ON (at night) are not booleans.
        given = yaml.load(Path(path).read_bytes(), Loader) or {}
        if isinstance(given, dict):  # a key with nothing under it
            given = {name: value for name, value in given.items() if value != ""}
        fields = Fields.model_validate(given)
    except OSError as error:
        raise ClinstsError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    except yaml.YAMLError as error:
        raise ClinstsError(f"{path} is not valid YAML. Correct it: {error}") from None
    except ValidationError as error:
        first = error.errors()[0]
        raise ClinstsError(
            f"{path}, at {'.'.join(map(str, first['loc'])) or 'the top'}: {first['msg']}. A site "
            "file has `abbreviations` (name: text), and lists of `headers` and `keep_sections`."
        ) from None
    return Site(
        tuple(sorted(fields.abbreviations.items(), key=lambda item: (-len(item[0]), item))),
        frozenset(map(section_name, fields.headers)),
        frozenset(map(section_name, fields.keep_sections)),
    )
