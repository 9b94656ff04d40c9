import os
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

import webmem_lab as wl
from webmem_lab.cli import app

ROOT = Path(__file__).parents[2]


def call(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def test_run_and_report(url, tmp_path):
    (tasks := tmp_path / "tasks.csv").write_text(f"goal,start_url,expected_url\nOpen red,{url},/red\n", "utf-8")
    study = ["run", "--suite", tasks, "--agent", "plain", "--agent", "cer", "--out", tmp_path / "run"]
    assert call(*study, "--max-tokens", 1).exit_code == 0
    assert "Against plain" in call(*study).stdout
    assert wl.load(tmp_path / "run").episodes.agent.tolist() == ["plain", "cer"]
    assert "Against cer" in call("report", tmp_path / "run", "--baseline", "cer", "--out", tmp_path / "a.html").stdout
    assert "<html" in (tmp_path / "a.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("report nowhere", "There is no run"),
        ("run --suite admin --agent r2d3 --out run", "There is no agent 'r2d3'"),
        ("run --suite amdin --agent plain --out run", "There is no suite 'amdin'"),
        ("run --suite admin --agent plain --tasks 0 --out run", "tasks must be"),
        ("run --suite admin --agent plain --vision --out run", "name it with --model"),
    ],
)
def test_an_error_is_one_message(tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    result = call(*arguments.split())
    assert result.exit_code == 1 and message in result.stderr and len(result.stderr.splitlines()) == 1


def test_no_browser(url, tmp_path, monkeypatch):
    monkeypatch.setenv("WEBMEM_BROWSER", str(tmp_path / "missing"))
    result = call("run", "--suite", "admin", "--agent", "plain", "--out", tmp_path)
    assert result.exit_code == 1 and "WEBMEM_BROWSER" in result.stderr
    assert len(wl.load(tmp_path)) == 0


def test_the_wheel_in_an_empty_folder(tmp_path):
    site, home = tmp_path / "site", tmp_path / "my 研究"
    home.mkdir()
    env = os.environ | {"PYTHONPATH": str(site), "PYTHONUTF8": "1"}

    def python(*arguments):
        done = subprocess.run([sys.executable, *arguments], cwd=home, env=env, capture_output=True, encoding="utf-8")
        assert done.returncode == 0, done.stderr
        return done.stdout

    python("-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, ROOT)
    python("-m", "zipfile", "--extract", *tmp_path.glob("*.whl"), site)
    command = ["-c", "from webmem_lab.cli import app; app()"]
    assert python("-c", "from webmem_lab.api import BUNDLED; print(BUNDLED)").strip() == str(site / "webmem_lab")
    for pattern in ("data/*.*", "data/reference/*/run.sqlite"):
        assert len(list((site / "webmem_lab").glob(pattern))) == len(list(ROOT.glob(pattern)))

    python(*command, "lab", "--no-launch")
    mine = sorted((home / "webmem-notebooks").iterdir())
    assert mine and [path.name for path in mine] == sorted(path.name for path in ROOT.glob("notebooks/*.ipynb"))
    mine[0].write_text("my edits", encoding="utf-8")
    assert "0 newly copied" in python(*command, "lab", "--no-launch")
    assert mine[0].read_text(encoding="utf-8") == "my edits"

    printed = python(*command, "demo", "--tasks", "2")
    assert "r2d2" in printed and "tuned-on" in printed and (home / "runs/demo/report.html").exists()
    run = wl.load(home / "runs/demo")
    assert len(run) == 4 and not run.episodes.error.any()
    again = run.fork("plain/admin/seed0/1", step=1)
    assert [s.action.describe() for s in again.episode.steps] == [s.action.describe() for s in again.original.steps]
    assert again.episode.success == again.original.success
