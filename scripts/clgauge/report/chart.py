"""What a plot shows, apart from how it is drawn."""

from __future__ import annotations

import enum
from dataclasses import dataclass, field
from typing import Dict, Sequence

Curve = Dict[float, float]
USER_GROUP = "your kernels"


class Axis(enum.Enum):
    COUNT = "count"
    BYTES = "bytes"


@dataclass(frozen=True)
class Chart:
    """One run's part of a plot. The charts of several runs overlay when their slugs agree."""

    slug: str
    title: str
    unit: str
    advice: str


@dataclass(frozen=True)
class Lines(Chart):
    x_label: str
    curves: dict[str, Curve]
    x_axis: Axis = Axis.COUNT


@dataclass(frozen=True)
class Bars(Chart):
    values: dict[str, float]
    units: dict[str, str] = field(default_factory=dict)  # For bars whose unit differs.


@dataclass(frozen=True)
class Stacks(Chart):
    stages: Sequence[str]
    values: dict[str, list[float]]  # One value per stage.


@dataclass(frozen=True)
class Kernel:
    name: str
    group: str  # Kernels of one group solve one problem, and share a marker.
    intensity: float  # Operations per byte.
    flops: float


@dataclass(frozen=True)
class Roofline(Chart):
    peak_flops: float
    bandwidth: float
    kernels: list[Kernel]

    def roof(self, intensity: float) -> float:
        return min(self.peak_flops, self.bandwidth * intensity)


@dataclass(frozen=True)
class Plot:
    """The same chart from every run that has it, by the run's position among the files."""

    charts: dict[int, Chart]

    @property
    def first(self) -> Chart:
        return next(iter(self.charts.values()))
