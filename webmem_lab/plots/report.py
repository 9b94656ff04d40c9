"""A run as one HTML page that holds everything it shows."""

import base64
import io
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from ..analysis import accounting, comparison, exports
from ..analysis.evidence import provenance
from ..errors import WebmemError
from ..records import Episode
from . import failures, results
from .viewer import render

MAX_EXAMPLES = 4


def write_report(
    path: str | Path,
    episodes: pd.DataFrame,
    usage: pd.DataFrame,
    labels: pd.DataFrame,
    open_episode: Callable[[str], Episode],
    baseline: str | None = None,
) -> Path:
    """The baseline is by default the agent named plain, or else the first."""
    if episodes.empty:
        raise WebmemError("This run has no episodes to report yet.")
    agents = list(episodes.agent.unique())
    baseline = baseline or ("plain" if "plain" in agents else agents[0])
    named = ", ".join(agents) if len(agents) < 7 else f"{len(agents)} agents"
    page = render(
        "report.html",
        title=f"{named} on {', '.join(episodes.suite.unique())}",
        provenance=provenance(episodes),
        sections=list(_sections(episodes, usage, labels, baseline)),
        examples=list(islice(_examples(episodes, open_episode, baseline), MAX_EXAMPLES)),
    )
    path, draft = Path(path), Path(f"{path}.part")
    path.parent.mkdir(parents=True, exist_ok=True)
    draft.write_text(page, encoding="utf-8")
    return draft.replace(path)


def _sections(
    episodes: pd.DataFrame, usage: pd.DataFrame, labels: pd.DataFrame, baseline: str
) -> Iterator[dict[str, Any]]:
    figures = [results.success(episodes)]
    if comparison.outcomes(episodes).duplicated(["agent", "stream", "cluster"]).any() and episodes.position.any():
        figures.append(results.learning_curves(episodes))
    if set(episodes.agent) != {baseline}:
        text = (
            "Each agent against the baseline on the same tasks in the same order. Intervals allow for tasks that share "
            "a template and episodes that share a stream. One that spans zero shows neither a gain nor its absence. "
            "Tasks needed: how many it would take to detect a gain of five points."
        )
        table = comparison.compare(episodes, baseline)
        yield _section("Comparison", text, table, results.differences(episodes, baseline))
    text = "By the checker's verdict. An error is a failure of the machinery or of a model's server, and is left out."
    yield _section("Success", text, comparison.success_rates(episodes), *figures)
    if (labels.verdict == "yes").any():
        text = "By the rule labeller, over all tasks. An episode may show several modes."
        yield _section("Failures", text, pd.DataFrame(), failures.failure_rates(episodes, labels))
    if len(usage):
        text = "Means for a task, with the memory's own learning and exploring included."
        yield _section("Cost", text, accounting.cost_by_role(episodes, usage), results.costs(episodes, usage))
    if len(agreement := comparison.judge_agreement(episodes)):
        yield _section("Judge against checker", "A false pass teaches a memory from a failed episode.", agreement)
    if len(errors := episodes[episodes.status == "error"]):
        causes = errors.assign(error=errors.error.str[:200]).value_counts(["agent", "error"]).head(20)
        yield _section("Errors", "The most frequent causes.", causes.reset_index())


def _section(title: str, text: str, table: pd.DataFrame, *figures: Figure) -> dict[str, Any]:
    table = table.loc[:, (table.map(exports.cell_text) != "").any()].rename(columns=lambda name: name.replace("_", " "))
    shown = {"cells": exports.cells(table), "numeric": exports.numeric(table), "figures": list(map(_inline, figures))}
    return {"title": title, "text": text, **shown}


def _inline(fig: Figure) -> str:
    fig.savefig(svg := io.BytesIO(), format="svg", bbox_inches="tight", metadata={"Date": None})
    return f"data:image/svg+xml;base64,{base64.b64encode(svg.getvalue()).decode()}"


def _examples(
    episodes: pd.DataFrame, open_episode: Callable[[str], Episode], baseline: str
) -> Iterator[tuple[str, list[Episode]]]:
    """Losses are sought as wins are, so that the examples do not flatter."""
    rows = comparison.outcomes(episodes)
    pairs = rows.merge(rows[rows.agent == baseline], on=comparison.SAME_TASK, suffixes=("", "_base"))
    kinds = {}
    for agent, own in pairs.groupby("agent", sort=False):
        kinds[f"Solved by {agent}, not by {baseline}"] = own[own.success > own.success_base][["id_base", "id"]]
        kinds[f"Solved by {baseline}, not by {agent}"] = own[own.success < own.success_base][["id_base", "id"]]
    for caption, chosen in {
        "Solved": rows.success == 1,
        "Failed": rows.success == 0,
        "Without a verdict": rows.success.isna(),
    }.items():
        kinds[caption] = rows[chosen][["id"]]
    for caption, candidates in kinds.items():
        for ids in candidates.to_numpy():
            with suppress(WebmemError):  # an export holds only a few episodes whole
                yield caption, [open_episode(name) for name in ids]
                break
