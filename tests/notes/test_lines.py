import json
import random
import textwrap

import pytest

from clinsts.errors import ClinstsError

TEXT = "Metoprolol 25 mg twice daily. Continue warfarin.\nHold lisinopril until Monday."


def export(notes):
    rows = [
        {"NOTE_ID": note, "PAT_ID": "p", "DATE": "2024-03-04", "LINE": line, "NOTE_TEXT": piece}
        for note, pieces in notes.items()
        for line, piece in enumerate(pieces, 1)
    ]
    random.Random(0).shuffle(rows)
    return "".join(json.dumps(row) + "\n" for row in rows)


@pytest.mark.parametrize(
    "pieces",
    [
        [TEXT[start : start + 6] for start in range(0, len(TEXT), 6)],
        textwrap.wrap(TEXT, 20, drop_whitespace=False, replace_whitespace=False),
        TEXT.splitlines(),
        TEXT.splitlines(keepends=True),
    ],
    ids=["cut inside words", "cut between words", "a line a row", "with line ends"],
)
def test_shuffled_rows_join_across_batches(read, write, pieces):
    notes = {f"n{number}": pieces for number in range(5000 // len(pieces))}
    found = read(write("notes.jsonl", export(notes)), line_column="LINE")
    assert sorted(found.column("note_id")) == sorted(notes)
    assert set(found.column("text")) == {TEXT}


def test_split_notes_ask_for_the_flag(read, write):
    with pytest.raises(ClinstsError, match="--line-column"):
        read(write("notes.jsonl", export({"n": ["a", "b"]})))


def test_a_repeated_row_is_read_once_but_a_clash_is_set_aside(read, write):
    rows = export({"same": ["a", "bc"]}) * 2 + export({"clash": ["a"]}) + export({"clash": ["b"]})
    found = read(write("notes.jsonl", rows), line_column="line")
    assert found.column("text") == ["a\nbc"]
    assert found.reasons == [(5, "rows 5 and 6 have one line number")]


def test_rows_of_two_patients_are_never_joined(read, write):
    rows = "id,pat_id,date,line,text\n1,ann,2024-03-04,1,a\n1,bob,2024-03-04,2,b\n"
    rows += "2,7,2024-03-04,1,One.\n2.0,7.0,,2,Two too\n2,,,3,Three.\n"
    found = read(write("notes.csv", rows), line_column="line")
    assert found.column("text") == ["One.\nTwo too\nThree."]
    assert found.reasons == [(2, "its rows name more than one patient")]
