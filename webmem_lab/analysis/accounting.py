"""What a memory cost, and what became of each thing that it remembered."""

import math

import pandas as pd

from .comparison import outcomes

AN_ITEM = ["agent", "suite", "seed", "memory", "item"]


def cost_by_role(episodes: pd.DataFrame, usage: pd.DataFrame) -> pd.DataFrame:
    """Mean cost of a task for each agent, suite and role, with learning, exploring and every attempt included."""
    tasks = outcomes(episodes).groupby(["agent", "suite"]).size().rename("tasks")
    spent = usage[usage.episode.isin(episodes.id)].assign(tokens=lambda rows: rows.input_tokens + rows.output_tokens)
    amounts = ["calls", "tokens", "image_tokens", "actions"]
    table = spent.groupby(["agent", "suite", "role", "by"], sort=False)[amounts].sum().reset_index()
    table = table.join(tasks, on=["agent", "suite"])
    return table.assign(**{name: table[name] / table.tasks for name in amounts})


def matched_budget(episodes: pd.DataFrame, agent: str, baseline: str = "plain") -> dict[str, int]:
    """Limits that let the baseline spend on acting what `agent` spent in all: `Agent(**matched_budget(...))`.

    The step cap grows by the ratio of their mean tokens. The token cap is the most that either spent on a task.
    """
    rows = outcomes(episodes[episodes.status != "error"])
    own, base = rows[rows.agent == agent], rows[rows.agent == baseline]
    if not (own.tokens.sum() and base.tokens.sum() and base.max_steps.notna().any()):
        raise ValueError(f"Matching a budget needs counted tokens and step caps for both {agent!r} and {baseline!r}.")
    ratio = max(own.tokens.mean() / base.tokens.mean(), 1)
    most = max(own.tokens.max(), base.tokens.max())
    return {"max_steps": math.ceil(base.max_steps.max() * ratio), "max_tokens": int(most)}


def item_events(episodes: pd.DataFrame, recalls: pd.DataFrame, baseline: str | None = None) -> pd.DataFrame:
    """One row for each episode in which an item was offered, with how the baseline did on the same task."""
    rows = recalls[recalls.episode.isin(episodes.id)].drop(columns="success", errors="ignore")
    rows = rows.assign(handed_back=rows.used & ~rows.routine_end.isin(["", "finished"]))
    counts = {"offered": ("used", "size"), "used": ("used", "sum"), "handed_back": ("handed_back", "sum")}
    events = rows.groupby([*AN_ITEM, "episode"], sort=False).agg(
        text=("text", "last"), source=("source", "first"), **counts
    )
    known = episodes.assign(success=episodes.success.astype("Float64").astype(float)).set_index("id")
    events = events.reset_index().join(known[["position", "attempt", "success"]], on="episode")
    events["learned"] = events.source.map(known.position)  # NaN: by exploring, or from a demonstration
    if baseline is None:
        return events
    if baseline not in set(known.agent):
        raise ValueError(f"No agent is named {baseline!r}. These ran: {list(known.agent.unique())}.")
    same = ["suite", "seed", "position", "attempt"]
    theirs = known[known.agent == baseline].groupby(same).success.mean()
    return events.join(theirs.rename("baseline_success"), on=same)


def item_lives(episodes: pd.DataFrame, recalls: pd.DataFrame, baseline: str | None = None) -> pd.DataFrame:
    """One row for each item that was ever offered, the most used first. Times are positions in its stream."""
    events = item_events(episodes, recalls, baseline)
    lives = events.groupby(AN_ITEM, sort=False).agg(
        text=("text", "last"),
        learned=("learned", "min"),
        first_offered=("position", "min"),
        offered_in=("episode", "size"),
        used_in=("used", lambda steps: (steps > 0).sum()),
        handed_back=("handed_back", "sum"),
    )
    followed = events[events.used > 0].groupby(AN_ITEM)[[name for name in events if name.endswith("success")]].mean()
    lives = lives.join(followed.add_suffix("_when_used")).reset_index()
    return lives.sort_values(["used_in", "offered_in"], ascending=False, kind="stable", ignore_index=True)
