"""Cases of the operators that ONNX Runtime adds to ONNX, whose answers it gives."""

from typing import Any

from suite import Case, Input, Suite

Attributes = dict[str, Any]


def contrib(case: Suite, op: str, *inputs: Input, **attributes: Any) -> Case:
    return case(op, *inputs, **{"domain": "com.microsoft", "opset": 17, **attributes})


def check(case: Suite, op: str, *inputs: Input, fixed_too: bool = False, **attributes: Any) -> None:
    made = contrib(case, op, *inputs, **attributes)
    made.gives(*made.runtime_answers(), dynamic_only=not fixed_too)
