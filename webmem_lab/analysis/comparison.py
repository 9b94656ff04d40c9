"""Agents against each other on the same tasks. Suites, splits and numbers of demonstrations are kept apart."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from .intervals import estimate, holm, kappa, rate_interval, tasks_needed

APART = ("suite", "split", "demos")
SAME_TASK = ["suite", "split", "demos", "seed", "position", "task", "repeat"]
_ASSUMED = {"suite": "", "split": "", "demos": 0, "seed": 0, "position": 0, "attempt": 0, "status": "done"}
_ASSUMED |= dict.fromkeys(("max_steps", "steps", "tokens"), math.nan)


def outcomes(episodes: pd.DataFrame, attempt: str = "last") -> pd.DataFrame:
    """One row for each task that an agent was given: its last attempt, with the costs of all, or its first alone."""
    if attempt not in ("first", "last"):
        raise ValueError(f"attempt is 'first' or 'last', not {attempt!r}.")
    if missing := {"agent", "task", "template", "success"} - set(episodes.columns):
        raise ValueError(f"This is not a table of episodes: it lacks {', '.join(sorted(missing))}.")
    rows = episodes.assign(**{name: value for name, value in _ASSUMED.items() if name not in episodes})
    rows = rows.reset_index(drop=True).fillna({"split": "", "demos": 0, "template": ""})
    # Recordings have no positions, so a task that they hold twice is told apart by its turn.
    rows["repeat"] = rows.groupby(["agent", *SAME_TASK[:-1], "attempt"], dropna=False).cumcount()
    rows["success"] = rows.success.astype("Float64").astype(float).where(rows.status != "error")
    rows["cluster"] = rows.suite + "/" + rows.template.astype(str).where(rows.template != "", rows.task.astype(str))
    rows["stream"] = rows.seed  # across suites too, or a gap between two sites would pass for the luck of a stream
    if attempt == "first":
        return rows[rows.attempt == 0]
    costs = [name for name in ("steps", "actions", "extra_actions", "tokens", "seconds") if name in rows]
    rows[costs] = rows.groupby(["agent", *SAME_TASK], dropna=False)[costs].transform("sum", min_count=1)
    return rows.sort_values("attempt", kind="stable").drop_duplicates(["agent", *SAME_TASK], keep="last").sort_index()


def groups(rows: pd.DataFrame, by: Sequence[str] = APART) -> Iterator[tuple[dict[str, Any], pd.DataFrame]]:
    """The parts of a table that are reported apart, each with what tells it from the others."""
    names = [name for name in ([by] if isinstance(by, str) else by) if name != "demos" or rows.demos.any()]
    if unknown := set(names) - set(rows.columns):
        raise ValueError(f"The table has no column {unknown.pop()!r} to report apart by.")
    for values, part in rows.groupby(names, sort=False, dropna=False) if names else [((), rows)]:
        yield dict(zip(names, values, strict=True)), part


def success_rates(episodes: pd.DataFrame, *, by: Sequence[str] = APART, attempt: str = "last") -> pd.DataFrame:
    """Each agent's success with its 95% interval. To tell two agents apart, use `compare`: pairing is sharper."""
    table = []
    for group, part in groups(outcomes(episodes, attempt), by):
        for agent, rows in part.groupby("agent", sort=False):
            scored = rows.dropna(subset="success")
            rate, low, high = rate_interval(scored.success, scored.cluster, scored.stream)
            counts = {"tasks": len(scored), "errors": int((rows.status == "error").sum())}
            costs = {"steps": scored.steps.mean(), "tokens": scored.tokens.mean()}
            table.append({"agent": agent, **group, "success": rate, "low": low, "high": high, **counts, **costs})
    return pd.DataFrame(table)


def compare(
    episodes: pd.DataFrame,
    baseline: str,
    *,
    metric: str = "success",
    by: Sequence[str] = APART,
    attempt: str = "last",
    gain: float = 0.05,
    level: float = 0.95,
) -> pd.DataFrame:
    """Each other agent minus the baseline, over the tasks that both met at the same place in the same seed's stream.

    `metric` is any numeric column. `by` names the columns whose values are reported apart: leave one out to pool it.
    A pair with an error on either side is counted and left out. `gain` is the one that `tasks_needed` would detect.
    """
    rows = outcomes(episodes, attempt)
    agents = list(rows.agent.unique())
    if baseline not in agents or len(agents) < 2:
        raise ValueError(f"A comparison needs the baseline {baseline!r} and another agent. These ran: {agents}.")
    if metric not in rows or not 0 < level < 1:
        raise ValueError(f"The metric must be one of the table's columns, and the level a share: {metric!r}, {level}.")
    rows = rows.assign(value=rows[metric].astype("Float64").astype(float).where(rows.status != "error"))
    binary = bool(rows.value.dropna().isin([0, 1]).all()) and metric not in ("steps", "tokens")
    table = []
    for group, part in groups(rows, by):
        base = part[part.agent == baseline]
        for agent, own in part[part.agent != baseline].groupby("agent", sort=False):
            table.append({"agent": agent, **group, **_paired(own, base, binary, gain, level)})
    result = pd.DataFrame(table)
    result["p_holm"] = holm(result.p)
    return result


def _paired(own: pd.DataFrame, base: pd.DataFrame, binary: bool, gain: float, level: float) -> dict[str, Any]:
    met = own.merge(base, on=SAME_TASK, suffixes=("", "_base"))
    pairs = met.dropna(subset=["value", "value_base"])
    gaps = pairs.value - pairs.value_base
    found = estimate(gaps, pairs.cluster, pairs.stream, outcomes=binary)
    low, high = found.interval(level)
    needed = math.nan
    if binary and len(pairs) > 1:
        low, high = max(low, -1), min(high, 1)
        design_effect = found.variance / estimate(gaps, outcomes=True).variance
        needed = tasks_needed(gain, (gaps != 0).mean(), max(design_effect, 1), level=level)
    caps = pairs[["max_steps", "max_steps_base"]].dropna()
    cautions = {
        "unequal step caps": (caps.max_steps != caps.max_steps_base).any(),
        f"{len(own) + len(base) - 2 * len(met)} unpaired": len(met) < max(len(own), len(base)),
        "one seed": pairs.stream.nunique() == 1,
        "one template": pairs.cluster.nunique() == 1,
        "several attempts": pairs.attempt.any() or pairs.attempt_base.any(),
    }
    return {
        "baseline_mean": pairs.value_base.mean(),
        "mean": pairs.value.mean(),
        "difference": found.mean,
        "low": low,
        "high": high,
        "p": found.p,
        "p_holm": math.nan,
        "pairs": len(pairs),
        "higher": int((gaps > 0).sum()),
        "lower": int((gaps < 0).sum()),
        "errors": int((own.status == "error").sum()),
        "baseline_errors": int((base.status == "error").sum()),
        "token_ratio": pairs.tokens.sum() / spent if (spent := pairs.tokens_base.sum()) else math.nan,
        "tasks_needed": needed,
        "note": ", ".join(caution for caution, applies in cautions.items() if applies),
    }


def judge_agreement(episodes: pd.DataFrame) -> pd.DataFrame:
    """How far the judge that a memory learns from agrees with the checker. Agents without a judge have no row."""
    table = []
    for agent, rows in episodes.dropna(subset=["success", "judged"]).groupby("agent", sort=False):
        checker, judge = rows.success.astype(bool), rows.judged.astype(bool)
        mistakes = (judge & ~checker).sum(), (checker & ~judge).sum()
        table.append((agent, len(rows), (checker == judge).mean(), kappa(checker, judge), *mistakes))
    return pd.DataFrame(table, columns=["agent", "episodes", "agreement", "kappa", "false_passes", "false_fails"])
