"""Sums up the JUnit file that `meson test` wrote, and says what failed or was skipped."""

import sys
from xml.etree import ElementTree


def reason(case: ElementTree.Element, skipped: ElementTree.Element) -> str:
    """A test that exits with 77 gives its reason as the last line that it prints."""
    printed = case.findtext("system-out") or case.findtext("system-err") or ""
    lines = printed.strip().splitlines()
    return lines[-1] if lines else skipped.get("message", "")


def main(path: str) -> None:
    passed = failed = skips = 0
    for case in ElementTree.parse(path).iter("testcase"):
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
