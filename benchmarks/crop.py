"""The crop against one bare box around all changed pixels, in CPU time within one run.

    python benchmarks/crop.py [RUN ...] [--agent AGENT] [--retrieval]

With runs or recordings that have screenshots, it also measures the crop's quality on their clicks or, with
--retrieval, what each visual memory retrieves. Without any, it times a drawn 1920x1080 page.
"""

import argparse
import time

import cv2
import numpy as np

import webmem_lab as wl
from webmem_lab.memory.agmem.pictures import pixels


def drawn_page(seed):
    page, rng = np.full((1600, 1920, 3), 245, np.uint8), np.random.default_rng(seed)
    for y in range(30, len(page), 28):
        cv2.putText(page, "".join(rng.choice(list("abcdefghijk  "), 150)), (300, y), 0, 0.6, (30, 30, 30), 1)
    return page


def drawn_pairs():
    """A menu that opens, a scroll and a navigation."""
    page = drawn_page(0)
    menu = cv2.rectangle(page[:1080].copy(), (400, 300, 300, 200), (255, 255, 255), -1)
    return [(page[:1080], after, (450, 310)) for after in (menu, page[300:1380], drawn_page(1)[:1080])] * 10


def recorded_pairs(run):
    for move in (move for episode in run for move in episode.moves):
        if move.point and move.before.screenshot and move.after and move.after.screenshot:
            yield pixels(move.before.screenshot), pixels(move.after.screenshot), move.point


def bare_box(before, after, point):
    return cv2.boundingRect(cv2.cvtColor(cv2.absdiff(before, after), cv2.COLOR_RGB2GRAY))


def milliseconds(work, pair):
    started = time.process_time()
    work(*pair)
    return (time.process_time() - started) * 1e3


def report_speed(pairs):
    ours, bare = np.transpose([[milliseconds(work, pair) for work in (wl.crop_change, bare_box)] for pair in pairs])
    median, slow = np.percentile(ours, [50, 95])
    print(f"crop: median {median:.1f} ms, 95th percentile {slow:.1f} ms, {median / np.median(bare):.1f} bare boxes")


def report_quality(run):
    for use_point in (True, False):
        clicks = wl.analysis.crop_quality(run, use_point)
        print(
            f"{'with' if use_point else 'without'} the point: holds {clicks.holds_click.sum()} of {len(clicks)} clicks "
            f"({clicks.holds_click.mean():.1%}); {clicks.area.isna().sum()} have no crop; "
            f"median area {clicks.area.median():.1%}, median coverage {clicks.coverage.median():.1%}"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="*")
    parser.add_argument("--agent", help="only this agent's episodes")
    parser.add_argument("--retrieval", action="store_true")
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    if not arguments.runs:
        report_speed(drawn_pairs())
    for path in arguments.runs:
        run = wl.load(path)
        chosen = run.episodes[run.episodes.agent == arguments.agent] if arguments.agent else run.episodes
        if chosen.empty:
            parser.error(f"{path} has no episodes of {arguments.agent}")
        for suite, rows in chosen.groupby("suite"):
            print(suite, flush=True)
            episodes = list(map(run.episode, rows.id))
            if arguments.retrieval:
                print(wl.analysis.visual_retrieval(episodes).T.round(3).to_string(), flush=True)
            else:
                report_speed(recorded_pairs(episodes))
                report_quality(episodes)


if __name__ == "__main__":
    main()
