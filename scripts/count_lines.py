#!/usr/bin/env python3
"""Rewrites the line counts in the table of docs/architecture.md, to the nearest hundred."""

import re
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def count(folder: str, pattern: str) -> str:
    lines = sum(file.read_bytes().count(b"\n") for file in (ROOT / folder).rglob(pattern))
    return f"{round(lines, -2):,}" if lines >= 50 else ""


def row(found: re.Match[str]) -> str:
    return (
        f"| `{found[1]}` | {found[2]} | {count(found[1], '*.[ch]')} | {count(found[1], '*.jl')} |"
    )


def main() -> None:
    page = ROOT / "docs" / "architecture.md"
    rows = re.compile(r"^\| `([\w/]+/)` \| ([^|]+) \|[^|]*\|[^|]*\|$", re.M)
    page.write_text(rows.sub(row, page.read_text(encoding="utf-8")), encoding="utf-8")


if __name__ == "__main__":
    main()
