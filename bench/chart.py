"""Draws the ratios as bars, on a scale that doubles, with a tick at each target."""

import math
from html import escape
from typing import Any

LEFT, UNIT, ROW, LOWEST, HIGHEST = 330, 46, 18, -2, 8


def x_of(ratio: float) -> float:
    return round(LEFT + UNIT * (min(max(math.log2(ratio), LOWEST), HIGHEST) - LOWEST), 1)


def as_svg(results: list[dict[str, Any]]) -> str:
    rows = [row for row in results if row["peer"] and row["target"]]
    height, width = ROW * (len(rows) + 2), LEFT + UNIT * (HIGHEST - LOWEST + 1)
    parts = [f'<rect width="{width}" height="{height}" fill="white"/>']
    for power in range(LOWEST, HIGHEST + 1):
        x = x_of(2.0**power)
        parts.append(f'<path d="M{x} {ROW}V{height}" stroke="{"#ddd" if power else "#555"}"/>')
        parts.append(f'<text x="{x}" y="13" text-anchor="middle">{2.0**power:g}×</text>')
    for index, row in enumerate(rows):
        y, ends = ROW * (index + 1.5), sorted([x_of(1), x_of(row["ratio"])])
        label = escape(f"{row['title'].replace('`', '')} ({row['peer']['engine']})")
        colour = "#0072b2" if row["ratio"] >= row["target"] else "#e69f00"
        parts += [
            f'<text x="{LEFT - 6}" y="{y + 10}" text-anchor="end">{label}</text>',
            f'<path d="M{ends[0]} {y + 6}H{ends[1]}" stroke="{colour}" stroke-width="11"/>',
            f'<path d="M{x_of(row["target"])} {y - 2}v16" stroke="black" stroke-width="2"/>',
        ]
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}"'
    return "\n".join([opening + ' font-family="sans-serif" font-size="11">', *parts, "</svg>\n"])
