from datetime import UTC, datetime

import pyarrow as pa
import pytest

from clinsts.errors import ClinstsError
from clinsts.notes.options import ReadOptions
from clinsts.notes.order import in_order
from clinsts.notes.times import TimeReader


def parse(value, **settings):
    return TimeReader("notes.csv", ReadOptions(**settings), lambda: [[value]]).read(value)


def dated(*times):
    rows = (f"n{number},p,{time},a\n" for number, time in enumerate(times))
    return "note_id,patient_id,timestamp,text\n" + "".join(rows)


@pytest.mark.parametrize(
    "value",
    [
        "2024-03-14T14:30:00Z",
        "2024-03-14 14:30",
        "2024-03-14 14:30:00.0000000",
        "2024-03-14 14:30:00 UTC",
        "2024-03-14T20:00:00+0530",
        "2024-03-14 10:30:00 -04:00",
        "2024-03-14 09:30 CDT",
        "2024/3/14 14:30",
        "3/14/2024 2:30 PM",
        "3/14/24 14:30",
        "14.03.2024 14:30:00",
        "14 Mar 2024 14:30",
        "Thu, 14 Mar 2024 16:30:00 GMT+2",
        "March 14, 2024 2:30pm",
        "14-MAR-24 02.30.00 PM",
        "14MAR2024:14:30:00",
        "202403141430",
        "20240314093000-0500",
        "1710426600",
        "1710426600000",
        "45365.6041666667",
    ],
)
def test_spellings_of_one_instant(value):
    assert parse(value) == datetime(2024, 3, 14, 14, 30, tzinfo=UTC)


@pytest.mark.parametrize("value", ["2024-03-14", "20240314", "14/03/2024", "Mar 14 2024", "45365"])
def test_a_date_sorts_last_in_its_local_day(value):
    last = datetime(2024, 3, 15, 4, 59, 59, 999_999, tzinfo=UTC)
    assert parse(value, timezone="America/Chicago") == last


@pytest.mark.parametrize(
    "value",
    ["2024", "2024-03", "March 2024", "14:30", "Monday", "2024-02-30", "2024-03-14 14:30 XYZ", "7"],
)
def test_part_of_a_date_is_not_filled_in(value):
    assert parse(value) is None


def test_an_ambiguous_date_needs_the_flag():
    with pytest.raises(ClinstsError, match=r"03/04/2024.*--date-order"):
        parse("03/04/2024 09:00")
    assert parse("03/04/2024", date_order="dmy").month == 4
    assert parse("03/04/2024", date_order="mdy").month == 3
    assert parse("13/04/2024", date_order="mdy") is None


def test_a_date_in_a_later_batch_settles_the_order(read, write):
    found = read(write("notes.csv", dated(*["03/04/2024"] * 5000, "25/04/2024")))
    assert {time.month for time in found.column("timestamp")} == {4}


def test_dates_that_disagree_settle_nothing(read, write):
    with pytest.raises(ClinstsError, match="--date-order"):
        read(write("notes.csv", dated("03/04/2024", "25/04/2024", "04/25/2024")))


@pytest.mark.parametrize("option", ["timezone", "encoding", "date_order", "scope"])
def test_a_bad_option_is_named(option):
    with pytest.raises(ClinstsError, match=option.replace("_", "-")):
        ReadOptions(**{option: "Mars/Base"})


@pytest.mark.parametrize(
    "clock",
    [
        "14:30",
        "2:30 PM",
        "1430",
        "143000",
        "14h30",
        "14.30",
        "0.6041667",
        "1899-12-30 14:30:00",
        "09:30-05:00",
        "2024-03-14 14:30",
    ],
)
@pytest.mark.parametrize("day", ["2024-03-14", "3/14/2024", "2024-03-14 00:00:00"])
def test_a_time_of_day_is_joined_with_its_date(day, clock):
    moment = TimeReader("a.csv", ReadOptions(), lambda: []).read(day, clock)
    assert moment == datetime(2024, 3, 14, 14, 30, tzinfo=UTC)


@pytest.mark.parametrize(
    ("names", "flag"),
    [
        ("date,time", None),
        ("NOTE_DATE,NOTE_TIME", None),
        ("chartdate,charttime", None),
        ("entry_date,entry_time", "entry_date"),
        ("entry_date,entry_time", "entry_time"),
    ],
)
def test_separate_date_and_time_columns_are_both_used(read, write, names, flag):
    rows = "".join(f"n,p,2024-03-14,{clock},a\n" for clock in ("930", "09:30", "", "9999"))
    found = read(write("a.csv", f"id,patient_id,{names},text\n{rows}"), time_column=flag)
    assert [time.hour for time in found.column("timestamp")] == [9, 9, 23, 23]
    assert sum(found.passed_over.values()) == 1


def test_equal_times_are_ordered_by_when_they_were_filed_and_then_by_number(read, write):
    ties = [
        ("a", "", 1),
        ("b", "2024-03-15 09:00", 10),
        ("c", "2024-03-15 09:00", 9),
        ("d", "2024-03-14 09:00", 30),
    ]
    rows = "".join(f"{name},p,2024-03-14 00:00:00,{filed},{n},a\n" for name, filed, n in ties)
    found = read(write("a.csv", f"note_id,subject_id,charttime,storetime,note_seq,text\n{rows}"))
    assert in_order(pa.Table.from_pylist(found.notes))["note_id"].to_pylist() == list("dcba")


def test_one_ambiguous_date_among_others_costs_only_its_row(read, write):
    found = read(write("notes.csv", dated("2024-03-04", "03/04/2024", "2024-03-05")))
    assert (len(found.notes), len(found.rejects)) == (2, 1)
