"""The flags that set the gate's rules."""

from __future__ import annotations

import argparse
import math
import re

from clgauge.gate.rules import DEFAULT_THRESHOLD, Rules


def add_rule_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--threshold", action="append", default=[], type=_percentage,
                        metavar="[PATTERN=]PERCENT",
                        help="the slowdown to tolerate (default 5), for all cases or for those "
                             "that match; may be repeated, and the last match wins")
    parser.add_argument("--process-noise", action="append", default=[], type=_percentage,
                        metavar="[PATTERN=]PERCENT",
                        help="how far chance moves a time between processes on this machine, in "
                             "place of what is assumed for one file a side; repeats as --threshold")
    parser.add_argument("--only", action="append", default=[], type=_pattern, metavar="PATTERN",
                        help="leave out every case that does not match; may be repeated")
    parser.add_argument("--ignore", action="append", default=[], type=_pattern, metavar="PATTERN",
                        help="never fail on the cases that match; may be repeated")
    parser.add_argument("--any-launch", action="store_true",
                        help="judge a user's kernel by its times even if its launch changed, or "
                             "may have")


def rules_from(options: argparse.Namespace) -> Rules:
    threshold, case_thresholds = _general_and_own(options.threshold)
    process_noise, case_process_noise = _general_and_own(options.process_noise)
    return Rules(DEFAULT_THRESHOLD if threshold is None else threshold, case_thresholds,
                 options.ignore, process_noise, case_process_noise, options.any_launch,
                 options.only)


def _general_and_own(entries: list[tuple[re.Pattern[str] | None, float]]
                     ) -> tuple[float | None, list[tuple[re.Pattern[str], float]]]:
    general = [value for pattern, value in entries if pattern is None]
    return (general[-1] if general else None,
            [(pattern, value) for pattern, value in entries if pattern is not None])


def _pattern(text: str) -> re.Pattern[str]:
    if not text:
        raise argparse.ArgumentTypeError("the pattern is empty, and would match every case")
    try:
        return re.compile(text)
    except re.error as error:
        raise argparse.ArgumentTypeError(
            f"'{text}' is not a regular expression: {error}") from error


def _percentage(text: str) -> tuple[re.Pattern[str] | None, float]:
    pattern, equals, number = text.rpartition("=")
    try:
        value = float(number.removesuffix("%"))
    except ValueError:
        value = math.nan
    if not 0 <= value < math.inf:
        raise argparse.ArgumentTypeError(f"'{number}' is not a percentage of 0 or more")
    return _pattern(pattern) if equals else None, value / 100
