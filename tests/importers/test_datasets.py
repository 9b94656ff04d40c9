"""The fetch is tried only on a repository made here, and on loopback ports."""

import json
import socket
import subprocess

import pytest

import webmem_lab as wl
from webmem_lab.runs import datasets
from webmem_lab.runs.datasets import RESULTS, SETTING, webarena_folder


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("WEBMEM_CACHE", str(tmp_path / "キャッシュ 1"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv(SETTING, raising=False)


def write_tasks(root, numbers, reward=1):
    for number in numbers:
        (root / f"task_{number}").mkdir(parents=True, exist_ok=True)
        summary = json.dumps({"cum_reward": reward, "terminated": True})
        (root / f"task_{number}" / "summary_info.json").write_text(summary, encoding="utf-8")


def test_one_site_is_fetched_at_the_pinned_commit_and_only_once(tmp_path):
    upstream = tmp_path / "upstream"

    def git(*arguments):
        who = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
        return subprocess.check_output(["git", "-C", upstream, *who, *arguments], text=True).strip()

    upstream.mkdir()
    git("init", "-q")
    git("config", "uploadpack.allowFilter", "true")
    for reward in (1, 0):
        write_tasks(upstream / RESULTS, [0, 27, 28, 200], reward)
        git("add", ".")
        git("commit", "-qm", "Record")
    source = {"repository": upstream.as_uri(), "commit": git("rev-parse", "HEAD~")}
    folder = webarena_folder("reddit", **source)
    episodes = wl.load(folder).episodes
    assert (list(episodes.task), list(episodes.success), set(episodes.suite)) == (["27", "28"], [True] * 2, {"reddit"})
    upstream.rename(tmp_path / "gone")
    assert webarena_folder("reddit", **source) == folder


@pytest.mark.parametrize(("listening", "why"), [(False, "connect"), (True, "no answer")])
def test_without_a_network_it_says_so_and_leaves_nothing(tmp_path, monkeypatch, listening, why):
    monkeypatch.setattr(datasets, "ANSWER_SECONDS", 1 if listening else 30)
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        if listening:
            port.listen()
        with pytest.raises(wl.WebmemError, match=f"(?s)could not be fetched.*{why}.*{SETTING}"):
            webarena_folder("reddit", repository=f"http://127.0.0.1:{port.getsockname()[1]}/runs")
    assert not [path for path in tmp_path.glob("*/webarena-runs/*/*") if path.is_dir()]


@pytest.mark.parametrize("layout", ["shopping_admin", RESULTS, "."])
def test_the_setting_names_a_folder_and_nothing_is_fetched(tmp_path, monkeypatch, layout):
    write_tasks(tmp_path / "mine" / layout, [0, 200] if layout == "shopping_admin" else [0, 27, 200])
    monkeypatch.setenv(SETTING, str(tmp_path / "mine"))
    monkeypatch.setattr(datasets, "_fetch", lambda *_: pytest.fail("fetched"))
    episodes = wl.webarena_runs("shopping_admin").episodes
    assert (list(episodes.task), set(episodes.suite)) == (["0", "200"], {"shopping_admin"})
    with pytest.raises(wl.WebmemError, match="no recorded runs of gitlab"):
        wl.webarena_runs("gitlab")


def test_an_unknown_site_gets_the_list_of_sites():
    with pytest.raises(wl.WebmemError, match=r"reddit.*shopping_admin"):
        webarena_folder("../admin")
