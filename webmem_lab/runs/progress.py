"""A progress bar that is one line, in a terminal and in a saved notebook alike."""

import sys
from typing import Any

from tqdm import tqdm


class _Cell:
    """A file for tqdm that rewrites one plain output. Unlike a widget, it shows wherever the notebook is read."""

    def __init__(self) -> None:
        from IPython.display import display

        self._output = display({"text/plain": ""}, raw=True, display_id=True)

    def write(self, text: str) -> None:
        if text.strip():
            self._output.update({"text/plain": text.strip()}, raw=True)


def progress_bar(total: int | None, done: int, shown: bool) -> Any:
    in_notebook = hasattr("IPython" in sys.modules and sys.modules["IPython"].get_ipython(), "kernel")
    return tqdm(
        total=total,
        initial=done,
        disable=not shown,
        file=_Cell() if shown and in_notebook else sys.stderr,
        ascii=False if in_notebook else None,
        bar_format="{percentage:3.0f}%|{bar:24}| {n_fmt}/{total_fmt} tasks [{elapsed}<{remaining}{postfix}]",
        mininterval=0.5 if in_notebook or sys.stderr.isatty() else 15,
        smoothing=0,
    )
