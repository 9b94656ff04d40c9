"""A run and memories as the first release stored them. Never make them again: later releases must open these."""

from pathlib import Path

import pytest

import webmem_lab as wl

FOLDER = Path(__file__).parents[1] / "fixtures" / "run_format_1"
ENTRIES = {"R2D2": 3, "SGDR": 3, "AGMem": 8, "AWM": 1, "ASI": 1, "CER": 3}


@pytest.fixture(scope="module")
def run():
    return wl.load(FOLDER)


def test_its_tables_and_episodes(run):
    assert run.episodes.template.tolist() == ["set_status", "add_keyword", "set_status"]
    assert [len(table) for table in (run.steps, run.usage, run.recalls)] == [11, 25, 64]
    episodes = list(run)
    assert [len(episode.steps) for episode in episodes] == run.episodes.steps.tolist() == [4, 4, 3]
    assert [step.action.describe()[:200] for e in episodes for step in e.steps] == run.steps.action.tolist()
    pages = [move.before for episode in episodes for move in episode.moves]
    assert all(page.elements and page.content and page.screenshot.startswith(b"\xff\xd8") for page in pages)
    assert "Submit New Entry" in episodes[1]._repr_html_()
    assert set(run.labels.episode) == set(run.episodes.id)


def test_its_memories_go_on_learning(run):
    memories = run.memory("six")
    assert {type(memory).__name__: len(memory.table()) for memory in memories} == ENTRIES
    for memory in memories:
        memory.learn(wl.Experience.of(run.episode(1)))
        assert len(memory.table()) >= ENTRIES[type(memory).__name__]


@pytest.mark.parametrize("kind", [kind for kind in ENTRIES if kind != "AGMem"])  # whose pictures are kept only once
def test_a_saved_memory_recalls(run, kind):
    memory, episode = wl.Memory.load(FOLDER / f"{kind}.json"), run.episode(0)
    assert len(memory.table()) == ENTRIES[kind]
    assert memory.recall(wl.Situation(episode.goal, episode.steps[0].page))
