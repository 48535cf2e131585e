"""Text that tokenizers tend to disagree on."""

import random

PARTS = [
    *("a", "Z", "x1", "_", "42", "return", "=>", "zzz", "yyy", "##", "b" * 101, "'s", "'LL", "'re", "$", "`", "^"),
    *(" ", "  ", "\t", "\n", "\r\n", "\x00", "\x0b", "\x1c", "\x7f", "\x85", "\xa0", "\xad"),
    *("\u180e", "\u200b", "\u200d", "\u2028", "\u3000", "\u2581", "\ufeff", "\ufffd", "\ue000", "\u202e"),
    *("<s>", "</s>", "<pad>", "<mask>", "<unk>", "[CLS]", "[MASK]", "[mask]", "[UNK]"),
    *("É", "ÉT", "e\u0301", "\u0323\u0307", "\u0307\u0323", "İ", "\u0131", "ß", "ẞ", "Σ", "ΑΣ", "ǅ", "ﬁ", "\u212b"),
    *("½", "²", "٣", "Ⅷ", "中文", "\U00020000", "かが", "한글", "\u1112\u1161\u11ab", "ไทย", "हिन्दी", "عربي"),
    *("—", "¿", "«", "€", "\u2e4f", "\u1ac0", "😀", "👩\u200d💻", "🇩🇪", "❤\ufe0f", "\U0001d400", "\U0010ffff"),
]


def awkward_texts(draws: random.Random, count: int) -> list[str]:
    """Each has a letter, so that none is blank."""
    sizes = [draws.randint(1, 12) for _ in range(count)]
    return ["".join(draws.sample(["k", *draws.choices(PARTS, k=size)], size + 1)) for size in sizes]


def every_character() -> list[str]:
    """Each code point among letters, digits and spaces, 32 to a text."""
    letters = [chr(point) for point in range(0x110000) if not 0xD800 <= point <= 0xDFFF]
    return ["".join(f"a{c}b 1{c} {c}" for c in letters[at : at + 32]) for at in range(0, len(letters), 32)]
