"""Writes the type matrix: write_matrix.py RML ONNX_TEST_DATA FOLDER [OPERATOR...].

Each version of each operator becomes a case for `rml test`, with a node for every type that its
schema allows. The host interpreter gives the answers. A cell that it cannot run is a hole. So is
a version on which it agrees with no other engine.
"""

import re
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

from cells import allowed_types, schemas, use_for
from examples import Example, examples
from onnx.defs import OpSchema
from references import write_references
from uses import Cell, Use, write_model


def run_on_host(rml: str, schema: OpSchema, uses: list[Use], folder: Path) -> str | None:
    """Leaves a case in `folder`, or returns why it cannot."""
    model, data = folder / "model.onnx", folder / "test_data_set_0"
    shutil.rmtree(folder, ignore_errors=True)
    inputs = [word for file in write_model(schema, uses, model, data) for word in ("-i", str(file))]
    command = [rml, "run", str(model), *inputs, "-o", str(data), "--device", "host"]
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    if run.returncode == 0:
        return None
    shutil.rmtree(folder)
    return " ".join((run.stderr + run.stdout).split()) or f"exit status {run.returncode}"


def write_case(rml: str, schema: OpSchema, uses_of_op: list[Example], folder: Path) -> Counter[str]:
    """Counts its cells by what became of them, and prints the holes."""
    counts: Counter[str] = Counter()

    def hole(cell: Cell, cause: str) -> None:
        counts["holes"] += 1
        print(f"hole: {folder.name} {' '.join(cell)}: {cause}", flush=True)

    uses: dict[Cell, Use] = {}
    for cell in [(v, t) for v, types in allowed_types(schema).items() for t in types]:
        counts["cells"] += 1
        if not any(cell in use.cells for use in uses.values()):
            name = re.sub(r"\W+", "_", "_".join(cell)).rstrip("_")
            if use := use_for(schema, uses_of_op, cell, name):
                uses[cell] = use
            else:
                hole(cell, "no example fits")
    if uses and (cause_of_all := run_on_host(rml, schema, [*uses.values()], folder)):
        causes = {cell: run_on_host(rml, schema, [use], folder) for cell, use in uses.items()}
        for cell, cause in causes.items():
            if cause:
                hole(cell, cause)
        if not any(causes.values()):
            hole(("all", "together"), cause_of_all)
    return counts


def main(rml: str, test_data: str, folder: str, *operators: str) -> int:
    shutil.rmtree(folder, ignore_errors=True)
    known = examples(Path(test_data))
    counts: Counter[str] = Counter(holes=0)
    for schema in schemas():
        if schema.name in operators or not operators:
            case = Path(folder) / f"{schema.name}_{schema.since_version}"
            uses = known.get(schema.name, [])
            counts.update(write_case(rml, schema, uses, case), versions=1)
            for fault in write_references(rml, schema, uses, Path(f"{case}_reference")):
                counts["holes"] += 1
                print(f"hole: {case.name}: {fault}", flush=True)
    print(", ".join(f"{count} {what}" for what, count in counts.most_common()))
    return 1 if counts["holes"] else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
