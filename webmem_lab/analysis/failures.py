"""What failure labels add up to: rates, shifts from a baseline, and where the same tasks went."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from .comparison import APART, SAME_TASK, compare, groups, outcomes
from .intervals import holm, rate_interval
from .rules import NO, NOT_APPLICABLE, RULES, UNKNOWN, YES

# AGMem's two levels, R2D2's split, and the two symptoms that SDO blames on reading too much.
FAMILIES = {
    "state_level": ("cognitive", "visual_state"),
    "action_level": ("hidden_operation", "grounding"),
    "r2d2": ("navigation", "execution"),
    "sdo": ("loop", "goal_drift"),
}
LEVELS = ("state_level", "action_level")  # these also serve as modes: any of their two
MODES = tuple(RULES)


def with_labels(episodes: pd.DataFrame, labels: pd.DataFrame) -> pd.DataFrame:
    """The episodes, with a column of verdicts for each mode and level. An episode without labels has none."""
    if labels.duplicated(["episode", "mode"]).any():
        raise ValueError("These labels give some episode a mode twice. Pass one labeller's at a time.")
    wide = labels.pivot(index="episode", columns="mode", values="verdict").reindex(columns=list(MODES))
    if not episodes.id.isin(wide.index).any():
        raise ValueError("None of these episodes has labels. Pass the labels of the same run: run.labels.")
    for level in LEVELS:
        verdicts = [YES, UNKNOWN, NO]
        found = [(wide[list(FAMILIES[level])] == verdict).any(axis=1) for verdict in verdicts]
        wide[level] = np.select(found, verdicts, NOT_APPLICABLE)
    return episodes.join(wide, on="id")


def failure_rates(
    episodes: pd.DataFrame, labels: pd.DataFrame, *, modes: Sequence[str] = MODES, by: Sequence[str] = APART
) -> pd.DataFrame:
    """The share of all tasks, solved ones too, that show each mode, and the share that could not be decided.

    A mode that applies to none of an agent's tasks has no rate.
    """
    table = []
    for group, part in groups(outcomes(with_labels(episodes, labels)), by):
        for mode in _checked(modes):
            for agent, own in part.groupby("agent", sort=False):
                rows = own[own[mode].isin([YES, NO, UNKNOWN])]
                rate = rate_interval(rows[mode] == YES, rows.cluster, rows.stream) if len(rows) else (np.nan,) * 3
                found = dict(zip(("rate", "low", "high"), rate, strict=True))
                unknown = (rows[mode] == UNKNOWN).mean()
                table.append({"agent": agent, **group, "mode": mode, **found, "unknown": unknown, "tasks": len(rows)})
    return pd.DataFrame(table)


def failure_shifts(
    episodes: pd.DataFrame,
    labels: pd.DataFrame,
    baseline: str,
    *,
    modes: Sequence[str] = MODES,
    by: Sequence[str] = APART,
) -> pd.DataFrame:
    """Each agent's paired difference from the baseline in each mode's rate. Below zero is fewer failures.

    Each is worked out twice, with unknown as no and as yes. The difference is the first, and the interval spans both.
    """
    rows, tables = with_labels(episodes, labels), []
    for mode in _checked(modes):
        least, most = (
            compare(rows.assign(shown=rows[mode].map({YES: 1, NO: 0, UNKNOWN: doubt})), baseline, metric="shown", by=by)
            for doubt in (0, 1)
        )
        agreed = np.maximum(least.p, most.p).mask(least.difference * most.difference < 0, 1)
        spanned = {"low": np.minimum(least.low, most.low), "high": np.maximum(least.high, most.high), "p": agreed}
        tables.append(least.loc[:, :"pairs"].join(least.note).assign(mode=mode, **spanned))
    table = pd.concat(tables, ignore_index=True)
    table.insert(1, "mode", table.pop("mode"))
    return table.assign(p_holm=holm(table.p))


def failure_flow(
    episodes: pd.DataFrame, labels: pd.DataFrame, before: str, after: str, modes: Sequence[str] = FAMILIES["r2d2"]
) -> pd.DataFrame:
    """One row for each task that both agents met, with its outcome and its episode under each.

    An outcome is "solved", or else the first of `modes` that the episode shows, or else "other".
    """
    rows = outcomes(with_labels(episodes, labels)).dropna(subset=["success", *_checked(modes)])
    if missing := {before, after} - set(rows.agent):
        raise ValueError(f"No agent with labels is named {missing.pop()!r}. These have: {list(rows.agent.unique())}.")
    shown = [rows.success == 1, *(rows[mode] == YES for mode in modes)]
    rows = rows.assign(outcome=np.select(shown, ["solved", *modes], "other"))
    sides = [
        rows[rows.agent == agent].rename(columns={"outcome": side, "id": f"{side}_episode"})
        for side, agent in (("before", before), ("after", after))
    ]
    pairs = sides[0].merge(sides[1][[*SAME_TASK, "after", "after_episode"]], on=SAME_TASK)
    return pairs[[*APART, "seed", "task", "before", "after", "before_episode", "after_episode"]]


def episodes_behind(
    episodes: pd.DataFrame, labels: pd.DataFrame, mode: str, agent: str, verdict: str = YES, **where: Any
) -> pd.DataFrame:
    """The episodes that make up one bar, each with its step and evidence. `where` picks a panel: `suite="admin"`."""
    rows = outcomes(with_labels(episodes, labels))
    for column, value in {"agent": agent, **where}.items():
        if column not in rows or value not in set(rows[column]):
            raise ValueError(f"No episode has {column} = {value!r}.")
        rows = rows[rows[column] == value]
    rows = rows[rows[_checked([mode])[0]] == verdict]
    own = labels[labels["mode"].isin(FAMILIES.get(mode, [mode])) & (labels.verdict == verdict)]
    rows = rows[["id", "template", "goal", "success"]].astype({"success": "boolean"})
    return rows.merge(own.drop_duplicates("episode").rename(columns={"episode": "id"})[["id", "step", "evidence"]])


def _checked(modes: Sequence[str]) -> list[str]:
    modes = [modes] if isinstance(modes, str) else list(modes)
    if unknown := [mode for mode in modes if mode not in (*MODES, *LEVELS)]:
        raise ValueError(f"There is no failure mode {unknown[0]!r}. Choose from: {', '.join((*MODES, *LEVELS))}.")
    return modes
