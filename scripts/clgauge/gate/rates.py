"""How well the gate does on runs between which nothing changed."""

from __future__ import annotations

import argparse
import itertools
import os
from collections import defaultdict
from pathlib import Path
from typing import Sequence

from clgauge.gate.compare import compare
from clgauge.gate.findings import JUDGED, Finding, Verdict
from clgauge.gate.options import add_rule_options, rules_from
from clgauge.gate.rules import Rules
from clgauge.json_file import InputError
from clgauge.results import Run, load_run
from clgauge.streams import complain
from clgauge.text import printable

_LEAST_JUDGED = 0.9
_MOST_FALSE_ALARMS = 1 / 200
_ROW = "{:24}{:>9}{:>8}{:>14}{:>15}{:>8}{:>9}"


def main(arguments: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(
        description="Gates each file against each other, one file a side. The files are runs of "
                    "one program on one device, so every 'slower' is a false alarm.",
        epilog="Exit status: 1 if under 90% of the cases are judged, or over 1 in 200 of those is "
               "a false alarm; 2 on unusable input; else 0.")
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
    add_rule_options(parser)
    options = parser.parse_intermixed_args(arguments)
    if len(set(map(os.path.realpath, options.files))) < max(2, len(options.files)):
        parser.error("give two or more files, each once: a file agrees perfectly with itself")
    try:
        timed = _timed_findings([load_run(path) for path in options.files], rules_from(options))
    except InputError as error:
        complain(parser.prog, str(error))
        return 2

    _print_table(timed)
    judged, alarms = _judged(timed), _alarms(timed)
    for finding in alarms:
        print(f"False alarm: {printable(finding.name)} {finding.change:+.1%}")
    met = judged >= _LEAST_JUDGED * len(timed) and len(alarms) <= _MOST_FALSE_ALARMS * judged
    print(f"{'MET' if met else 'MISSED'}: {judged / len(timed):.1%} judged; false alarms in "
          f"{len(alarms):,} of {judged:,} verdicts ({len(alarms) / max(judged, 1):.2%}).")
    return 0 if met else 1


def _timed_findings(runs: Sequence[Run], rules: Rules) -> list[Finding]:
    timed = [finding for base, new in itertools.permutations(runs, 2)
             for finding in compare([base], [new], rules)
             if finding.change is not None and finding.verdict is not Verdict.IGNORED]
    if not timed:
        raise InputError("no case is measured in two of the files")
    return timed


def _print_table(timed: Sequence[Finding]) -> None:
    families: dict[str, list[Finding]] = defaultdict(list)
    for finding in timed:
        families[printable(finding.family)].append(finding)
    print(_ROW.format("Family", "Compared", "Judged", "False alarms", "Median change", "95th",
                      "Largest"))
    for family, findings in [*sorted(families.items()), ("All", timed)]:
        changes = sorted(abs(finding.change or 0) for finding in findings)
        print(_ROW.format(
            family, f"{len(findings):,}", f"{_judged(findings) / len(findings):.1%}",
            len(_alarms(findings)),
            *(f"{changes[round(rank * (len(changes) - 1))]:.1%}" for rank in (0.5, 0.95, 1))))
    print()


def _judged(findings: Sequence[Finding]) -> int:
    return sum(finding.verdict in JUDGED for finding in findings)


def _alarms(findings: Sequence[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.verdict is Verdict.SLOWER]
