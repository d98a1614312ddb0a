"""Fills the HTML template."""

from __future__ import annotations

import base64
from pathlib import Path
from typing import Sequence

import jinja2

from clgauge.report import draw, style, summary
from clgauge.report.chart import Plot, Roofline
from clgauge.report.sections import Section
from clgauge.results import Outcome, Run


def render_page(runs: Sequence[Run], sections: Sequence[Section]) -> str:
    names = summary.run_names(runs)

    def image(plot: Plot, wide: bool = False) -> str:
        svg = draw.render(plot, names, "svg", wide)
        return f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}" if svg else ""

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent), autoescape=True,
        undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    return environment.get_template("page.html.j2").render(
        runs=runs, names=names, sections=sections, image=image, colour=style.colour,
        is_roofline=lambda plot: isinstance(plot.first, Roofline),
        facts=summary.facts, headlines=summary.headlines, tables=summary.tables(runs),
        failures=summary.problems(runs, Outcome.FAILED),
        skips=summary.problems(runs, Outcome.SKIPPED))
