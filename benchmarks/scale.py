"""How costs grow with the number of episodes: each should grow no faster than the work.

    python benchmarks/scale.py [--sizes 1000 10000] [--live 300]

A live study on the admin site gives the disk per step and the process's memory. Its episodes, each copy with pages
and a goal of its own, then fill the larger runs and memories. Times are CPU times.
"""

import argparse
import tempfile
import time
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path
from statistics import median

import pandas as pd
import psutil

import webmem_lab as wl
from webmem_lab.runs.loading import fill
from webmem_lab.runs.packing import pack_memories


class Gauge(wl.Memory):
    """Reads the process's resident memory after each episode."""

    def __init__(self):
        self.megabytes = []

    def recall(self, situation):
        return []

    def learn(self, experience, sandbox=None):
        self.megabytes.append(round(psutil.Process().memory_info().rss / 1e6))


def cpu_ms(work, *args):
    started = time.process_time()
    work(*args)
    return (time.process_time() - started) * 1e3


def copies(episodes, count):
    """No two share a page or a screenshot, so the store can save nothing that it could not in a real study."""
    for number, episode in enumerate(islice(cycle(episodes), count)):

        def own(page, number=number):
            return page and replace(page, text=f"{page.text}\n{number}", screenshot=page.screenshot + b"%d" % number)

        def moves(step):
            return tuple(replace(move, before=own(move.before), after=own(move.after)) for move in step.moves)

        steps = tuple(replace(step, page=own(step.page), moves=moves(step)) for step in episode.steps)
        yield replace(episode, id=str(number), goal=f"{episode.goal} ({number})", steps=steps, final=own(episode.final))


def open_tables(folder):
    run = wl.load(folder)
    return run.episodes, run.steps, run.usage, run.recalls


def measure(episodes, count):
    with tempfile.TemporaryDirectory() as folder:
        stored = cpu_ms(fill, Path(folder), copies(episodes, count), {})
        steps = len(wl.load(folder).steps)
        row = {
            "steps": steps,
            "copy and store, ms a step": stored / steps,
            "disk, kB a step, nothing shared": Path(folder, "run.sqlite").stat().st_size / steps / 1e3,
            "open all four tables, ms": cpu_ms(open_tables, folder),
            "open one episode, ms": cpu_ms(wl.load(folder).episode, count - 1),
        }
    situations = [wl.Situation(episode.goal, episode.steps[0].page) for episode in episodes[:20]]
    for name, memory in {"graph search": wl.R2D2(reflect=False), "skill retrieval": wl.SGDR(verify=False)}.items():
        for episode in copies(episodes, count):
            memory.learn(wl.Experience.of(episode))
        for situation in situations:
            memory.recall(situation)  # so that the encoder's cache holds the queries
        row[f"{name}, ms"] = median(cpu_ms(memory.recall, situation) for situation in situations)
        row[f"{name}: entries"] = len(memory.table())
        row[f"{name}: snapshot, ms"] = cpu_ms(pack_memories, [memory])
    return row


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--sizes", type=int, nargs="+", default=[1000, 10_000])
    parser.add_argument("--live", type=int, default=300, help="episodes in the live study")
    options = parser.parse_args()

    run = wl.study(wl.Agent(memory=[wl.R2D2(), wl.SGDR(), Gauge()]), "admin", tasks=options.live)
    megabytes = run.memory("agent")[-1].megabytes
    marks = sorted({max(1, len(megabytes) * quarter // 4) for quarter in (1, 2, 3, 4)})
    print("resident memory:", ", ".join(f"{megabytes[mark - 1]} MB after {mark} episodes" for mark in marks))
    print(f"disk: {(run.path / 'run.sqlite').stat().st_size / len(run.steps) / 1e3:.1f} kB a step")

    episodes = list(islice((episode for episode in run if episode.status != "error"), 60))
    table = pd.DataFrame({size: measure(episodes, size) for size in options.sizes})
    table["growth"] = table.iloc[:, -1] / table.iloc[:, 0]
    print(table.round(2).to_string())


if __name__ == "__main__":
    main()
