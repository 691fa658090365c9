"""Questions that the tests ask of an open page."""

from urllib.parse import parse_qsl


def address(page):
    section, _, query = page.evaluate("location.hash").removeprefix("#").partition("?")
    return {"tab": section, **dict(parse_qsl(query))}


def named(page):
    """Whom the Patient box, the notes and the URL each name."""
    on_notes = page.locator(".whose").all_text_contents()
    return {page.text_content("#patient"), *on_notes, address(page)["patient"]}


def focused(page):
    return page.evaluate("document.activeElement.textContent")


def in_sight(page, selector):
    """Nothing covers the start of its first line or the end of its last."""
    return page.locator(selector).evaluate("""node => {
        const boxes = [...node.getClientRects()], [first, last] = [boxes[0], boxes.at(-1)];
        const corners = [[first.left + 3, first.top + 3], [last.right - 3, last.bottom - 3]];
        return corners.every(corner => node.contains(document.elementFromPoint(...corner)));
    }""")
