"""Three kinds of evidence, never blended: a paper's figure, our analysis of others' runs, and our own runs."""

from typing import Literal

import pandas as pd

from ..settings import BUNDLED

Evidence = Literal["published", "recorded", "measured"]

SPLITS = {"dev": "tuned-on templates", "test": "held-out templates"}


def provenance(episodes: pd.DataFrame) -> str:
    """One line on what a table of episodes is evidence of: its kind and size, who acted, where, and with what help."""

    def values(column: str) -> list[str]:
        return [str(value) for value in episodes[column].dropna().unique() if value != ""] if column in episodes else []

    def most(column: str) -> int:
        return max((int(float(value)) for value in values(column)), default=0)

    kinds, demos = values("evidence") or ["measured"], most("demos")
    errors = int((episodes["status"] == "error").sum()) if "status" in episodes else 0
    facts = [
        " and ".join(kinds).capitalize(),
        f"n = {counted(len(episodes) - errors, 'episode')}" + (f", and {counted(errors, 'error')}" if errors else ""),
        ", ".join("local agent" if model == "local" else model for model in values("model")),
        ", ".join(values("suite")),
        " and ".join(SPLITS.get(split, split) for split in values("split")),
        counted(len(values("seed")), "seed") if kinds == ["measured"] and values("seed") else "",
        "up to " * (len(values("demos")) > 1) + f"{counted(demos, 'demonstration')} a template" if demos else "",
        f"up to {most('attempt') + 1} attempts" if most("attempt") else "",
    ]
    return " · ".join(filter(None, facts))


def counted(n: int, noun: str) -> str:
    return f"{n:,} {noun}{'' if n == 1 else 's'}"


def published(table: str | None = None) -> pd.DataFrame:
    """The papers' own figures, one a row, or those of one table. All are second-hand: see each row's `note`."""
    rows = pd.read_csv(BUNDLED / "data" / "published.csv", encoding="utf-8", dtype={"tasks": "Int64"})
    rows = rows.fillna({"model": "", "site": ""})
    if table is not None and table not in set(rows.table):
        raise ValueError(f"There is no published table {table!r}. Choose from: {', '.join(rows.table.unique())}.")
    return rows if table is None else rows[rows.table == table].reset_index(drop=True)
