"""Read the clinical knowledge tables in `data/`.

A table has `[group]` headings and lines of `name = item | item`. Indented lines continue the line
above, and `#` begins a comment line.
"""

import hashlib
from configparser import ConfigParser
from functools import cache
from importlib.resources import files

Group = dict[str, tuple[str, ...]]


class _Table(ConfigParser):
    def optionxform(self, optionstr: str) -> str:
        return optionstr


@cache
def _parsed(name: str) -> _Table:
    parser = _Table(delimiters=(" = ",), comment_prefixes=("#",), interpolation=None)
    parser.read_string((files("clinsts.text") / "data" / f"{name}.ini").read_text("utf-8"))
    return parser


@cache
def table(name: str) -> dict[str, Group]:
    parser = _parsed(name)
    return {
        group: {key: _items(value) for key, value in parser[group].items()}
        for group in parser.sections()
    }


def raw_table(name: str) -> dict[str, dict[str, str]]:
    """A table whose values are patterns, in which `|` is not a separator."""
    parser = _parsed(name)
    return {group: dict(parser[group]) for group in parser.sections()}


@cache
def word_list(name: str) -> frozenset[str]:
    """One class of single words from `words.ini`."""
    return frozenset(_parsed("words")["words"][name].split())


@cache
def tables_version() -> str:
    tables = (
        file for file in (files("clinsts.text") / "data").iterdir() if file.name.endswith(".ini")
    )
    content = b"".join(file.read_bytes() for file in sorted(tables, key=lambda file: file.name))
    return hashlib.sha256(content).hexdigest()[:16]


def _items(value: str) -> tuple[str, ...]:
    items = (item.strip() for item in value.replace("\n", "|").split("|"))
    return tuple(item for item in items if item)
