import sys

import pytest
import spacy
from spacy.tokens import Doc

from clinsts.errors import ClinstsError
from clinsts.ontology.mesh import load_mesh
from clinsts.ontology.phrases import lookup_phrases, phrases_in
from clinsts.pipeline.settings import Settings, pin

mesh = load_mesh()


def parsed(annotated):
    """A stand-in for a trained pipeline's output, from word/POS/dependency/head."""
    words, pos, deps, heads = zip(*(token.split("/") for token in annotated.split()), strict=True)
    vocab = spacy.blank("en").vocab
    return Doc(vocab, list(words), pos=list(pos), deps=list(deps), heads=list(map(int, heads)))


@pytest.mark.parametrize(
    "text",
    [
        "Continue Lasix 40 mg and start Zorbexa 5 mg twice daily.",
        "Dr. Okonkwo Abara started zorbexa on 3/4/2024.",
        "Start zorbexa, per [**Name Surname**] or okonkwo@example.org, MRN abcd-1234.",
        "Amanda takes Zorbexa XL 2.5mg from Rebecca Richardson of Springfield since october 3.",
    ],
)
def test_only_what_is_unknown_and_not_private_is_chosen(text):
    assert lookup_phrases(text, mesh) == ["zorbexa"]


def test_an_abbreviation_that_the_snippet_defines_is_not_looked_up():
    phrases = lookup_phrases("Start zorbatinib flumoxate (ZORF) daily.", mesh)
    assert "zorbatinib" in " ".join(phrases)
    assert "zorf" not in " ".join(phrases)


def test_a_parser_gives_noun_phrases_and_no_verbs():
    doc = parsed(
        "She/PRON/nsubj/1 prefers/VERB/ROOT/1 the/DET/det/4 zorbic/ADJ/amod/4 flumoxate/NOUN/dobj/1"
    )
    assert phrases_in(doc, mesh) == ["zorbic flumoxate"]


def test_a_whole_sentence_is_never_a_phrase():
    assert phrases_in(parsed("zorbexa/NOUN/compound/1 helps/NOUN/ROOT/1"), mesh) == []
    assert lookup_phrases("zorbexa " * 5000, mesh) == []


def test_a_missing_extra_is_explained_before_a_run_starts(monkeypatch):
    monkeypatch.setitem(sys.modules, "scispacy", None)
    with pytest.raises(ClinstsError, match=r'missing: scispacy.*pip install "\.\[eutils\]"'):
        pin(Settings(mesh="eutils"), "cpu")
