"""Puts the page's files together as two C strings, between which a run's data goes.

Usage: embed_page.py OUTPUT.c PAGE.html STYLE.css SCRIPT.js...

The scripts are modules, so that a linter can check each. They share one element in the page, and
so lose their `import` lines.
"""

import re
import sys
from pathlib import Path


def literal(text: str) -> str:
    def escaped(line: bytes) -> str:
        return "".join(chr(b) if 32 <= b < 127 and b not in b'"\\?' else f"\\{b:03o}" for b in line)

    return "\n".join(f'"{escaped(line)}"' for line in text.encode().splitlines(keepends=True))


def main(output: str, *inputs: str) -> None:
    page, style, *scripts = (Path(path).read_text(encoding="utf-8") for path in inputs)
    script = re.sub(r"^import [^;]*;\n", "", "\n".join(scripts), flags=re.MULTILINE)
    opening, closing = page.split("/* data */")
    opening = opening.replace("/* style */", style)
    closing = closing.replace("/* script */", script)
    Path(output).write_text(
        f"const char lab_page_opening[] = {literal(opening)};\n"
        f"const char lab_page_closing[] = {literal(closing)};\n"
    )


main(*sys.argv[1:])
