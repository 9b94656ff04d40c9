"""A recall among 100,000 skills against a bare numpy product and top-k, in CPU time within one run.

python benchmarks/retrieval.py
"""

import time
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


def main():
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


if __name__ == "__main__":
    main()
