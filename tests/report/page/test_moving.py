"""The URL, the audit's links, the search and the keys."""

from tests.report.charts import chart, scan_of
from tests.report.page.looking import address, focused, in_sight, named
from tests.report.page.ward import APIXABAN, HIGH, IDS, LOW, ODD_ID, texts, ward


def test_back_and_reload_restore_the_patient_the_note_and_the_line(visit):
    page = visit("patients")
    first = page.text_content("#patient")
    page.click("#picker summary")
    page.locator("#patient-list a").nth(3).click()
    (other,) = named(page)
    page.locator("#notes .line.changed").first.click()
    place = {"tab": "patients", "patient": other, "note": f"{other}-2"}
    assert address(page) == place | {"line": str(texts(other)[1].index(HIGH))}
    page.goto("about:blank")
    for come_back in (page.go_back, page.reload):
        come_back()
        assert named(page) == {other} != {first}
        assert page.locator("#notes .text").all_text_contents() == texts(other)
        assert page.text_content(".selected") == HIGH
    page.go_back()
    assert named(page) == {first}
    assert page.locator(".selected").count() == 0


def test_a_link_to_someone_not_in_the_file_shows_nobody_else(visit):
    page = visit("patients", patient="constructor", note="mrn01-2", line=0)
    assert named(page) == {"constructor"}
    assert "--patient constructor" in page.inner_text("#notes")
    page.keyboard.type("jnso")
    assert page.locator("article").count() == 0


def test_every_audit_row_opens_its_line_and_back_returns_to_the_row(visit):
    page, opened, excerpts = visit("audit"), [], 0
    for row in page.locator("#outdated td a").all():
        label = row.text_content()
        row.press("Enter")
        (patient,) = named(page)
        assert label == f"{patient} · {address(page)['note']}"
        assert focused(page) == LOW and in_sight(page, ".selected[data-lead='Pasted back']")
        assert page.text_content("#detail .badge") == "Pasted back"
        excerpts += page.text_content("#patient-size") == "3 of 4 notes"
        opened.append(patient)
        page.go_back()
        assert focused(page) == label
    assert (sorted(opened), excerpts) == (sorted(IDS), len(IDS) - 10)


def test_a_lead_of_any_kind_opens_marked_even_if_it_is_a_plain_copy(visit, write_report):
    copied = {
        "relative_time": ("Foley placed today.", "Stale time"),
        "cloned_vitals": ("T 37.2, HR 88, BP 132/74, RR 16.", "Cloned vitals"),
    }
    text = "\n\n".join(line for line, _ in copied.values())
    scan = scan_of(*(chart(text, "Seen.", text, patient=patient) for patient in IDS[:11]))
    page = visit("audit", write_report(scan, sample_patients=1))
    for kind, (line, name) in copied.items():
        page.click(f".tiles [href$={kind}]")
        assert in_sight(page, f"#{kind} h2")
        page.keyboard.press("Tab")
        page.keyboard.press("Enter")
        page.keyboard.press("o")
        assert (focused(page), page.text_content("#detail .badge")) == (line, name)
        assert in_sight(page, f".selected[data-lead='{name}']")
        page.click("#detail .lead a")
        assert address(page)["note"].endswith("-1") and in_sight(page, "h3:focus")
        page.click("#tabs [data-tab=audit]")


def test_a_groups_count_lists_its_rows_and_any_cell_opens_one(visit):
    page = visit("audit")
    page.locator("#groups tr", has_text="<b>Author</b>").locator("a").click()
    page.locator("#outdated tbody tr:visible ins").click()
    assert named(page) == {ODD_ID}


def test_a_report_of_chosen_patients_holds_nobody_else(visit, write_report):
    report = write_report(ward(), patients=("mrn03",))
    page = visit("", report)
    assert address(page) == {"tab": "changes", "patient": "mrn03"}
    assert [patient for patient in IDS if patient in report.read_text("utf-8")] == ["mrn03"]


def test_one_box_finds_patients_notes_and_words(visit, write_report):
    page = visit("overview", write_report(ward(), sample_patients=len(IDS)))

    def search(words):
        page.fill("#query", words)
        return page.locator("#hits h2").all_text_contents()

    assert search("MRN07") == ["1 patient", "4 notes"]
    assert search("mrn07-3") == ["1 note"]
    assert search("40 furosemide") == [f"{len(IDS)} lines"]
    assert search("onerror") == [f"{len(IDS)} lines", "1 template"]
    assert search("furosemide mrn07") == ["3 lines"]
    assert search("(.*") == []
    assert "Nothing matches" in page.text_content("#search-outcome")
    assert search("cafe PET11") == ["1 line"]
    assert page.locator("mark").all_text_contents() == ["pet11", "café"]
    page.keyboard.press("Enter")
    page.keyboard.press("Enter")
    assert named(page) == {"mrn11"} and "pet11" in focused(page)
    page.go_back()
    assert page.input_value("#query") == "cafe PET11"


def test_typing_in_the_search_box_works_no_shortcut(visit):
    page = visit("patients")
    page.keyboard.type("/jknpsot")
    assert (address(page)["tab"], page.input_value("#query")) == ("search", "jknpsot")
    assert "line" not in address(page)


def test_one_key_reaches_each_change_and_focus_follows(visit):
    page, seen = visit("patients"), []
    for key in "jjjjk":
        page.keyboard.press(key)
        seen.append((focused(page), page.text_content("#position")))
        assert in_sight(page, ".selected")
    assert seen == [
        (HIGH, "Change 1 of 3"),
        (LOW, "Change 2 of 3"),
        (APIXABAN, "Change 3 of 3"),
        (APIXABAN, "No change below"),
        (LOW, "Change 2 of 3"),
    ]
    page.keyboard.press("s")
    assert focused(page) == HIGH and in_sight(page, ".selected")
    page.go_back()
    assert focused(page) == LOW
    page.keyboard.press("ArrowUp")
    assert focused(page) == "Seen on round 29."
    page.keyboard.press("n")
    assert address(page)["note"].endswith("-4") and in_sight(page, "h3:focus")


def test_tab_passes_a_chart_in_one_stop_and_the_keys_can_be_turned_off(visit):
    page = visit("patients")
    page.keyboard.press("j")
    page.keyboard.press("Tab")
    assert page.locator("#detail :focus").count() == 1
    page.keyboard.press("Escape")
    assert focused(page) == HIGH and "line" not in address(page)
    page.uncheck("#letter-keys")
    page.keyboard.press("j")
    assert "line" not in address(page)
