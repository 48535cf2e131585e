"""The rules by which names are made alike, as docs/tokenizers.md states them."""

import re

from harness import ROOT

LISTED = (ROOT / "src" / "tokenize" / "names_alike.cpp").read_text().split("kKeywords")[1]
KEYWORDS = set(re.findall(r'"(\w+)"', LISTED))
LITERAL = r""" "(?:[^"\\\n]|\\.?)*"? | '(?:[^'\\\n]|\\.?)*'? """
COMMENT = r' /\*[\s\S]*?(?:\*/|\Z) | """[\s\S]*?(?:"""|\Z) | //.* | \#(?![A-Za-z]).* '


def alike_tokens(code):
    bare = re.sub(f"(?x) {COMMENT} | ({LITERAL})", lambda found: found[1] or " ", code)
    tokens = re.findall(rf"(?xa) {LITERAL} | [\w$]+ | [^\ \t\r\n]", bare)
    return [
        "v" if re.match("[A-Za-z_$]", token) and token not in KEYWORDS and before != "." and after != "(" else token
        for before, token, after in zip(["", *tokens], tokens, [*tokens[1:], ""], strict=False)
    ]
