"""Choose the phrases of a snippet that may be sent to E-utilities."""

import re
import warnings
from collections.abc import Iterator
from functools import cache
from itertools import groupby
from typing import Any

from clinsts.extras import require_extra
from clinsts.ontology import curated
from clinsts.ontology.mesh import MeshIndex

# The first that is installed is used. scispaCy's were trained on biomedical text.
PIPELINES = ("en_core_sci_sm", "en_core_sci_md", "en_core_sci_lg", "en_core_web_sm")
MAX_WORDS = 3
MAX_CHARACTERS = 1_000
_MIN_LETTERS = 4
# De-identification tags, anything joined to a digit or an address, and a name after a title.
_PRIVATE = re.compile(
    r"\[\*\*.*?\*\*\]|(?<!\S)\S*(?:\d|@|://)\S*"
    r"|\b(?i:dr|doctor|mr|mrs|ms|miss|nurse|prof)\b\.? *[^\s,]+(?: +[A-Z][^\s,]*)*"
)
_DOSE = re.compile(
    r"(?: [A-Z]{2})?[ ,:]+[\d.,/-]+ ?(?i:mg|mcg|g\b|ml|meq|units?|%|tab|cap|puff|drop)"
)


def lookup_phrases(text: str, mesh: MeshIndex) -> list[str]:
    """Short noun phrases that `mesh` lacks: lower case, no digits, and never the whole sentence."""
    if len(text) > MAX_CHARACTERS:
        return []
    with warnings.catch_warnings():
        # scispaCy warns of its own patterns, and then of each text that has no abbreviation.
        warnings.filterwarnings("ignore", "Possible set union")
        nlp = _pipeline()
        warnings.filterwarnings("ignore", r"\[W036\]")
        return phrases_in(nlp(text), mesh)


def phrases_in(doc: Any, mesh: MeshIndex) -> list[str]:
    withheld = _withheld(doc, mesh)
    words = sum(token.is_alpha for token in doc)
    phrases = []
    for span in _noun_spans(doc):
        for is_open, tokens in groupby(span, lambda t: t.i not in withheld and _is_content(t)):
            run = [token.lower_ for token in tokens]
            is_sentence = len(run) == words > 1
            if is_open and len(run) <= MAX_WORDS and not is_sentence:
                phrases.append(" ".join(run))
    return list(dict.fromkeys(phrases))


def _noun_spans(doc: Any) -> Iterator[Any]:
    """Without a parser, each word stands alone."""
    if not doc.has_annotation("DEP"):
        yield from ([token] for token in doc)
        return
    chunks = list(doc.noun_chunks)
    yield from chunks
    # A parser often finds no chunk in a terse order.
    chunked = {token.i for chunk in chunks for token in chunk}
    yield from ([t] for t in doc if t.i not in chunked and t.pos_ in ("NOUN", "PROPN"))


def _withheld(doc: Any, mesh: MeshIndex) -> set[int]:
    """Tokens that are private, that the index knows, or that the snippet itself spells out."""
    spans = [
        doc.char_span(*found.span(), alignment_mode="expand")
        for found in _PRIVATE.finditer(doc.text)
    ]
    spans += [doc[m.start : m.end] for m in mesh.link([token.lower_ for token in doc])]
    spans += doc._.abbreviations if doc.has_extension("abbreviations") else []
    return {token.i for span in spans if span is not None for token in span}


def _is_content(token: Any) -> bool:
    word = token.lower_
    is_plain = word.isascii() and word.isalpha() and len(word) >= _MIN_LETTERS
    is_routine = token.is_stop or token.like_num or word in curated.word_list("not_sent.txt")
    return is_plain and not is_routine and not _may_be_a_name(token)


def _may_be_a_name(token: Any) -> bool:
    """A capital marks people and places as well as brands. Only a dose tells them apart."""
    return not token.is_lower and not _DOSE.match(token.doc.text, token.idx + len(token))


def require_pipeline() -> None:
    require_extra("eutils", "spacy", "scispacy")


@cache
def _pipeline() -> Any:
    """Imported late: spaCy takes seconds to load, and most runs never ask E-utilities."""
    require_pipeline()
    import scispacy.abbreviation  # noqa: F401  (registers the detector)
    import spacy
    from scispacy.custom_tokenizer import combined_rule_tokenizer

    if installed := next(filter(spacy.util.is_package, PIPELINES), None):
        nlp = spacy.load(installed, exclude=["ner", "lemmatizer"])
    else:
        nlp = spacy.blank("en")
        nlp.tokenizer = combined_rule_tokenizer(nlp)
    nlp.add_pipe("abbreviation_detector")
    return nlp
