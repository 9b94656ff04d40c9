"""The figures that every study shares. Suites and splits get a panel each, so that they are never blended."""

import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patheffects import withStroke
from matplotlib.ticker import MaxNLocator, PercentFormatter

from ..analysis import accounting, comparison, evidence
from ..analysis.intervals import rate_interval
from .layout import height_for, joined, name_rows, panels_for, parts_of
from .style import AGENT_COLOURS, BLUE, FAINT, GREY, INK, PALETTE, RED, SILVER, colour, colours, figure, stamp


def success(episodes: pd.DataFrame, *, by: Sequence[str] = comparison.APART, attempt: str = "last") -> Figure:
    """Each agent's success rate, with its interval."""
    rates = comparison.success_rates(episodes, by=by, attempt=attempt)
    fig, panels = panels_for(parts_of(rates, by), "Success", height_for(rates.agent), sharex=True)
    shades = colours(rates.agent)
    for ax, rows in panels:
        places = name_rows(ax, rows.agent, [f"{rate:.0%}" if rate == rate else "" for rate in rows.success])
        ax.barh(places, rows.success, height=0.62, color=rows.agent.map(shades))
        ax.hlines(places, rows.low, rows.high, color=INK, path_effects=[withStroke(linewidth=3.5, foreground="white")])
        ax.set(xlim=(0, 1), xlabel="tasks solved")
        ax.xaxis.set_major_formatter(PercentFormatter(1))
    return stamp(fig, episodes, note=joined("lines: 95% intervals", "first attempts only" * (attempt == "first")))


def differences(episodes: pd.DataFrame, baseline: str, *, metric: str = "success", **options: Any) -> Figure:
    """Each agent's paired difference from the baseline. Options are those of `analysis.compare`."""
    table = comparison.compare(episodes, baseline, metric=metric, **options)
    parts = parts_of(table, options.get("by", comparison.APART))
    fig, panels = panels_for(parts, f"{metric.capitalize()}, against {baseline}", height_for(table.agent), sharex=True)
    shades, scale = colours(episodes.agent), 100 if metric == "success" else 1
    unequal = table.note.str.contains("unequal")
    for ax, rows in panels:
        names = rows.agent + unequal[rows.index].map({True: " †", False: ""})
        places = name_rows(ax, names, [f"{gap * scale:+z,.1f}" if gap == gap else "" for gap in rows.difference])
        ax.axvline(0, color=GREY, linewidth=1)
        ax.hlines(places, rows.low * scale, rows.high * scale, color=rows.agent.map(shades), linewidth=2.5)
        faces = rows.agent.map(shades).where(rows.p_holm < 1 - options.get("level", 0.95), "white")
        ax.scatter(rows.difference * scale, places, 60, faces, edgecolors=rows.agent.map(shades), lw=2, zorder=3)
        ax.set_xlabel("paired difference" + ", in points" * (metric == "success"))
    key = f"lines: {options.get('level', 0.95):.0%} intervals; filled: significant after Holm's correction"
    first = "first attempts only" * (options.get("attempt") == "first")
    return stamp(fig, episodes, note=joined(key, "† unequal step caps" * bool(unequal.any()), first))


def learning_curves(episodes: pd.DataFrame, *, by: Sequence[str] = comparison.APART, attempt: str = "last") -> Figure:
    """Success on the first, second, third... task of a template in a stream, so that every point has the same mix."""
    rows = comparison.outcomes(episodes, attempt).sort_values("position", kind="stable")
    rows = rows.assign(met=rows.groupby(["agent", "stream", "cluster", "demos"]).cumcount() + 1)
    fig, panels = panels_for(
        list(comparison.groups(rows, by)), "Success as templates come round again", 2.6, sharey=True
    )
    shades = colours(episodes.agent)
    for ax, part in panels:
        for number, (agent, shade) in enumerate(shades.items()):
            rounds = part[part.agent == agent].dropna(subset="success").groupby("met")
            rates = [(met, *rate_interval(its.success, its.cluster, its.stream)) for met, its in rounds]
            met, rate, low, high = np.array(rates).reshape(-1, 4).T
            met += (number - (len(shades) - 1) / 2) * 0.25 / len(shades)
            ax.vlines(met, low, high, color=shade, alpha=0.35)
            ax.plot(met, rate, color=shade, marker="osD^vP<X>"[number % 9], markersize=5, label=agent, clip_on=False)
        ax.set(ylim=(0, 1), xlabel="time that the template is met", xlim=(0.6, part.met.max() + 0.4))
        ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        ax.yaxis.set_major_formatter(PercentFormatter(1))
        ax.grid(axis="y")
    fig.legend(panels[0][0].lines, shades, loc="outside right center")
    first = "first attempts only" * (attempt == "first")
    return stamp(fig, episodes, note=joined("lines: 95% intervals", first))


def costs(episodes: pd.DataFrame, usage: pd.DataFrame, amount: str = "tokens") -> Figure:
    """What a task costs each agent, by role: in `tokens`, `calls`, or browser `actions` to explore and replay."""
    table = accounting.cost_by_role(episodes, usage)
    roles = sorted(set(table[table[amount] > 0].role), key=lambda role: (role != "actor", role))
    fig, panels = panels_for(
        parts_of(table, ["suite"]), f"Cost in {amount}, by role", height_for(table.agent), sharex=True
    )
    for ax, rows in panels:
        spent = rows.pivot_table(amount, "agent", "role", "sum", sort=False).reindex(columns=roles).fillna(0)
        places = name_rows(ax, spent.index, [f"{total:,.0f}" for total in spent.sum(axis=1)])
        for number, role in enumerate(roles):
            look = {"color": (GREY, *PALETTE)[number % 13], "hatch": "//" * (number // 13), "edgecolor": "white"}
            ax.barh(places, spent[role], 0.62, spent[roles[:number]].sum(axis=1), **look)
        ax.set_xlabel(f"{amount} a task")
        ax.xaxis.set(major_locator=MaxNLocator(4), major_formatter="{x:,.10g}")
    fig.set_figheight(max(fig.get_figheight(), 1.2 + 0.22 * len(roles)))
    fig.legend(panels[0][0].containers, roles, loc="outside right center")
    local = amount == "tokens" and "local" in set(table.by)
    return stamp(fig, episodes, note="a local role's tokens are those of the text that it was given" * local)


def item_life(episodes: pd.DataFrame, recalls: pd.DataFrame, agent: str, seed: int = 0, items: int = 12) -> Figure:
    """A stream's most used items, on the table's first suite: when each was learned, offered and used, to what end."""
    episodes = episodes[(episodes.agent == agent) & (episodes.seed == seed)]
    episodes = episodes[episodes.suite.isin(episodes.suite.head(1))]
    if episodes.empty:
        raise ValueError(f"No episodes are of the agent {agent!r} with seed {seed}.")
    lives = accounting.item_lives(episodes, recalls).head(items)
    events = accounting.item_events(episodes, recalls).merge(lives[accounting.AN_ITEM].reset_index(names="row"))
    fig, ax = figure(size=(8.5, 2 + 0.3 * len(lives)), title=f"The life of what {agent} remembered")
    names = lives.text.str.replace(r"(?s)^def (.*?\)):.*", r"\1", regex=True)  # a skill goes by its signature
    ax.set_yticks(lives.index, [textwrap.shorten(name, 50, placeholder="") or name[:40] for name in names], fontsize=8)
    ax.hlines(lives.index, lives.learned.fillna(-1), episodes.position.max(), color=FAINT, zorder=0)
    ax.scatter(lives.learned.fillna(-1), lives.index, 45, INK, marker=">", label="learned")
    for label, chosen, look in (
        ("offered", events.used == 0, {"c": GREY, "s": 12}),
        ("used; task solved", (events.used > 0) & (events.success == 1), {"c": BLUE, "s": 50}),
        ("used; task failed", (events.used > 0) & (events.success == 0), {"c": RED, "s": 50, "marker": "X"}),
    ):
        ax.scatter(events.position[chosen], events.row[chosen], label=label, **look)
    ax.set(xlabel="position in the stream (−1: before it)", ylim=(max(len(lives), 1) - 0.4, -0.6))
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=4, columnspacing=1, handletextpad=0.1)
    return stamp(fig, episodes, note="" if len(lives) else "nothing was offered")


def published(table: str | pd.DataFrame) -> Figure:
    """A paper's table, by its name in `analysis.published()` or as rows from there."""
    rows = evidence.published(table) if isinstance(table, str) else table
    if rows.agent.nunique() == 1 < rows.site.nunique():
        rows = rows.assign(agent=rows.agent + " on " + rows.site, site="")

    def named(column: str) -> str:
        return ", ".join(filter(None, rows[column].unique()))

    by = ["measure", *(name for name in ("model", "site") if rows[name].nunique() > 1)]
    title = f"{named('paper')} on {named('benchmark')}, as published"
    fig, panels = panels_for(parts_of(rows, by), title, height_for(rows.agent), sharey=True)
    agents = list(rows.agent.unique())
    shades = {agent: colour(agent) if agent.casefold() in AGENT_COLOURS else SILVER for agent in agents}
    units = rows.measure.where(~rows.measure.str.endswith("%"), "%")
    for ax, part in panels:
        name_rows(ax, agents)
        bars = ax.barh(list(map(agents.index, part.agent)), part.value, 0.62, color=part.agent.map(shades))
        ax.bar_label(bars, fmt="%g", padding=3, fontsize=9)
        ax.set_xlim(0, 1.22 * max(rows.value[units == (unit := units[part.index[0]])].max(), 20 * (unit == "%")))
        for agent in set(agents) - set(part.agent):
            ax.text(0, agents.index(agent), " no figure", color=GREY, fontsize=8, va="center")
    sizes = " or ".join(map(str, rows.tasks.dropna().unique()))
    size = f"{sizes} tasks" + " in all" * bool(rows.tasks.isna().any()) if sizes else "not known"
    return stamp(fig, "published", size, joined(named("model"), named("source")))
