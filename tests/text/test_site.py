"""A site file: what is refused, and what each part does to verdicts and exports."""

from pathlib import Path

import pytest

import clinsts
from clinsts.text.site import Site, read_site
from tests.pipeline.archives import decisions, note, save
from tests.pipeline.in_process import command

EXAMPLE = Path(__file__).parents[2] / "examples" / "site.yaml"
LINE = "Triple-lumen catheter in the right internal jugular vein."
WALKS = "She lives alone in a walk-up apartment."


@pytest.fixture
def site(tmp_path):
    def written(text, encoding="utf-8"):
        (tmp_path / "site.yaml").write_bytes(text.encode(encoding))
        return tmp_path / "site.yaml"

    return written


def notes_of(*texts):
    return [note(f"n{day}", day=day, text=text) for day, text in enumerate(texts, 1)]


def second(*texts, **options):
    rows = clinsts.decide(notes_of(*texts), **{"exact_only": True} | options).to_pylist()
    return [row for row in rows if row["note_id"] == "n2"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("abbreviations: [a, b", "not valid YAML"),
        ("- a\n- b", "at the top"),
        ("abbrevations:\n  a: b", "at abbrevations: Extra"),
        ("abbreviations:\n  - a", "at abbreviations: .*dictionary"),
        ("abbreviations:\n  ambi:", "at abbreviations.ambi"),
        ("abbreviations:\n  ambi: [a, b]", "at abbreviations.ambi"),
        ("abbreviations:\n  MS: mitral stenosis\n  MS: morphine", "gives 'MS' twice"),
        ("headers: Huddle", "at headers: .*list"),
        ("keep_sections:\n  - Isolation\n  - ' '", "at keep_sections.1"),
    ],
)
def test_a_fault_is_named_with_its_place(site, text, message):
    with pytest.raises(clinsts.ClinstsError, match=f"site.yaml.*{message}"):
        read_site(site(text))


def test_a_file_that_cannot_be_read_is_named(site, tmp_path):
    with pytest.raises(clinsts.ClinstsError, match=r"Cannot read .*none\.yaml"):
        read_site(tmp_path / "none.yaml")
    with pytest.raises(clinsts.ClinstsError, match="not valid YAML"):
        read_site(site("headers: [Résumé]", "cp1252"))


@pytest.mark.parametrize("text", ["", "# nothing yet", "headers:\n#  - Huddle\nabbreviations:"])
def test_an_empty_file_or_part_says_nothing(site, text):
    assert read_site(site(text)) == Site()


def test_the_version_follows_the_meaning_and_not_the_bytes(site):
    version = read_site(site("headers: [A, B]\nabbreviations: {x: y, z: w}")).version
    saved = "abbreviations:\r\n  z: w\r\n  x: y\r\nheaders:\r\n  - b:\r\n  - a\r\n".replace(
        "b:", "'b:'"
    )
    assert {read_site(site(saved, code)).version for code in ("utf-8-sig", "utf-16")} == {version}
    assert read_site(site("keep_sections: [A, B]\nabbreviations: {x: y, z: w}")).version != version


def test_shorthand_is_whole_words_and_the_longest_wins(site):
    text = "abbreviations:\n  NO: nitric oxide\n  ambi: walking\n  ambi+: walking with help\n  1: x"
    expand = read_site(site(text)).expand
    assert expand("No NO, no iNO.") == "No nitric oxide, no iNO."
    assert expand("AMBI, ambi+, ambiguous") == "walking, walking with help, ambiguous"


def test_shorthand_makes_a_paraphrase_without_asking_the_judge():
    texts = "Transferred to the cardiovascular unit from home.", "Transferred to the CVU from home."
    (row,) = second(*texts, exact_only=False, site=EXAMPLE)
    assert (row["text"], row["scorer"]) == (texts[1], "normalizer")
    assert second(*texts, exact_only=False)[0]["scorer"] != "normalizer"


@pytest.mark.parametrize(
    "title", ["Huddle takeaways", "HUDDLE TAKEAWAYS:", "** Blue team rounds **"]
)
def test_a_header_is_known_and_says_nothing_of_its_text(title):
    texts = "Assessment:\nWalks 20 m.", f"{LINE}\n{title}\nWalks 20 m."
    _, header, walks = second(*texts, site=EXAMPLE)
    assert (header["verdict"], walks["verdict"]) == ("header", "copied")
    assert walks["section_path"] == [title.strip("*: ")]
    assert [row["verdict"] for row in second(*texts)][1:] != ["header", "copied"]


@pytest.mark.parametrize("title", ["Family history", "Left leg"])
def test_a_header_that_names_a_person_or_a_side_still_binds(site, title):
    texts = "Deep vein thrombosis in 2019.", f"{title}\nDeep vein thrombosis in 2019."
    assert not second(*texts, site=site(f"headers: [{title}]"))[-1]["redundant"]


def test_a_kept_section_is_not_redundant_and_no_export_trims_it():
    notes = notes_of(*[f"LINES AND DRAINS:\n{LINE}\n\nSocial history:\n{WALKS}"] * 2)
    snippets = clinsts.decide(notes, exact_only=True, site=EXAMPLE)
    repeats = {r["text"]: r["redundant"] for r in snippets.to_pylist() if r["verdict"] == "copied"}
    assert repeats == {LINE: False, WALKS: True}
    trimmed = clinsts.trim(notes, snippets, keep_sections="none")["text"][1].as_py()
    assert LINE in trimmed and WALKS not in trimmed


def test_a_result_is_decided_with_the_file_and_notices_an_edit(site, tmp_path, capsys):
    notes = notes_of(*[f"Huddle\n{LINE}"] * 2)
    path, result = site("headers: [Huddle]\nkeep_sections: [Huddle]"), tmp_path / "result"
    run = "dedup", save(tmp_path / "a.jsonl", notes), "--out", result, "--exact-only"
    assert command(*run, "--site", path) == 0
    assert decisions(result) == clinsts.decide(notes, exact_only=True, site=path).to_pylist()
    assert not decisions(result)[-1]["redundant"]
    assert command(*run, "--site", site("headers: [Huddle]")) == 1
    assert "has changed since" in capsys.readouterr().err
    assert command("rescore", result) == 0
    assert decisions(result)[-1]["redundant"]
