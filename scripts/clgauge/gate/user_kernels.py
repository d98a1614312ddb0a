"""Whether two sides' times for a user's kernel may be compared, though its source was edited."""

from __future__ import annotations

import itertools
import re
from collections import defaultdict
from typing import Sequence

from clgauge.gate.findings import Verdict
from clgauge.results import Case

_NAME = re.compile(r"(?P<kernel>user/.+)/(?P<sizes>gsize:[^/]*/lsize:[^/]*|tuned)", re.DOTALL)


def pair_resized_kernels(sides: dict[str, tuple[list[Case], list[Case]]]) -> None:
    """Editing a user's kernel can change its chosen sizes, and so its name. It has not vanished."""
    unmatched: dict[str, list[str]] = defaultdict(list)
    for name, (before, after) in sides.items():
        parts = _NAME.fullmatch(name.removesuffix("/manual_time"))
        if parts and not (before and after):
            unmatched[parts["kernel"]].append(name)
    for names in unmatched.values():
        # The base's names were entered first.
        if len(names) == 2 and sides[names[0]][0] and sides[names[1]][1]:
            sides[names[0]][1].extend(sides.pop(names[1])[1])


def mixed_versions(base: Sequence[Case], new: Sequence[Case]) -> str:
    """Says if a side holds a stale file, which could pass for that side's fastest process."""
    for side, cases in (("base", base), ("new", new)):
        versions = {case.fingerprint: str(case.path) for case in cases}
        if len(versions) > 1:
            return (f"the {side} files hold more than one version of it, as in "
                    f"{' and '.join(versions.values())}")
    return ""


def obstacle(base: Sequence[Case], new: Sequence[Case],
             seeds_differ: bool) -> tuple[Verdict, str] | None:
    """Why these measured cases did not time the same launch, or may not have."""
    if base[0].name != new[0].name:
        return Verdict.LAUNCH_CHANGED, f"{_sizes(base[0])} became {_sizes(new[0])}"
    edited = was_edited(base, new)
    if any(one.launch_differs(other) for one, other in itertools.combinations([*base, *new], 2)):
        # A file without `problem_hash` has only the fingerprint, which covers each fill's kind, to
        # show that another seed gave other draws of the same inputs.
        if seeds_differ and not edited and not all(case.problem_hash for case in [*base, *new]):
            return None
        return Verdict.LAUNCH_CHANGED, ("its sizes, scalars, lengths or inputs differ"
                                        + (", as does the seed" if seeds_differ else ""))
    if edited and not all(case.launch_hash for case in [*base, *new]):
        return Verdict.KERNEL_CHANGED, (
            "its source or its launch differs, and an older clgauge's file does not tell which; "
            "record that file again")
    return None


def was_edited(base: Sequence[Case], new: Sequence[Case]) -> bool:
    return len({case.fingerprint for case in [*base, *new]}) > 1


def _sizes(case: Case) -> str:
    parts = _NAME.fullmatch(case.name)
    return parts["sizes"] if parts else case.name
