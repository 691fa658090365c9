import pyarrow as pa
import pytest

from clinsts.notes.markup import plain_texts
from tests.notes.exports import unquoted


def lines(text):
    (plain, other) = plain_texts(pa.array([text, "other"])).to_pylist()
    assert other == "other"
    return [line.strip() for line in plain.splitlines() if line.strip()]


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<html><style>p{}</style><p>K &lt;3.5</p><p>Na <130</p></html>", ["K <3.5", "Na <130"]),
        ("Plan:<br><b>Hold</b> warfarin", ["Plan:", "Hold warfarin"]),
        ("<div>WBC 4 x10<sup>9</sup></div>", ["WBC 4 x10^9"]),
        ("<p>Give <del>50</del> 25 mg</p>", ["Give [struck out: 50] 25 mg"]),
        ('<?xml version="1.0" encoding="utf-8"?><div>38 °C</div>', ["38 °C"]),
        ("<div>" * 300 + "deep" + "</div>" * 300 + "<p>after</p>", ["deep", "after"]),
        (r"{\rtf1\ansi{\fonttbl{\f0 Arial;}}{\b Temp} 38 \'b0C\par OK}", ["Temp 38 °C", "OK"]),
    ],
    ids=lambda value: str(value)[:20],
)
def test_markup_becomes_text(markup, expected):
    assert lines(markup) == expected


@pytest.mark.parametrize(
    "text", ["<div never closed", "BP <baseline, HR >90", "Typed <br> by hand\nSecond\nThird"]
)
def test_plain_text_with_angle_brackets_is_untouched(text):
    assert lines(text) == text.splitlines()


def test_absurd_nesting_loses_no_text():
    assert "Hold warfarin" in "".join(lines("<div>" * 5000 + "Hold warfarin</div>"))


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        (
            "Hold if SBP<baseline or HR<50.<br>Stop warfarin.",
            ["Hold if SBP<baseline or HR<50.", "Stop warfarin."],
        ),
        ("<p>If a<b and c>d, call <name> at <time></p>", ["If a<b and c>d, call <name> at <time>"]),
        ("<p>New <script> sent <!-- soon</p><p>Done</p>", ["New <script> sent <!-- soon", "Done"]),
        ("<html><body><p>One</p></body></html>\nAddendum", ["One", "Addendum"]),
        (
            "<html><head><title>T</title></head><p>One</p></html><html><p>Two</p></html>",
            ["One", "Two"],
        ),
        ("<p class=a nowrap data-b>One<o:p></o:p><!-- b --></p><![CDATA[Two]]>", ["One", "Two"]),
        (
            '<p>50 <font face="Symbol">m</font>g, <span style="font-family:Symbol">³</span> 2</p>',
            ["50 µg, ≥ 2"],
        ),
        ('<p><span style="text-decoration:line-through">50</span> 25</p>', ["[struck out: 50] 25"]),
        (
            '<p><input type=checkbox checked>DNR <input type="checkbox">Full</p>',
            ["[x] DNR [ ] Full"],
        ),
        ('<p style="margin-top:99999999999px">One</p>', ["One"]),
    ],
    ids=lambda value: str(value)[:20],
)
def test_html_loses_no_word(markup, expected):
    assert lines(markup) == expected


FONTS = (
    r"{\rtf1\deff0{\fonttbl{\f0 Arial;}"
    r"{\f1\froman\fcharset2{\*\panose 0505}Symbol;}{\f2 Wingdings;}}"
)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (r"50 {\f1 m}g}", ["50 µg"]),
        (r"50 \f1\'6d\plain g, K \f1\'b3\f0  5, {\f1\u-3987?}m}", ["50 µg, K ≥ 5, µm"]),
        (r'50 {\field{\*\fldinst SYMBOL 109 \\f "Symbol" \\s 12}{\fldrslt\f1}}g}', ["50 µg"]),
        (r"{\f2\'fe} DNR {\f2\'a8} Full}", ["☑ DNR ☐ Full"]),
        (
            r"10{\super 9}, 2{\super nd}, {\strike 50} 25 \strike a\strike0  b}",
            ["10^9, 2nd, [struck out: 50] 25 [struck out: a] b"],
        ),
        ("One}\nStop warfarin.\nC:\\x", ["One", "Stop warfarin.", "C:\\x"]),
        (r"One}{\rtf1 Two}" + "\0", ["One", "Two"]),
        (r"One}\par Two}", ["One", "Two"]),
        (
            r"One{\footnote Two}{\shp{\*\shpinst{\shptxt Three}}} four}",
            ["One four", "Two", "Three"],
        ),
        (r"One{\pict\bin3 }}}} two}", ["One two"]),
    ],
    ids=lambda value: str(value)[:20],
)
def test_rtf_loses_no_word(body, expected):
    assert lines(FONTS + body) == expected


def test_damaged_rtf_costs_its_row(read, write):
    found = read(write("a.psv", unquoted(r"{\rtf1 \u99999999999?}", "Well.")))
    assert (found.column("text"), found.reasons) == (["Well."], [(2, "its markup is damaged")])
