"""Sums up `llvm-cov export` by folder, and fails if the coverage of lines is below its floor."""

import json
import sys
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PRODUCT = ["gc", "vm", "ffi", "cuda", "embed", "lab", "cli"]
FLOORS = {"gc": 95, "ffi": 95, "all": 90}


def main() -> int:
    lines: Counter[str] = Counter()
    covered: Counter[str] = Counter()
    for file in json.load(sys.stdin)["data"][0]["files"]:
        parts = Path(file["filename"]).resolve().relative_to(ROOT).parts
        for folder in (parts[0], "all") if parts[0] in PRODUCT and "example" not in parts else ():
            lines[folder] += file["summary"]["lines"]["count"]
            covered[folder] += file["summary"]["lines"]["covered"]
    short = False
    for folder in [*PRODUCT, "all"]:
        share, floor = 100 * covered[folder] / lines[folder], FLOORS.get(folder, 0)
        remark = f", below {floor}%" if share < floor else ""
        print(f"{folder:6} {covered[folder]:6} of {lines[folder]:6} lines  {share:5.1f}%{remark}")
        short |= share < floor
    return short


if __name__ == "__main__":
    sys.exit(main())
