"""Writes Open Image Denoise's weights to a folder, for CMake's RML_DENOISER_WEIGHTS.

The files lie unchanged inside Intel's library, so any build of it that has them will do.
"""

import argparse
import hashlib
import re
import sys
from pathlib import Path

TABLE = Path(__file__).resolve().parent.parent / "models/oidn_weights.txt"
HEADER = b"\xd7\x41\x02\x00"


def extract(library: Path, folder: Path) -> None:
    contents = memoryview(library.read_bytes())
    starts = [match.start() for match in re.finditer(HEADER, contents)]
    rows = [line.split() for line in TABLE.read_text().splitlines() if not line.startswith("#")]
    found = {
        hashlib.sha256(piece := contents[start : start + size]).hexdigest(): piece
        for size in {int(size) for _, size, _ in rows}
        for start in starts
    }
    if missing := [name for name, _, digest in rows if digest not in found]:
        sys.exit(f"{library} does not hold these weights: {', '.join(missing)}")
    folder.mkdir(parents=True, exist_ok=True)
    for name, _, digest in rows:
        (folder / name).write_bytes(found[digest])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path, help="libOpenImageDenoise_core.so.2.5.1")
    parser.add_argument("folder", type=Path)
    args = parser.parse_args()
    extract(args.library, args.folder)
