"""The top of the page, which is also the whole of the text and Markdown reports."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Sequence

from clgauge.report import summary
from clgauge.report.caveats import run_caveats
from clgauge.report.changes import changes
from clgauge.report.findings import Finding, findings
from clgauge.report.headlines import Entry, case_figures, headlines
from clgauge.report.sections import Section
from clgauge.results import Run


@dataclass(frozen=True)
class Opening:
    names: list[str]
    descriptions: list[str]
    caveats: list[str]
    changes: list[Finding]
    headlines: dict[str, list[Entry]]
    case_figures: dict[str, list[Entry]]  # For the forms that have no table of every case.
    findings: list[Finding]

    @property
    def title(self) -> str:
        return " vs ".join(self.names)

    @property
    def findings_title(self) -> str:
        return f"Findings for {self.names[-1]}" if len(self.names) > 1 else "Findings"


def opening(runs: Sequence[Run], sections: Sequence[Section]) -> Opening:
    names = summary.run_names(runs)
    return Opening(names, [summary.description(run, name) for run, name in zip(runs, names)],
                   run_caveats(runs, names), changes(runs, names, sections), headlines(runs),
                   case_figures(runs), findings(sections, names))
