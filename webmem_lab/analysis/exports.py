"""Tables for papers and spreadsheets. Text in them stays text: no formula, markup or command survives."""

import re
from pathlib import Path
from typing import Any

import pandas as pd

_LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
_LATEX |= {"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "*": "{*}"} | {c: f"\\{c}" for c in "&%$#_{}"}


def export_table(table: pd.DataFrame, path: str | Path) -> Path:
    """Write CSV, Markdown or LaTeX (booktabs), as the path's ending says. Only CSV keeps every digit."""
    path, writers = Path(path), {".csv": _csv, ".md": _markdown, ".tex": _latex}
    if path.suffix.lower() not in writers:
        raise ValueError(f"A table is exported as {', '.join(writers)}, and {path.name} is none of them.")
    labelled = any(table.index.names) or not pd.api.types.is_integer_dtype(table.index)
    text = writers[path.suffix.lower()](table.reset_index() if labelled else table)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8", errors="replace", newline="")
    return path


def cell_text(value: Any) -> str:
    if value is None or value is pd.NA or value != value:
        return ""
    if isinstance(value, float):
        return f"{value:.3g}" if abs(value) < 100 else f"{value:.0f}"
    return " ".join(str(value).split())


def _csv(table: pd.DataFrame) -> str:
    def inert(value: Any) -> Any:
        return f"'{value}" if isinstance(value, str) and re.match(r"[\t\r]|\s*[=+\-@]", value) else value

    text = table.astype(object).map(inert).rename(columns=inert).to_csv(index=False, lineterminator="\r\n")
    return f"\ufeff{text}"  # without this mark, Excel reads UTF-8 as its local encoding


def _markdown(table: pd.DataFrame) -> str:
    head, *body = ([re.sub(r"[\\`*_\[\]<>|$~&]", r"\\\g<0>", cell) for cell in row] for row in cells(table))
    rule = ["---:" if right else "---" for right in numeric(table)]
    return "".join(f"| {' | '.join(row)} |\n" for row in (head, rule, *body))


def _latex(table: pd.DataFrame) -> str:
    head, *body = (" & ".join(cell.translate(str.maketrans(_LATEX)) for cell in row) + r" \\" for row in cells(table))
    columns = "".join("r" if right else "l" for right in numeric(table))
    return "\n".join(
        [rf"\begin{{tabular}}{{{columns}}}", r"\toprule", head, r"\midrule", *body, r"\bottomrule", "\\end{tabular}\n"]
    )


def cells(table: pd.DataFrame) -> list[list[str]]:
    return [list(map(cell_text, row)) for row in (table.columns, *table.itertuples(index=False))]


def numeric(table: pd.DataFrame) -> list[bool]:
    return list(map(pd.api.types.is_numeric_dtype, table.dtypes))
