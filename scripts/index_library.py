#!/usr/bin/env python3
"""Writes the library's text, and an index of its statements by name, as a C file.

Usage: index_library.py OUT.c FILE.jl...

docs/library.md says how statements are laid out, which lets this find them without parsing.
"""

import re
import sys
from pathlib import Path
from typing import Callable, Iterator, NamedTuple

TYPE, CONSTANT, METHOD, MACRO = range(4)  # As in VmLibraryEntry.
NAME = r"(?:[^\W\d][\w!]*\.)*(?:[^\W\d][\w!]*|[^\w\s(){},]+)"
NO_GUARDS = {"Any", "Union", "Type", "Vararg"}
WEAK_GUARDS = {"IO", "Integer", "Int64", "UInt64", "Symbol", "Bool", "Function"}


class Statement(NamedTuple):
    name: str
    kind: int
    file: str
    line: int
    text: str
    guard: tuple[int, str] = (0, "")  # See guard_of.


def split_statements(source: str) -> Iterator[tuple[int, str]]:
    """Gives each statement's first line and its text."""
    for found in re.finditer(r"^[^\s#].*\n(?:\n*(?:[ \t]|end\b|[)\]]).*\n)*", source + "\n", re.M):
        yield source.count("\n", 0, found.start()) + 1, found.group()


def method_name(head: str) -> str:
    """Gives the function or the type under which a method is filed."""
    constructed = re.match(r"\(\w*::Type\{(?:<:)?([\w.]+)", head)
    if constructed:
        bound = re.search(rf"where \{{?[^=]*?\b{constructed[1]}<:([\w.]+)", head)
        return bound[1] if bound else constructed[1]
    found = re.match(rf"\(\w*::([\w.]+)|\(({NAME})\)|({NAME})", head)
    if not found:
        raise ValueError("this defines no name")
    return found[1] or found[2] or found[3]


def classify(text: str) -> tuple[str, int]:
    text = re.sub(r"^(@(no)?inline )?(function )?", "", text)
    if found := re.match(r"(?:mutable struct|struct|abstract type) ([\w.]+)", text):
        return found[1], TYPE
    if found := re.match(r"const \(?(\S+?)\)?(\{.*?\})? =", text):
        return found[1], CONSTANT
    if found := re.match(r"macro ((?:\w+\.)*)([\w!]+)", text):
        return f"{found[1]}@{found[2]}", MACRO
    return method_name(text), METHOD


def read_statements(path: Path) -> Iterator[Statement]:
    for line, text in split_statements(path.read_text(encoding="utf-8")):
        try:
            name, kind = classify(text)
        except ValueError as error:
            sys.exit(f"{path}:{line}: {error}")
        yield Statement(name.removeprefix("Base."), kind, path.name, line, text)


def parameters_of(text: str) -> list[str]:
    """Gives the text of each positional parameter of a method."""
    start = re.match(rf"(@(no)?inline )?(function )?(\([^()]*\)|{NAME}(\{{[^()]*\}})?)\(", text)
    parameters, depth = [""], 0
    for character in text[start.end() :] if start else "":
        depth += (character in "([{") - (character in ")]}")
        if depth < 0 or (depth == 0 and character == ";"):
            break
        if depth == 0 and character == ",":
            parameters.append("")
        else:
            parameters[-1] += character
    return parameters


def guard_of(text: str, resolved: Callable[[str], str]) -> tuple[int, str]:
    """Gives a position, and a type that the argument there must be, or be an instance of.

    A call for which that does not hold can leave the method unparsed. Position 0 means none.
    """
    variables = re.search(r"\) where (\{.*?\}(?= =|$)|\S+)", text, re.M)
    guards = [(0, "")]
    for position, parameter in enumerate(parameters_of(text), 1):
        if "=" in parameter or "..." in parameter:
            break
        found = re.search(r"^\s*\w*::(?:Type\{(?:<:)?)?([\w.]+)", parameter)
        if not found:
            continue
        name = found[1]
        if variables and (own := re.search(rf"(?:^|[{{,] ?){name}\b(<:([\w.]+))?", variables[1])):
            name = own[2] or "Any"
        if re.match(r"[A-Z_]", name := resolved(name)) and name not in NO_GUARDS:
            guards.append((position, name))
    return max(guards, key=lambda guard: (guard[0] > 0, guard[1] not in WEAK_GUARDS, -guard[0]))


def filed(statements: list[Statement]) -> list[Statement]:
    """Guards each method, and files one on `Vector` or `Int` under the type that it stands for."""
    aliases = {
        each.name: found[1]
        for each in statements
        if each.kind == CONSTANT and (found := re.search(rf" = ({NAME})", each.text))
    }

    def resolved(name: str) -> str:
        return resolved(aliases[name]) if name in aliases else name

    return [
        each._replace(name=resolved(each.name), guard=guard_of(each.text, resolved))
        if each.kind == METHOD
        else each
        for each in statements
    ]


def as_c(statements: list[Statement]) -> str:
    text = bytearray()
    offsets: dict[str, int] = {}

    def offset(piece: str) -> int:
        if piece not in offsets:
            offsets[piece] = len(text)
            text.extend(piece.encode() + b"\0")
        return offsets[piece]

    # The names lie together, so that a search touches few pages.
    for each in statements:
        offset(each.name)
        offset(each.guard[1])
    rows = "".join(
        f"    {{{offset(e.name)}, {offset(e.file)}, {offset(e.text)}, {len(e.text.encode())}, "
        f"{offset(e.guard[1])}, {e.line}, {e.kind}, {e.guard[0]}}},\n"
        for e in statements
    )
    escaped = "\n".join(
        '    "' + "".join(f"\\{byte:o}" for byte in text[start : start + 32]) + '"'
        for start in range(0, len(text), 32)
    )
    return (
        '#include "vm/vm.h"\n\n'
        f"static const char text[] =\n{escaped};\n\n"
        f"static const struct VmLibraryStatement statements[] = {{\n{rows}}};\n\n"
        f"const VmLibrary stillpoint_library = {{text, statements, {len(statements)}}};\n"
    )


def main() -> None:
    statements = [each for file in sys.argv[2:] for each in read_statements(Path(file))]
    ordered = sorted(filed(statements), key=lambda each: (each.name.encode(), each.kind))
    Path(sys.argv[1]).write_text(as_c(ordered), encoding="utf-8")


if __name__ == "__main__":
    main()
