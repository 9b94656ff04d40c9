"""Fit the weights of SDO's local filter on the tuning half of the recorded WebArena runs.

python benchmarks/fit_filter.py
"""

import json
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp

import webmem_lab as wl
from webmem_lab.agent.sdo import sifting
from webmem_lab.analysis.filtering import half
from webmem_lab.memory.protocol import Situation
from webmem_lab.models.encoder import text_encoder
from webmem_lab.records import mentions

PENALTY = 0.5


def examples(episode):
    """For each step: what was used, or the texts that the answer quotes, among all that the page had."""
    for at, step in enumerate(episode.steps):
        if step.action.name == "send_msg_to_user":
            answer = " ".join(map(str, step.action.args))
            quoted = [len(e.name) > 2 and mentions(answer, e.name) for e in step.page.content]
            kind, needed = (
                "content",
                [q and not mentions(episode.goal, e.name) for q, e in zip(quoted, step.page.content, strict=True)],
            )
        else:
            kind, needed = "elements", [e.ref == step.action.ref != "" for e in step.page.elements]
        if any(needed):
            situation = Situation(episode.goal, step.page, episode.steps[:at])
            yield kind, sifting.cues(situation, kind, episode.goal, text_encoder()), np.array(needed)


def fit(pages):
    """Maximum likelihood of a softmax over each page's elements."""
    names = list(pages[0][0])
    tables = [(np.array(list(cues.values())).T, needed) for cues, needed in pages]

    def loss(weights):
        total, slope = PENALTY * weights @ weights, 2 * PENALTY * weights
        for table, needed in tables:
            scores = table @ weights
            for sign, rows in ((1, slice(None)), (-1, needed)):
                total += sign * (norm := logsumexp(scores[rows]))
                slope += sign * np.exp(scores[rows] - norm) @ table[rows]
        return total, slope

    best = minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B", options={"ftol": 1e-6}).x
    return dict(zip(names, best.round(2).tolist(), strict=True))


if __name__ == "__main__":
    found = {"elements": [], "content": []}
    for site in ("shopping_admin", "shopping", "reddit"):
        for episode in wl.webarena_runs(site):
            for kind, cues, needed in examples(episode) if half(episode) == "tuning" else ():
                found[kind].append((cues, needed))
    weights = {kind: fit(pages) for kind, pages in found.items()}
    Path(sifting.__file__).with_name("weights.json").write_text(json.dumps(weights, indent=1) + "\n", encoding="utf-8")
    print({kind: len(pages) for kind, pages in found.items()}, weights)
