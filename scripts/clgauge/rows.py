"""The rows of a result file, as its JSON has them."""

from __future__ import annotations

import math
from collections import defaultdict
from typing import Any, Dict

from clgauge.json_file import InputError

Row = Dict[str, Any]
_SECONDS_PER_UNIT = {"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1.0}
_RANGE = (1e-30, 1e30)  # Wider than any real time or rate, and ratios within it cannot overflow.


def named_rows(document: Row, key: str) -> list[Row]:
    rows = document.get(key, [])
    if not isinstance(rows, list):
        raise InputError(f'"{key}" is not a list')
    for number, row in enumerate(rows, 1):
        if not isinstance(row, dict) or not isinstance(row.get("name"), str):
            raise InputError(f'entry {number} of "{key}" has no name')
    return rows


def rows_by_case(document: Row) -> dict[str, list[Row]]:
    """Each case's repetitions and aggregates, by its full name."""
    found: dict[str, list[Row]] = defaultdict(list)
    for row in named_rows(document, "benchmarks"):
        if row.get("aggregate_name") not in ("BigO", "RMS"):  # Fits over a family, not cases.
            found[case_name(row)].append(row)
    return found


def case_name(row: Row) -> str:
    return text(row, "run_name") or text(row, "name")


def central_rows(rows: list[Row]) -> list[Row]:
    """Those whose median stands for a case: its repetitions, or else its median or mean."""
    repetitions = [row for row in rows if row.get("run_type") != "aggregate"]
    return repetitions or aggregates(rows, "median") or aggregates(rows, "mean")


def aggregates(rows: list[Row], statistic: str) -> list[Row]:
    return [row for row in rows if row.get("aggregate_name") == statistic]


def seconds(row: Row) -> float:
    """The time of an iteration. It is NaN where `real_time` is neither 0 nor a possible time."""
    if "real_time" not in row:
        raise InputError(f"{case_name(row)} has no real_time")
    unit = text(row, "time_unit")
    if unit not in _SECONDS_PER_UNIT:
        raise InputError(f"{case_name(row)} has time_unit {unit!r}; expected ns, us, ms or s")
    time = row["real_time"]
    return float(time) * _SECONDS_PER_UNIT[unit] if time == 0 or is_positive(time) else math.nan


def is_number(value: object) -> bool:
    return isinstance(value, float) and math.isfinite(value)


def is_positive(value: object) -> bool:
    """Whether it can be a time or a rate."""
    return isinstance(value, float) and _RANGE[0] < value < _RANGE[1]


def text(row: Row, key: str) -> str:
    return str(row.get(key) or "")
