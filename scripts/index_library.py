#!/usr/bin/env python3
"""Writes the library's text, and an index of its statements by name, as a C file.

Usage: index_library.py OUT.c FILE.jl...

docs/library.md says how statements are laid out, which lets this find them without parsing.
"""

import re
import sys
from functools import reduce
from operator import or_
from pathlib import Path
from typing import Iterator, NamedTuple

TYPE, CONSTANT, METHOD, MACRO = range(4)  # As in vm/load/library.c.
NAME = r"(?:[^\W\d][\w!]*\.)*(?:[^\W\d][\w!]*|[^\w\s(){},]+)"
GUARDED, UNLIMITED, ALL = 3, 255, 2**64 - 1  # As in VmLibrary.


class Guard(NamedTuple):
    fewest: int = 0
    most: int = UNLIMITED
    masks: tuple[int, ...] = (ALL,) * GUARDED


class Statement(NamedTuple):
    name: str
    kind: int
    file: str
    line: int
    text: str
    guard: Guard = Guard()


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


def split_list(text: str) -> list[str]:
    """Gives the items up to a semicolon, or up to the bracket that closes the list."""
    items, depth = [""], 0
    for character in re.sub(r""" "(\\.|[^"])*" | '(\\.|[^'])' """, "0", text, flags=re.X):
        depth += (character in "([{") - (character in ")]}")
        if depth < 0 or (depth == 0 and character == ";"):
            break
        if depth == 0 and character == ",":
            items.append("")
        else:
            items[-1] += character
    return [item.strip() for item in items if item.strip()]


def mask_of(annotation: str, meanings: dict[str, str]) -> int:
    """Gives the bit of each family that the type may stand for. See VmLibrary."""
    head, _, inside = annotation.removeprefix("<:").partition("{")
    if head == "Union" and inside:
        return reduce(or_, [mask_of(member, meanings) for member in split_list(inside)] or [ALL])
    if head == "Type" and inside:
        return mask_of(split_list(inside)[0], meanings)
    if function := re.fullmatch(rf"typeof\(({NAME})\)", head):
        head = function[1]
    elif not re.fullmatch(r"[A-Z_][\w.]*", head) or head in ("Any", "Type", "Union", "Vararg"):
        return ALL
    if head in meanings:
        return mask_of(meanings[head], {k: v for k, v in meanings.items() if k != head})
    return 1 << reduce(lambda code, byte: (code * 31 + byte) % 2**32, head.encode(), 0) % 61


def guard_of(text: str, aliases: dict[str, str]) -> Guard:
    """Gives what a call must be like for a method to be worth parsing."""
    start = re.match(rf"(@(no)?inline )?(function )?(\([^()]*\)|{NAME}(\{{[^()]*\}})?)\(", text)
    if not start:
        return Guard()
    meanings = dict(aliases)
    if variables := re.search(r"\)\s+where (?:\{(.*)|(\S+))", text):
        for variable in split_list(variables[1] or variables[2]):
            name, _, bound = variable.partition("<:")
            meanings[name] = bound or "Any"
    masks, fewest, most = [], 0, 0
    for parameter in split_list(text[start.end() :]):
        if parameter.endswith("...") or "::Vararg" in parameter:
            most = UNLIMITED
            break
        declaration, optional, _ = parameter.partition("=")
        annotation = re.match(r"\w*::(.*)", declaration, re.S)
        masks.append(mask_of(annotation[1].strip(), meanings) if annotation else ALL)
        fewest, most = fewest + (not optional), most + 1
    return Guard(fewest, most, (*masks, *Guard().masks)[:GUARDED])


def filed(statements: list[Statement]) -> list[Statement]:
    """Guards each method, and files one on `Vector` or `Int` under the type that it stands for."""
    aliases = {
        each.name: each.text.partition(" = ")[2].strip()
        for each in statements
        if each.kind == CONSTANT
    }

    def resolved(name: str) -> str:
        found = re.match(NAME, aliases.get(name, ""))
        return resolved(found[0]) if found else name

    return [
        each._replace(name=resolved(each.name), guard=guard_of(each.text, aliases))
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
    rows = "".join(
        f"    {{{offset(e.name)}, {offset(e.file)}, {offset(e.text)}, {len(e.text.encode())}, "
        f"{e.line}, {e.kind}, {e.guard.fewest}, {e.guard.most}, "
        f"{{{', '.join(map(hex, e.guard.masks))}}}}},\n"
        for e in statements
    )
    escaped = "\n".join(
        '    "' + "".join(f"\\{byte:o}" for byte in text[start : start + 32]) + '"'
        for start in range(0, len(text), 32)
    )
    return (
        '#include "vm/load/load.h"\n\n'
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
