"""The top of the report in plain text or Markdown, for a terminal or a forum."""

from __future__ import annotations

import dataclasses
import textwrap
from typing import Callable, Iterable, Iterator, Sequence

from clgauge.markdown import escaped
from clgauge.report.headlines import Entry
from clgauge.report.opening import Opening
from clgauge.text import shortened

_MOST_LINES_OF_PROSE = 30  # Of changes and findings, so that a usual report fits on a screen.
_COLUMNS = 100
_LONGEST_NAME = 30
_CUT = "(Cut to fit. The HTML page has the rest.)"


def text(opening: Opening) -> str:
    return _fitted(opening, _text_blocks)


def markdown(opening: Opening) -> str:
    return _fitted(opening, _markdown_blocks)


def _fitted(opening: Opening, blocks: Callable[[Opening], Iterator[list[str]]]) -> str:
    """Gives up the last findings, then the smallest changes, but never a warning or a figure."""
    def lines(kept: Opening) -> list[str]:
        return "\n\n".join(map("\n".join, filter(None, blocks(kept)))).splitlines()

    prose = dataclasses.replace(opening, descriptions=[], caveats=[], headlines={}, case_figures={})
    ending = []
    while len(lines(prose)) > _MOST_LINES_OF_PROSE:
        ending = ["", _CUT]
        if prose.findings:
            prose = dataclasses.replace(prose, findings=prose.findings[:-1])
        else:
            prose = dataclasses.replace(prose, changes=prose.changes[:-1])
    kept = dataclasses.replace(opening, changes=prose.changes, findings=prose.findings)
    return "\n".join(lines(kept) + ending) + "\n"


def _table(figures: dict[str, list[Entry]], names: Sequence[str],
           runs: Iterable[int]) -> list[list[str]]:
    """These runs' figures under their names, without the columns that are empty."""
    columns = [["", *figures]]
    for run in runs:
        entries = [row[run] for row in figures.values()]
        columns.append([shortened(names[run], _LONGEST_NAME), *(each.figure for each in entries)])
        columns.append(["", *("; ".join(filter(None, (entry.ratio, entry.note)))
                              for entry in entries)])
    return [list(row) for row in zip(*filter(any, columns))]


def _text_tables(figures: dict[str, list[Entry]], names: Sequence[str]) -> Iterator[list[str]]:
    """One table, or one below another if the runs do not fit side by side."""
    def aligned(runs: range) -> list[str]:
        rows = _table(figures, names, runs)[len(names) == 1:]
        widths = [max(map(len, column)) for column in zip(*rows)]
        return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]

    start = 0
    while start < len(names):
        end = min(start + 2, len(names))  # Two runs are always worth seeing side by side.
        while end < len(names) and max(map(len, aligned(range(start, end + 1)))) <= _COLUMNS:
            end += 1
        yield aligned(range(start, end))
        start = end


def _wrapped(paragraph: str, marker: str = "") -> list[str]:
    return textwrap.wrap(paragraph, _COLUMNS, initial_indent=marker,
                         subsequent_indent=" " * len(marker), break_long_words=False,
                         break_on_hyphens=False)


def _text_blocks(opening: Opening) -> Iterator[list[str]]:
    yield [line for name, description in zip(opening.names, opening.descriptions)
           for line in _wrapped(f"{name}: {description}")]
    yield [line for caveat in opening.caveats for line in _wrapped(caveat, "Warning: ")]
    if opening.changes:
        yield ["What changed", *(line for each in opening.changes
                                 for line in _wrapped(f"{each.topic}: {each.text}", "- "))]
    for figures in filter(None, (opening.headlines, opening.case_figures)):
        yield from _text_tables(figures, opening.names)
    if opening.findings:
        yield [opening.findings_title,
               *(line for number, each in enumerate(opening.findings, 1)
                 for line in _wrapped(f"{each.topic}. {each.text}", f"{number}. "))]


def _markdown_blocks(opening: Opening) -> Iterator[list[str]]:
    yield [f"### {escaped(opening.title)}"]
    yield [f"- **{escaped(name)}:** {escaped(description)}" if len(opening.names) > 1
           else escaped(description)
           for name, description in zip(opening.names, opening.descriptions)]
    yield [f"> - **Warning:** {escaped(caveat)}" for caveat in opening.caveats]
    if opening.changes:
        yield ["#### What changed",
               *(f"- **{escaped(each.topic)}:** {escaped(each.text)}" for each in opening.changes)]
    for figures in filter(None, (opening.headlines, opening.case_figures)):
        head, *rows = _table(figures, opening.names, range(len(opening.names)))
        yield [f"| {' | '.join(row)} |" for row in (
            map(escaped, head), ["--:" if name else ":--" for name in head],
            *(map(escaped, row) for row in rows))]
    if opening.findings:
        yield [f"#### {escaped(opening.findings_title)}",
               *(f"{number}. **{escaped(each.topic)}.** {escaped(each.text)}"
                 for number, each in enumerate(opening.findings, 1))]
