"""Runs the calling script's unittest cases, and reports each to Meson in TAP."""

import sys
import unittest


def main():
    cases = unittest.defaultTestLoader.loadTestsFromModule(sys.modules["__main__"])
    cases = [case for group in cases for case in group if "".join(sys.argv[1:]) in case.id()]
    print(f"1..{len(cases)}")
    failed = False
    for number, case in enumerate(cases, 1):
        result = unittest.TestResult()
        case.run(result)
        name = case.id().rpartition(".test_")[2].replace("_", " ")
        skip = "".join(f" # SKIP {reason}" for _, reason in result.skipped)
        print(f"{'ok' if result.wasSuccessful() else 'not ok'} {number} - {name}{skip}", flush=True)
        for _, trace in result.failures + result.errors:
            print(trace, file=sys.stderr)
            failed = True
    sys.exit(failed)
