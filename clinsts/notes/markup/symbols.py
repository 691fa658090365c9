"""Fonts that draw another character than the one stored: in Symbol, `50 mg` reads 50 µg."""

import re

STRUCK_OUT = "[struck out: ", "]"
# Word also stores these fonts' characters from here up.
PRIVATE = 0xF000


def _table(*runs: tuple[int, str]) -> dict[int, str]:
    codes = {first + place: sign for first, signs in runs for place, sign in enumerate(signs)}
    return codes | {PRIVATE + code: sign for code, sign in codes.items()}


_SYMBOL = _table(
    (0x20, " !∀#∃%&∋()*+,-./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾"),
    (0x61, "αβχδεφγηιϕκλµνοπθρστυϖωξψζ{|}~"),
    (0xA1, "ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…"),
    (0xC4, "⊗⊕∅"),
    (0xD6, "√⋅¬∧∨⇔⇐⇑⇒⇓"),
)
# A picture with no entry keeps its private code, so that it is not read as a letter.
_PICTURES = {code: chr(PRIVATE + code) for code in range(0x21, 0x100)}
_WINGDINGS = _PICTURES | _table(
    (0x6C, "●❍■☐☐☐☐"), (0x76, "❖"), (0x78, "☒"), (0xA7, "▪☐"), (0xD8, "➢"), (0xDF, "←→↑↓"),
    (0xE7, "←→↑↓"), (0xFB, "✗✓☒☑"),
)  # fmt: skip
_WINGDINGS_2 = _PICTURES | _table((0x4F, "✗✓☒☑☒☒"), (0xA3, "☐"))


def font_table(name: str) -> dict[int, str] | None:
    """For `str.translate`. None for an ordinary font."""
    name = re.sub(r"[\W_]", "", name.partition(",")[0]).lower()
    if name in ("symbol", "symbolmt", "symbolregular"):
        return _SYMBOL
    known = {"wingdings": _WINGDINGS, "wingdings2": _WINGDINGS_2}
    return known.get(
        name, _PICTURES if name in ("wingdings3", "webdings", "zapfdingbats") else None
    )
