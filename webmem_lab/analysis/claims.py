"""The papers' claims, each as a comparison between agents named as the presets, and what some runs say of them."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import pandas as pd

from .comparison import compare, outcomes
from .failures import FAMILIES, LEVELS, MODES, failure_shifts, with_labels
from .intervals import estimate, holm
from .rules import NO, YES

SUPPORTED, INCONCLUSIVE, CONTRADICTED = "supported", "inconclusive", "contradicted"
NEEDS_MODEL = "needs a capable model"

MARGIN = 0.05  # "no better" holds if a gain this large is ruled out
FOUR_MODES = FAMILIES["state_level"] + FAMILIES["action_level"]
UNITS = {"steps": "steps", "steps_to_success": "steps", "actor_tokens": "tokens", "page_reads": "reads"}

Test = dict[str, Any]


@dataclass(frozen=True)
class Claim:
    """`agent` is higher or lower than `baseline` in each of `metrics`. With no baseline, the first metric leads."""

    text: str
    agent: str
    baseline: str = "plain"
    says: Literal["higher", "lower", "no better"] = "higher"
    metrics: tuple[str, ...] = ("success",)
    needs: Literal["", "model", "vision"] = ""  # what it is a claim about, which the local agent is not
    sites: float = 0.0  # the share of suites on which it must hold; with none, suites are pooled
    where: str = ""  # a column that picks the episodes


CLAIMS = {
    "R2D2": (
        Claim("Most of a plain agent's failures are in navigation", "plain", "", metrics=FAMILIES["r2d2"]),
        Claim("R2D2 solves more than a plain agent", "r2d2"),
        Claim("R2D2 has fewer navigation failures", "r2d2", says="lower", metrics=("navigation",)),
        Claim("Learning from failures beats successes only", "r2d2", "successes-only"),
        Claim("R2D2 solves more than tree search", "r2d2", "tree-search", needs="model"),
        Claim(
            "It succeeds in fewer steps than tree search",
            "r2d2",
            "tree-search",
            "lower",
            ("steps_to_success",),
            "model",
        ),
    ),
    "SGDR": (
        Claim("SGDR solves more than a plain agent", "sgdr"),
        Claim("It gains on four sites in five", "sgdr", sites=0.8),
        Claim("SGDR solves more than CER", "sgdr", "cer"),
        Claim("SGDR solves more than ASI", "sgdr", "asi"),
        Claim("SGDR solves more than AWM", "sgdr", "awm"),
        Claim("It takes fewer steps than a plain agent", "sgdr", says="lower", metrics=("steps",)),
        Claim("It takes fewer steps than CER", "sgdr", "cer", "lower", ("steps",)),
        Claim("Retrieving at every step beats once a task", "sgdr", "once-per-task"),
        Claim("α = 0.5 beats the task alone (α = 1)", "sgdr", "alpha-1"),
        Claim("α = 0.5 beats the state alone (α = 0)", "sgdr", "alpha-0"),
        Claim("MMR beats the plain top k", "sgdr", "no-mmr"),
        Claim("Windows beat whole-trajectory skills", "sgdr", "whole-trajectory"),
        Claim("Windows beat single-action skills", "sgdr", "single-action"),
        Claim("Verifying skills helps (an open question)", "sgdr", "unverified"),
    ),
    "Budget study": (
        Claim("AWM is no better than a budget-matched agent", "awm", "budget-matched", "no better"),
        Claim("ASI is no better than a budget-matched agent", "asi", "budget-matched", "no better"),
    ),
    "AGMem": (
        Claim("AGMem solves more than a plain agent", "agmem"),
        Claim("On the web it solves no more (reading notes)", "agmem", says="no better"),
        Claim("Subtasks and recovery add to crops alone", "agmem", "crop-only"),
        Claim("Whole screenshots solve more than no memory", "full-image", needs="vision"),
        Claim("Crops solve more than whole screenshots", "crop-only", "full-image", needs="vision"),
        Claim("Whole screenshots lower state-level failures", "full-image", "plain", "lower", LEVELS[:1], "vision"),
        Claim("Whole screenshots raise action-level failures", "full-image", "plain", "higher", LEVELS[1:], "vision"),
        Claim("AGMem lowers all four failure modes", "agmem", "plain", "lower", FOUR_MODES, "vision"),
        Claim("On the web, grounding is the leading mode", "plain", "", "higher", FOUR_MODES[::-1], "vision"),
    ),
    "SDO": (
        Claim("SDO shows the actor fewer tokens", "sdo", says="lower", metrics=("actor_tokens",)),
        Claim("SDO reads the page less often", "sdo", says="lower", metrics=("page_reads",)),
        Claim("Reading less spares context rot: it solves more", "sdo", needs="model"),
        Claim("Reading less spares loops", "sdo", says="lower", metrics=("loop",), needs="model"),
        Claim("Reading less spares goal drift", "sdo", says="lower", metrics=("goal_drift",), needs="model"),
        Claim("Interrupted, a plain agent does no better than SDO", "plain", "sdo", "no better", where="interrupted"),
    ),
}


def scoreboard(*runs: Any, labels: Sequence[pd.DataFrame] | pd.DataFrame | None = None) -> pd.DataFrame:
    """One row for each claim, split and number of demonstrations: the verdict, the effect and its 95% interval.

    Runs are never pooled: a claim is tested in the one that has most pairs for it. Drifted episodes are left out.
    `labels` replaces each run's own, with corrected ones or a model's.
    """
    given = [run.labels for run in runs] if labels is None else [labels] if isinstance(labels, pd.DataFrame) else labels
    if not runs or len(given) != len(runs):
        raise ValueError("A scoreboard needs one or more runs, and a table of labels for each if any is given.")
    settings: dict[tuple[str, int], list[tuple[pd.DataFrame, pd.DataFrame]]] = {}
    for run, its_labels in zip(runs, given, strict=True):
        for setting, rows in _measures(run).groupby(["split", "demos"]):
            settings.setdefault(setting, []).append((rows, its_labels))
    if not settings:
        raise ValueError("These runs have no episodes on an unchanged site to test a claim with.")
    table = pd.DataFrame(
        {"paper": paper, "claim": claim.text, "split": split, "demos": demos, **_judged(claim, sources)}
        for (split, demos), sources in sorted(settings.items())
        for paper, claims in CLAIMS.items()
        for claim in claims
    )
    tested = table.pop("p").where(table.verdict != NEEDS_MODEL)
    table.insert(len(table.columns) - 1, "p_holm", tested.groupby([table.split, table.demos]).transform(holm))
    return table


def _measures(run: Any) -> pd.DataFrame:
    rows = run.episodes[~run.episodes.drifted]
    actor = run.usage[run.usage.role == "actor"].groupby("episode")[["input_tokens", "image_tokens"]].sum()
    return rows.assign(
        actor_tokens=rows.id.map(actor.input_tokens),
        page_reads=rows.id.map(run.steps.groupby("episode").page_reads.sum()),
        steps_to_success=rows.steps.where(rows.success.fillna(False)),
        has_model=rows.model != "local",
        has_vision=(rows.model != "local") & (rows.id.map(actor.image_tokens) > 0),
    )


def _judged(claim: Claim, sources: list[tuple[pd.DataFrame, pd.DataFrame]]) -> Test:
    agents = [name for name in (claim.agent, claim.baseline) if name]
    blank = {"verdict": INCONCLUSIVE, **dict.fromkeys(("effect", "low", "high"), math.nan)}
    blank |= {"unit": UNITS.get(claim.metrics[0], "points"), "pairs": 0, "model": "", "p": math.nan}
    blank["note"] = f"not run: needs {' beside '.join(agents)}" + f", {claim.where}" * bool(claim.where)
    found = []
    for episodes, labels in sources:
        rows = episodes[episodes.agent.isin(agents) & (episodes[claim.where] if claim.where else True)]
        able = not claim.needs or (rows if len(rows) else episodes)[f"has_{claim.needs}"].any()
        result = dict(blank)
        if set(rows.agent[rows.status != "error"]) == set(agents):
            result |= {"model": ", ".join(rows.model.unique()), **_deciding(claim, list(_tests(claim, rows, labels)))}
        found.append((bool(able), result["pairs"], result if able else result | {"verdict": NEEDS_MODEL}))
    return max(found, key=lambda candidate: candidate[:2])[2]


def _tests(claim: Claim, rows: pd.DataFrame, labels: pd.DataFrame) -> Iterator[Test]:
    """The parts of a claim: one for each metric and, if it speaks of sites, for each suite."""
    by = ["suite"] if claim.sites else []
    if not claim.baseline:
        yield from _leads(claim.metrics, outcomes(with_labels(rows, labels)))
        return
    for metric in claim.metrics:
        if metric in (*MODES, *LEVELS):
            table = failure_shifts(rows, labels, claim.baseline, modes=[metric], by=by)
        else:
            table = compare(rows, claim.baseline, metric=metric, by=by)
        for test in table.to_dict("records"):
            yield test | {"part": test.get("suite", metric)}


def _leads(modes: Sequence[str], rows: pd.DataFrame) -> Iterator[Test]:
    """By how much the first mode is more frequent than each other one, among the failures that both decide."""
    for rival in modes[1:]:
        failed = rows[(rows.success == 0) & rows[[modes[0], rival]].isin([YES, NO]).all(axis=1)]
        lead = (failed[modes[0]] == YES).astype(float) - (failed[rival] == YES)
        found = estimate(lead, failed.cluster, failed.stream, outcomes=True)
        low, high = pd.Series(found.interval()).clip(-1, 1)
        test = {"difference": found.mean, "low": low, "high": high, "p": found.p, "pairs": len(failed)}
        yield test | {"part": rival, "note": f"lead over {rival}, among failures"}


def _deciding(claim: Claim, tests: list[Test]) -> Test:
    """Of the parts that must hold, the one that fares worst speaks for the claim."""
    order, sign = [SUPPORTED, INCONCLUSIVE, CONTRADICTED], 1 if claim.says == "higher" else -1
    tests.sort(key=lambda t: (order.index(_verdict(claim, t)), not t["pairs"], -sign * t["difference"]))
    test = tests[math.ceil((claim.sites or 1) * len(tests)) - 1]
    notes = [
        f"weakest part: {test['part']}" * (len(tests) > 1),
        test["note"] if test["pairs"] else "no task decides it",
    ]
    verdict, scale = _verdict(claim, test), 1 if claim.metrics[0] in UNITS else 100
    if claim.sites and len(tests) < 2:
        verdict, notes = INCONCLUSIVE, ["one site only"]
    effect = {"effect": test["difference"] * scale, "low": test["low"] * scale, "high": test["high"] * scale}
    p = math.nan if claim.says == "no better" else test["p"]
    return {"verdict": verdict, **effect, "pairs": test["pairs"], "p": p, "note": ", ".join(filter(None, notes))}


def _verdict(claim: Claim, test: Test) -> str:
    above, below = test["low"] > 0, test["high"] < (MARGIN if claim.says == "no better" else 0)
    holds, fails = (above, below) if claim.says == "higher" else (below, above)
    return CONTRADICTED if fails else SUPPORTED if holds else INCONCLUSIVE
