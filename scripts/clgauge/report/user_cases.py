"""The cases of the user's kernels, with their names taken apart."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass
from typing import Iterator, Sequence

from clgauge.report import query
from clgauge.report.chart import Scalars
from clgauge.results import Case, Run
from clgauge.text import number, printable, shortened

_LAUNCH = re.compile(r"/(gsize:[^/]*/lsize:[^/]*|tuned)$")
_SCALAR = re.compile(r"([^:]+):([-+]?(?:\d{1,30}\.?\d*|\.\d+)(?:[eE][-+]?\d\d?)?)")


@dataclass(frozen=True)
class UserCase:
    source: str
    kernel: str
    scalars: Scalars
    case: Case

    @property
    def identity(self) -> str:
        return f"{self.source}/{self.kernel}"

    @property
    def is_reference(self) -> bool:
        return self.case.is_reference


def user_cases(run: Run) -> Iterator[UserCase]:
    for (name,), case in query.matching(run, "user/(.+)"):
        parts = _LAUNCH.sub("", name).split("/")
        scalars: Scalars = ()
        # From the end, since a path may hold anything, and a kernel's name holds no colon.
        while len(parts) > 1 and (scalar := _SCALAR.fullmatch(parts[-1])):
            scalars = ((scalar[1], float(scalar[2])), *scalars)
            parts.pop()
        yield UserCase("/".join(parts[:-1]), parts[-1], scalars, case)


def kernel_names(runs: Sequence[Run]) -> dict[str, str]:
    """By identity: the kernel's own name, with its source where another kernel has that name."""
    kernels = {each.identity: each.kernel for run in runs for each in user_cases(run)}
    uses = Counter(kernels.values())
    return {identity: kernel if uses[kernel] == 1 else identity
            for identity, kernel in kernels.items()}


def spoken(scalars: Scalars) -> str:
    return ", ".join(f"{quoted(name)} = {number(value)}" for name, value in scalars)


def quoted(text: str) -> str:
    """The user's text, fit for a sentence."""
    return shortened(printable(text), 80)


def quoted_cause(reason: str) -> str:
    """Of a build log, the first error says most."""
    lines = reason.splitlines()
    return quoted(next((line for line in lines[1:] if "error:" in line), reason))
