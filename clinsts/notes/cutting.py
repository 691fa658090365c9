"""Decide where a large file may be cut into parts, for several tasks to read."""

import codecs

from clinsts.notes.files import is_gzipped
from clinsts.notes.formats import delimited, json_values, parquet
from clinsts.notes.options import ReadOptions
from clinsts.notes.parts import Part
from clinsts.notes.sources import Source

PART_BYTES = 64 << 20
# In these a line end is one byte that means nothing else, whatever came before it.
_ENCODINGS = ("utf-8", "ascii", "cp125", "iso8859", "mac-roman")


def cut(source: Source, options: ReadOptions) -> list[Part]:
    """None for a source that one task reads whole."""
    if source.size <= PART_BYTES or is_gzipped(source.uri) or options.line_column:
        return []
    is_plain = codecs.lookup(options.encoding).name.startswith(_ENCODINGS)
    match source.format:
        case "parquet":
            return parquet.cut(source.files[0], PART_BYTES)
        case "delimited" if is_plain:
            return delimited.cut(source.files[0], options, PART_BYTES)
        case "json" if is_plain:
            return json_values.cut(source.files[0], options, PART_BYTES)
    return []
