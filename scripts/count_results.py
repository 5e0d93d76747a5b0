"""Sums up the JUnit file that `meson test` wrote, and says what failed or was skipped."""

import re
import sys
from pathlib import Path
from xml.etree import ElementTree


def reason(case: ElementTree.Element, skipped: ElementTree.Element) -> str:
    """A test that exits with 77 gives its reason as the last line that it prints."""
    printed = case.findtext("system-out") or case.findtext("system-err") or ""
    lines = printed.strip().splitlines()
    return lines[-1] if lines else skipped.get("message", "")


def main(path: str) -> None:
    passed = failed = skips = 0
    # Meson copies what a test printed as it is, even the characters that XML forbids.
    text = re.sub("[\x00-\x08\x0b-\x1f\ufffe\uffff]", "", Path(path).read_text(errors="replace"))
    for case in ElementTree.fromstring(text).iter("testcase"):
        name = case.get("name", "").strip("- ")
        skipped = case.find("skipped")
        if case.find("failure") is not None or case.find("error") is not None:
            failed += 1
            print(f"failed: {name}")
        elif skipped is not None:
            skips += 1
            print(f"skipped: {name}: {reason(case, skipped)}".rstrip(": "))
        else:
            passed += 1
    print(f"{passed} passed, {failed} failed, {skips} skipped")


if __name__ == "__main__":
    main(sys.argv[1])
