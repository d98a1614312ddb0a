"""What a reader should know about the comparison as a whole."""

from __future__ import annotations

from typing import Iterator, Sequence

from clgauge import accuracy
from clgauge.gate.compare import Rules, matches
from clgauge.gate.findings import JUDGED, Finding, Verdict
from clgauge.results import Run
from clgauge.text import counted

_SETUP = {"device": "device", "platform": "platform", "driver": "driver",
          "clgauge_version": "clgauge version"}
_MORE_FILES = "Give each side five or more files, from processes run in turn (--base, --new)."


def notes(base: Sequence[Run], new: Sequence[Run], rules: Rules,
          findings: Sequence[Finding]) -> list[str]:
    runs = [*base, *new]
    return [
        *_accuracy_loss(base, new, rules),
        *_method_change(runs),
        *_setup_changes(base, new),
        *(f"{run.path} is from a run that was cut short." for run in runs if not run.finished),
        *(f"The pattern '{pattern.pattern}' matches no case." for pattern in rules.patterns
          if not any(matches(pattern, case) for run in runs for case in run.cases.values())),
        *_launch_advice(findings),
        *_noise_advice(base, new, findings),
    ]


def _accuracy_loss(base: Sequence[Run], new: Sequence[Run], rules: Rules) -> Iterator[str]:
    before, after = ([case for run in side for case in run.cases.values()
                      if not rules.ignores(case)] for side in (base, new))
    if lost := accuracy.losses(before, after):
        yield f"Accuracy fell, which does not fail the gate. {accuracy.described(lost)}"


def _method_change(runs: Sequence[Run]) -> Iterator[str]:
    methods = list(dict.fromkeys(run.method for run in runs if run.method))
    if len(methods) > 1:
        yield (f"The files differ in the method of measuring (versions {' and '.join(methods)}), "
               "which moves some figures and can hide a regression. Record the baseline again "
               "with the same clgauge.")


def _setup_changes(base: Sequence[Run], new: Sequence[Run]) -> Iterator[str]:
    has_device = any(run.about("device") for run in [*base, *new])
    for key, what in (_SETUP if has_device else {"host_name": "host"}).items():
        before, after = (sorted({run.about(key) or "unknown" for run in side})
                         for side in (base, new))
        if before != after:
            yield f"The {what} changed from {' and '.join(before)} to {' and '.join(after)}."
        for side, values in (("base", before), ("new", after)):
            if len(values) > 1:
                yield f"The {side} files mix more than one {what}: {', '.join(values)}."


def _launch_advice(findings: Sequence[Finding]) -> Iterator[str]:
    changed = sum(finding.verdict is Verdict.LAUNCH_CHANGED for finding in findings)
    if changed:
        yield (f"The launch changed in {counted(changed, 'case')}, whose times are not judged. "
               "An edit can change what the flags leave open, such as a buffer's length: each run "
               "prints its whole launch. Give both runs the same --gsize, --lsize, --arg and "
               "--seed, or gate with --any-launch if both launches solve the same problem.")


def _noise_advice(base: Sequence[Run], new: Sequence[Run],
                  findings: Sequence[Finding]) -> Iterator[str]:
    judged = [finding for finding in findings if finding.verdict in (*JUDGED, Verdict.NOISY)]
    noisy = sum(finding.verdict is Verdict.NOISY for finding in judged)
    unknown = sum(finding.noise is None for finding in judged)
    few_files = min(len(base), len(new)) < 5
    if not judged:
        yield "No times were compared."
    if noisy:
        yield (f"The noise is too high to tell for {counted(noisy, 'case')}: a slowdown beyond the "
               "threshold could hide in it. "
               + (_MORE_FILES if few_files else "Quieten the machine, or raise the threshold."))
    if unknown:
        yield (f"The files tell nothing of the noise of {counted(unknown, 'case')}, so the "
               f"threshold alone decided. {_MORE_FILES}")
    elif judged and not noisy and few_files and base[0].about("device_type") == "CPU":
        yield f"On a CPU, times differ far more between processes than within one. {_MORE_FILES}"
