"""Runs `rml test` in a schedule, and checks that every product of every case really used it.

expect_schedule.py RML SCHEDULE ARGUMENT...

The device is the one that RML_DEVICE or an argument names.
"""

import json
import subprocess
import sys

SKIPPED = 77


def main(rml: str, schedule: str, *arguments: str) -> int:
    command = [rml, "test", "--json", "--schedule", schedule, *arguments]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if "has no matrix units" in result.stdout + result.stderr:
        return SKIPPED
    if not result.stdout:
        sys.exit(result.stderr)

    cases = json.loads(result.stdout)["cases"]
    failures = 0
    for case in cases:
        used = set(case["schedules"]) & {"matrix", "tiled", "lanes"}
        if case["status"] != "passed" or used != {schedule}:
            print(f"FAIL {case['name']}: {case['cause'] or f'it used {sorted(used)}'}")
            failures += 1
    print(f"{len(cases) - failures} passed, {failures} failed")
    return 1 if failures else result.returncode


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
