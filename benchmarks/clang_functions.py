"""Lists the functions that clang finds, through the C interface of the libclang in this environment."""

import ctypes
import re
import sys
import tempfile
from collections.abc import Iterator, Sequence
from ctypes import POINTER, Structure, byref, c_char_p, c_int, c_uint, c_void_p
from pathlib import Path
from typing import Any


class Cursor(Structure):
    _fields_ = (("kind", c_int), ("extra", c_int), ("data", c_void_p * 3))


class Location(Structure):
    _fields_ = (("data", c_void_p * 2), ("offset", c_uint))


class Range(Structure):
    _fields_ = (("data", c_void_p * 2), ("start", c_uint), ("end", c_uint))


class Text(Structure):
    _fields_ = (("data", c_void_p), ("flags", c_uint))


Visitor = ctypes.CFUNCTYPE(c_int, Cursor, Cursor, c_void_p)
SIGNATURES: dict[str, tuple[Any, list[Any]]] = {
    "createIndex": (c_void_p, [c_int, c_int]),
    "parseTranslationUnit": (c_void_p, [c_void_p, c_char_p, POINTER(c_char_p), c_int, c_void_p, c_uint, c_uint]),
    "disposeTranslationUnit": (None, [c_void_p]),
    "getTranslationUnitCursor": (Cursor, [c_void_p]),
    "visitChildren": (c_uint, [Cursor, Visitor, c_void_p]),
    "getCursorLocation": (Location, [Cursor]),
    "getCursorExtent": (Range, [Cursor]),
    "getRangeStart": (Location, [Range]),
    "getExpansionLocation": (None, [Location, POINTER(c_void_p), *[POINTER(c_uint)] * 3]),
    "getCursorSpelling": (Text, [Cursor]),
    "getFileName": (Text, [c_void_p]),
    "getCString": (c_char_p, [Text]),
    "disposeString": (None, [Text]),
}
FUNCTIONS = {8, 21, 24, 25, 26, 30}  # function, method, constructor, destructor, conversion, template
BODIES = {202, 224}  # a block, or `try`
SKIP, RECURSE = 1, 2
KEEP_GOING = 0x200  # after a missing header


class Clang:
    def __init__(self, files: Sequence[Path]) -> None:
        library = ctypes.CDLL(str(min(Path(sys.prefix, "lib").glob("libclang.so*"))))
        self.call: dict[str, Any] = {name: getattr(library, f"clang_{name}") for name in SIGNATURES}
        for name, (result, arguments) in SIGNATURES.items():
            self.call[name].restype, self.call[name].argtypes = result, arguments
        self.index = self.call["createIndex"](0, 0)
        self.sources = {str(file): file.read_bytes() for file in files}

    def text(self, value: Text) -> str:
        text = (self.call["getCString"](value) or b"").decode()
        self.call["disposeString"](value)
        return str(text)

    def place(self, location: Location) -> tuple[str, int, int]:
        """The file, the line and the offset."""
        file, line, offset = c_void_p(), c_uint(), c_uint()
        self.call["getExpansionLocation"](location, byref(file), byref(line), None, byref(offset))
        return self.text(self.call["getFileName"](file)), line.value, offset.value

    def start(self, cursor: Cursor) -> tuple[str, int, int]:
        return self.place(self.call["getRangeStart"](self.call["getCursorExtent"](cursor)))

    def definition(self, function: Cursor, body: Cursor) -> tuple[str, int, int, str] | None:
        """None if a macro or the compiler wrote its name or its body."""
        file, line, offset = self.place(self.call["getCursorLocation"](function))
        name = self.text(self.call["getCursorSpelling"](function))
        name = name if name.startswith("operator") else name.split("<")[0]
        source = self.sources.get(file, b"")
        is_written = source.startswith(re.split(r"(?<=.)\W", name)[0].encode(), offset)
        has_body = source.startswith((b"{", b"try"), self.start(body)[2])
        return (file, self.start(function)[1], line, name) if is_written and has_body else None

    def definitions(self, unit_file: Path, flags: Sequence[str]) -> set[tuple[str, int, int, str]]:
        arguments = (c_char_p * len(flags))(*(flag.encode() for flag in flags))
        unit = self.call["parseTranslationUnit"](
            self.index, bytes(unit_file), arguments, len(flags), None, 0, KEEP_GOING
        )
        found = set()

        def visit(cursor: Cursor, parent: Cursor, _: int) -> int:
            if cursor.kind in BODIES and parent.kind in FUNCTIONS and (one := self.definition(parent, cursor)):
                found.add(one)
            return RECURSE if self.place(self.call["getCursorLocation"](cursor))[0] in self.sources else SKIP

        self.call["visitChildren"](self.call["getTranslationUnitCursor"](unit), Visitor(visit), None)
        self.call["disposeTranslationUnit"](unit)
        return found


def list_functions(files: Sequence[Path], flags: Sequence[str]) -> Iterator[tuple[str, int, int, str]]:
    """The file, the first line, the line of the name, and the name. The headers are compiled together, as C++."""
    clang = Clang(files)
    built_in = max(Path(sys.prefix, "lib", "clang").glob("*/include"))
    standard = [f"-isystem{built_in}", f"--gcc-toolchain={sys.prefix}", "--target=x86_64-conda-linux-gnu"]
    standard += [f"--sysroot={sys.prefix}/x86_64-conda-linux-gnu/sysroot", "-ferror-limit=0", "-w", *flags]
    headers = [file for file in files if file.suffix.startswith(".h")]
    found = set()
    with tempfile.TemporaryDirectory() as folder:
        together = Path(folder, "headers.cpp")
        together.write_text("".join(f'#include "{header}"\n' for header in headers))
        for unit in [together, *(file for file in files if file not in headers)]:
            found |= clang.definitions(unit, standard if unit.suffix == ".c" else ["-std=c++20", *standard])
    yield from sorted(found)
