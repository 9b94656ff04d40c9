"""The scoreboard as a figure: a row for each claim, and a column for each kind of template."""

from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from ..analysis.claims import CONTRADICTED, INCONCLUSIVE, NEEDS_MODEL, SUPPORTED
from .layout import described, joined, parts_of
from .style import BLUE, FAINT, GREY, INK, RED, figure, stamp

# The fill and the ink of each verdict.
LOOKS = {SUPPORTED: (BLUE, "white"), CONTRADICTED: (RED, "white"), INCONCLUSIVE: (FAINT, INK), NEEDS_MODEL: ("w", GREY)}


def scoreboard(board: pd.DataFrame) -> Figure:
    """Draw `analysis.scoreboard(...)`, or some of its rows."""
    if board.empty:
        raise ValueError("There is nothing to plot: the scoreboard has no rows.")
    parts, lines = parts_of(board, ["split", "demos"]), []
    for paper, rows in board.groupby("paper", sort=False):
        lines += [paper, *rows.claim.unique()]
    size = (3.8 + 3.7 * len(parts), 1.3 + 0.235 * len(lines))
    fig, axes = figure(1, len(parts), size=size, title="The papers' claims", squeeze=False, sharey=True)
    for ax, (group, rows) in zip(axes[0], parts, strict=True):
        ax.set(xlim=(0, 1), ylim=(len(lines) - 0.4, -0.6), xticks=[])
        ax.set_title(described(group), fontsize=10)
        ax.spines[:].set_visible(False)
        ax.tick_params(length=0)
        for row in rows.itertuples():
            _cell(ax, lines.index(row.claim), row)
    axes[0, 0].set_yticks(range(len(lines)), lines, fontsize=9)
    for label in axes[0, 0].get_yticklabels():
        label.set_fontweight("bold" if label.get_text() in set(board.paper) else "normal")
    who = ", ".join("local agent" if model == "local" else model for model in board.model.unique() if model)
    key = "effect [95% interval]; * also after Holm's correction; grey figures do not test their claim"
    return stamp(fig, "measured", "the tasks counted at the right of each row", joined(who, key))


def _cell(ax: Any, place: int, row: Any) -> None:
    ax.axhline(place + 0.5, color=FAINT, linewidth=0.5)
    if not row.pairs and row.verdict == INCONCLUSIVE:
        ax.text(0.01, place, f"inconclusive: {row.note.split(':')[0]}", color=GREY, size=8, va="center")
        return
    fill, ink = LOOKS[row.verdict]
    verdict = row.verdict + " *" * (row.verdict != INCONCLUSIVE and row.p_holm < 0.05)
    ax.barh(place, 0.37, 0.8, color=fill)
    ax.text(0.01, place, verdict, color=ink, size=8, va="center")
    if row.pairs:
        form = "+.1f" if row.unit in ("steps", "reads") else "+,.0f"
        interval = f" [{row.low:{form}}, {row.high:{form}}]" if pd.notna(row.low) else ""
        effect = f"{row.effect:{form}}{interval} {row.unit}".replace("-", "−")
        ax.text(0.39, place, effect, color=GREY if row.verdict == NEEDS_MODEL else INK, size=8, va="center")
        ax.text(1, place, row.pairs, color=GREY, size=7, va="center", ha="right")
