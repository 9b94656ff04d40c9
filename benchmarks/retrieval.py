"""A recall among 100,000 skills against a bare numpy product and top-k, in CPU time within one run.

    python benchmarks/retrieval.py [--webarena SITE ...] [--run RUN --agent AGENT]

With recorded WebArena sites, or one agent's episodes in a run, it measures the α sweep on those instead.
"""

import argparse
import time
from itertools import combinations
from statistics import median

import numpy as np

import webmem_lab as wl
from webmem_lab.memory.sgdr import Skill

SKILLS, ROUNDS, TARGET = 100_000, 40, 1.5


class RandomEncoder:
    """Seeded unit vectors of MiniLM's size: what they mean does not change what a product costs."""

    name, embedded = "random", 0
    rng = np.random.default_rng(0)

    def encode(self, texts):
        self.embedded += len(texts)
        vectors = self.rng.standard_normal((len(texts), 384), np.float32)
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    def count_tokens(self, text):
        return 0


class RandomMind(wl.Mind):
    encoder = RandomEncoder()


def cpu_seconds(work):
    started = time.process_time()
    work()
    return time.process_time() - started


def report_speed():
    memory, encoder = wl.SGDR(), RandomMind.encoder
    memory.mind = RandomMind()
    for number in range(SKILLS):
        memory.add(Skill(f"skill {number}", wl.Routine(f"skill_{number}", (wl.Action("goto", (f"/{number}",)),))))
    situation = wl.Situation("Find an order", wl.Observation("http://shop.localhost/", "Orders"))
    memory.recall(situation)
    matrix, query = encoder.encode(range(SKILLS)), encoder.encode(["query"])[0]

    def bare():
        return np.argpartition(matrix @ query, -memory.k)[-memory.k :]

    rounds = [(cpu_seconds(lambda: memory.recall(situation)), cpu_seconds(bare)) for _ in range(ROUNDS)]
    ours, theirs = map(median, zip(*rounds, strict=True))
    print(f"recall {ours * 1e3:.1f} ms, bare numpy {theirs * 1e3:.1f} ms: {ours / theirs:.2f} times (target {TARGET})")

    before = encoder.embedded
    memory.add(Skill("one more", wl.Routine("one_more", (wl.Action("go_back"),))))
    seconds = cpu_seconds(lambda: memory.recall(situation))
    texts = encoder.embedded - before - 2  # the goal and the summary
    print(f"the recall after adding a skill: {seconds * 1e3:.1f} ms, {texts} description embedded")


def report_sweep(name, run):
    sweep = wl.alpha_sweep(run, [0, 0.25, 0.5, 0.75, 1]).set_index("alpha")
    sweep["without_mmr"] = wl.alpha_sweep(run, sweep.index, mmr=False).hit_rate.to_numpy()
    print(name, sweep.T.round(3).to_string(), sep="\n")


def report_grouping(episodes):
    groups = wl.analysis.group_by_wording(list(episodes.goal))
    grouped, true = (np.array([a == b for a, b in combinations(labels, 2)]) for labels in (groups, episodes.template))
    print(
        f"{len(set(groups))} groups for {episodes.template.nunique()} templates; of pairs of tasks, "
        f"precision {true[grouped].mean():.1%}, recall {grouped[true].mean():.1%}"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--webarena", nargs="+", default=[], metavar="SITE")
    parser.add_argument("--run")
    parser.add_argument("--agent", default="plain")
    arguments = parser.parse_args()
    for site in arguments.webarena:
        report_sweep(site, run := wl.webarena_runs(site))
        print(f"11 values of α, once embedded: {cpu_seconds(lambda run=run: wl.alpha_sweep(run)):.2f} s")
        report_grouping(run.episodes)
    if arguments.run:
        run = wl.load(arguments.run)
        for suite, rows in run.episodes[run.episodes.agent == arguments.agent].groupby("suite"):
            report_sweep(suite, list(map(run.episode, rows.id)))
    if not (arguments.webarena or arguments.run):
        report_speed()


if __name__ == "__main__":
    main()
