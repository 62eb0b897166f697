"""A measured figure, and the most that it may be."""

import sys
from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    target: float
    unit: str
    detail: str

    def __str__(self) -> str:
        verdict = "within" if self.value <= self.target else "MISSES"
        figures = f"{self.value:.2f}{self.unit}, {verdict} {self.target}{self.unit}"
        return f"{self.name}: {figures} ({self.detail})"


def exit_if_missed(figures: Iterable[Figure]) -> None:
    if missed := [figure.name for figure in figures if figure.value > figure.target]:
        sys.exit("\n".join(["These miss their targets:", *missed]))
