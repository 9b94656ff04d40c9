"""Failure labels as a table: written by the rules or by a model, corrected in a CSV file, and compared."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from ..errors import WebmemError
from ..models.chat import ChatModel
from ..models.mind import Mind, Model, render, reply_field, without_reasoning
from ..records import Episode, Step
from .intervals import kappa
from .rules import NO, NOT_APPLICABLE, RULES, UNKNOWN, VERDICTS, YES, Label, acts_by_coordinates, by_rules

COLUMNS = {"episode": "str", "mode": "str", "verdict": "str", "step": "Int64", "evidence": "str", "labeller": "str"}
KEY = ["episode", "mode"]

EVIDENCE_KEPT = 300  # characters
PAGES_SHOWN = 40_000  # characters, shared among an episode's pages
STEPS_SHOWN = 60
PICTURES_SHOWN = 4


def label_failures(episodes: Iterable[Episode] | Episode, model: Model | str | None = None) -> pd.DataFrame:
    """One row for each episode and failure mode, by the rules or by a model. Episodes that ended in an error get none.

    `episodes` is a run, or some whole episodes. A model sees the episode alone, never the task's solution.
    """
    mind = Mind(ChatModel(model) if isinstance(model, str) else model)
    labeller, name = (partial(_by_model, mind), mind.model.name) if mind.model else (by_rules, "rules")
    rows = [
        (episode.id, mode, label.verdict, label.step, _one_line(label.evidence), name)
        for episode in ([episodes] if isinstance(episodes, Episode) else episodes)
        if episode.status != "error"
        for mode, label in labeller(episode).items()
    ]
    return _table(rows)


def correct_labels(labels: pd.DataFrame, file: str | Path) -> pd.DataFrame:
    """The labels, with those that a CSV file changes replaced and credited to that file.

    The file needs the columns episode, mode and verdict, and may have step and evidence. It may hold only some rows.
    """
    path = Path(file).expanduser()
    known = {(row[0], row[1]): tuple(row) for row in labels[list(COLUMNS)].itertuples(index=False)}
    given: dict[tuple[str, str], Label] = {}
    try:
        for line, cells in _records(path.read_text(encoding="utf-8-sig")):
            key, label = _correction(line, cells, known)
            if given.setdefault(key, label) != label:
                raise ValueError(f"line {line} disagrees with an earlier line on {key[1]} in {key[0]}")
    except UnicodeDecodeError:
        raise WebmemError(f'{path} is not UTF-8 text. In a spreadsheet, save it as "CSV UTF-8".') from None
    except (OSError, ValueError, csv.Error) as error:
        raise WebmemError(f"Cannot read labels from {path}: {getattr(error, 'strerror', error)}") from None
    return _table(
        (*key, *given[key], path.stem) if given.get(key, _label(row)) != _label(row) else row
        for key, row in known.items()
    )


def label_agreement(first: pd.DataFrame, second: pd.DataFrame) -> pd.DataFrame:
    """For each mode, over the episodes on which both labellers said yes or no: their agreement and Cohen's kappa."""
    both = first.merge(second, on=KEY, suffixes=("", "_second"))
    if both.empty:
        raise ValueError("These two tables of labels have no episode in common.")
    table = []
    for mode, rows in both.groupby("mode", sort=False):
        verdicts = rows[["verdict", "verdict_second"]]
        decided = verdicts[verdicts.isin([YES, NO]).all(axis=1)] == YES
        one, other = decided.verdict, decided.verdict_second
        counts = (
            (one & other).sum(),
            (one & ~other).sum(),
            (other & ~one).sum(),
            (verdicts == UNKNOWN).any(axis=1).sum(),
        )
        table.append((mode, len(decided), (one == other).mean(), kappa(one, other), *counts))
    columns = ["mode", "episodes", "agreement", "kappa", "both", "only_first", "only_second", "unknown"]
    return pd.DataFrame(table, columns=columns)


def read_stored(file: Path) -> pd.DataFrame:
    return pd.read_csv(file, dtype=COLUMNS, keep_default_na=False, na_values={"step": [""]}, encoding="utf-8")


def _table(rows: Iterable[tuple[Any, ...]]) -> pd.DataFrame:
    return pd.DataFrame(list(rows), columns=list(COLUMNS), dtype=object).astype(COLUMNS)


def _one_line(text: str) -> str:
    return " ".join(text.encode("utf-8", "replace").decode().replace("\0", " ").split())[:EVIDENCE_KEPT].strip()


def _by_model(mind: Mind, episode: Episode) -> dict[str, Label]:
    modes = [mode for mode in RULES if mode != "grounding" or acts_by_coordinates(episode)]
    steps = list(enumerate(episode.steps))
    steps = steps[: STEPS_SHOWN // 2] + steps[STEPS_SHOWN // 2 :][-STEPS_SHOWN // 2 :]
    room = PAGES_SHOWN // (len(steps) + 2)
    pictures = {n: step.page.screenshot for n, step in steps[-PICTURES_SHOWN:] if step.page.screenshot}
    pictures = pictures if mind.model and mind.model.vision else {}
    prompt = render(
        __file__,
        "label",
        episode=episode,
        modes=modes,
        steps=[
            _shown(n, step, room * (not n or step.page.text != episode.steps[n - 1].page.text)) for n, step in steps
        ],
        last_page=episode.final and episode.final.text[: 2 * room],
        pictured=list(pictures),
    )
    found, _ = mind.insist("labeller", prompt, partial(_parse, modes, len(episode.steps)), list(pictures.values()))
    found = found or dict.fromkeys(modes, Label(UNKNOWN, None, "the model's reply could not be read"))
    return {mode: found.get(mode, Label(NOT_APPLICABLE, None, "no action gave coordinates")) for mode in RULES}


def _shown(number: int, step: Step, room: int) -> dict[str, Any]:
    moves = [
        move.action.describe()[:300] + (f" (failed: {move.after.error[:200]})" if move.failed and move.after else "")
        for move in step.moves
    ]
    page, cut = step.page, " [the rest is not shown]" * (0 < room < len(step.page.text))
    where = {"number": number, "title": page.title[:100], "url": page.url[:200]}
    return {**where, "page": page.text[:room] + cut, "thought": step.thought[:600], "moves": moves}


def _parse(modes: list[str], steps: int, reply: str) -> dict[str, Label]:
    labels, said = {}, without_reasoning(reply)
    for mode in modes:
        line = reply_field(said, mode) or reply_field(said, mode.replace("_", " "))
        parts = re.fullmatch(
            r"(?i)(yes|no|unknown)\b(?!, no or)[\s*|,.:-]*(?:(?:step\s*)?(\d{1,6})\b)?[\s|,.:-]*(.*)", line
        )
        if not parts:
            raise ValueError(f"it has no line `{mode}: yes`, `{mode}: no` or `{mode}: unknown`")
        verdict, step = parts[1].lower(), int(parts[2]) if parts[2] and int(parts[2]) < steps else None
        if verdict == YES and steps and (step is None or not parts[3]):
            raise ValueError(f"the yes for {mode} needs a step from 0 to {steps - 1} and its evidence")
        labels[mode] = Label(verdict, step, parts[3]) if verdict != NO else Label(NO)
    return labels


def _records(text: str) -> Iterator[tuple[int, dict[str, str]]]:
    """Each line's number and cells. The header may stand under a title, and gives away the separator."""
    lines = io.StringIO(text).readlines()
    for skipped, line in enumerate(lines[:50]):
        for separator in ",;\t|":
            header = [_word(heading) for heading in line.split(separator)]
            if {*KEY, "verdict"} <= set(header):
                if twice := [name for name in COLUMNS if header.count(name) > 1]:
                    raise ValueError(f"the column {twice[0]} is given twice")
                reader = csv.reader(lines[skipped + 1 :], delimiter=separator, skipinitialspace=True, strict=True)
                for cells in reader:
                    number = skipped + 1 + reader.line_num
                    if "".join(cells[len(header) :]).strip():
                        raise ValueError(f"line {number} has more cells than the header")
                    if "".join(cells).strip() and list(map(_word, cells)) != header:
                        # An export guards a cell that a spreadsheet would take for a formula with an apostrophe.
                        plain = (re.sub(r"^'(?=[=+\-@])", "", cell.strip()) for cell in cells)
                        yield number, dict(zip(header, plain, strict=False))
                return
    raise ValueError("it has no header with the columns episode, mode and verdict")


def _correction(
    line: int, cells: dict[str, str], known: dict[tuple[str, str], tuple[Any, ...]]
) -> tuple[tuple[str, str], Label]:
    key = cells.get("episode", ""), _word(cells.get("mode", ""))
    if key not in known:
        problem = f"episode {key[0]!r} has no labels" if key[1] in RULES else f"the mode is none of {', '.join(RULES)}"
        raise ValueError(f"line {line}: {problem}")
    spellings = {_word(verdict): verdict for verdict in VERDICTS} | {"n_a": NOT_APPLICABLE}
    spellings |= dict.fromkeys(("y", "true", "1"), YES) | dict.fromkeys(("n", "false", "0"), NO)
    if not (verdict := spellings.get(_word(cells.get("verdict", "")))):
        raise ValueError(f"line {line}: the verdict {cells.get('verdict', '')!r} is none of {', '.join(VERDICTS)}")
    if not (step := re.fullmatch(r"(?:(\d{1,6})(?:[.,]0+)?)?", cells.get("step", ""))):
        raise ValueError(f"line {line}: the step must be a whole number from 0, not {cells['step']!r}")
    old = _label(known[key])
    kept = old if verdict == old.verdict else Label(verdict)  # the old evidence was for the old verdict
    number = kept.step if "step" not in cells else int(step[1]) if step[1] else None
    evidence = _one_line(cells.get("evidence", old.evidence))
    return key, Label(verdict, number, kept.evidence if evidence == old.evidence else evidence)


def _label(row: tuple[Any, ...]) -> Label:
    return Label(row[2], None if pd.isna(row[3]) else int(row[3]), row[4])


def _word(cell: str) -> str:
    return "_".join(re.findall(r"[^\W_]+", cell.casefold()))
