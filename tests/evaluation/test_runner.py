import json
import signal
import subprocess
import sys
import time

import pytest
from filelock import FileLock

from abilities import WINDOWS, needs_sh, needs_signals, require
from memfile.evaluation.results import tokens_in
from memfile.evaluation.shell import is_missing_in_cmd


def wait_for(path):
    deadline = time.monotonic() + 60
    while not (path.exists() and path.read_text("utf-8").strip()):
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_running(pid_file):
    command = ["ps", "-o", "stat=", "-p", pid_file.read_text("utf-8").strip()]
    return subprocess.run(command, capture_output=True, text=True).stdout.strip()[:1] not in "Z"


def test_the_stand_in_is_helped_by_memory(lab):
    lab.tasks(*({"id": f"task {number}"} for number in range(4)))
    report = lab.run("--jobs", "3", "--format", "json").json
    assert report["verdict"] == "helped"
    assert report["total"]["off"] == {"passed": 0, "runs": 4, "rate": 0, "tokens": 800}
    assert report["total"]["on"] == {"passed": 4, "runs": 4, "rate": 100, "tokens": 1100}


def test_the_arms_take_turns(lab):
    lab.tasks({"id": "a"}, {"id": "b"})
    lab.run("--agent", "exit 0", "--runs", "2")
    order = " ".join(f"{row['task']}-{row['arm']}" for row in lab.results())
    assert order == "a-off a-on b-on b-off a-on a-off b-off b-on"


def test_the_prompt_is_data(lab):
    prompt = f"'; touch {lab.outside}/hit; '\"$(touch {lab.outside}/hit)\" `id` %PATH% é\r\n"
    lab.tasks({"prompt": prompt})
    for arm in lab.arms():
        assert arm["prompt"] == arm["prompt_file"] == prompt
    assert not (lab.outside / "hit").exists()


@pytest.mark.parametrize(
    ("agent", "cause"),
    [("x {prompt}", "standard input"), (" ", "needs a command"), ("no-such-agent", "not find")],
)
def test_an_agent_that_cannot_work_ends_the_evaluation(lab, agent, cause):
    result = lab.run("--agent", agent)
    assert result.code == 2
    assert cause in result.err
    assert not lab.out.exists()


def test_a_broken_set_up_is_an_error_and_is_tried_again(lab):
    lab.tasks({}, {"id": "broken", "setup": "exit 1\nexit 0"})
    result = lab.run("--format", "json")
    assert result.code == 2
    assert "the set-up exited with 1" in result.err
    assert (result.json["total"]["on"]["runs"], len(result.json["errors"])) == (1, 2)

    lab.tasks({}, {"id": "broken", "setup": "exit 0"})
    result = lab.run("--format", "json")
    assert (result.code, result.json["total"]["on"]["runs"], result.json["errors"]) == (0, 2, [])
    assert len(list(lab.sightings.iterdir())) == 4


def test_the_check_decides_even_when_the_agent_fails(lab):
    result = lab.run("--agent", "echo 90 > answer.txt && exit 3")
    assert [row["passed"] for row in lab.results()] == [True, True]
    assert "In 2 runs that counted, the agent exited with 3" in result.out


@needs_signals
def test_a_timeout_ends_the_whole_group_and_fails_the_run(lab):
    pid = lab.outside / "pid"
    lab.tasks({"check": "exit 0"})
    stubborn = f"test -f MEMORY.md || exit 0; trap '' TERM; sleep 300 & echo $! > {pid}; wait"
    lab.run("--agent", stubborn, "--timeout", "2")
    off, on = lab.results()
    assert (off["passed"], on["passed"], on["note"]) == (
        True,
        False,
        "the agent timed out after 2 s",
    )
    assert not is_running(pid)


def test_no_copy_is_left(lab, tmp_path):
    temporary = tmp_path / "temporary"
    temporary.mkdir()
    assert lab.project.process("memfile", *lab.command(), TMPDIR=str(temporary)).code == 0
    assert list(temporary.iterdir()) == []


def test_a_timeout_ends_the_run_in_any_shell(lab):
    lab.tasks({"check": "exit 0"})
    wait = "import os, time; os.path.exists('MEMORY.md') and time.sleep(20)"
    lab.run("--agent", f'"{sys.executable}" -S -c "{wait}"', "--timeout", "3")
    assert lab.results()[1]["note"] == "the agent timed out after 3 s"


@needs_signals
def test_a_server_from_the_set_up_lives_until_the_run_ends(lab):
    pid = lab.outside / "pid"
    lab.tasks({"setup": f"sleep 300 & echo $! > {pid}", "check": f"kill -0 $(cat {pid})"})
    lab.run("--agent", "exit 0")
    assert [row["passed"] for row in lab.results()] == [True, True]
    assert not is_running(pid)


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_evaluation_resumes(lab, sent):
    pid = lab.outside / "pid"
    agent = f"if [ -f MEMORY.md -a ! -f {pid} ]; then echo $$ > {pid}; exec sleep 300; fi"
    terminal = lab.project.terminal(*lab.command("--agent", agent))
    wait_for(pid)
    terminal.expect("1/2")
    terminal.kill(sent)
    assert "Stopped" in terminal.read()
    assert terminal.wait() == 130
    assert not is_running(pid)
    assert [row["arm"] for row in lab.results()] == ["off"]

    with lab.out.open("a") as file:
        file.write('{"task": "cut sho')
    assert "1 run to make, 1 made before" in lab.run("--agent", agent).err
    assert [row["arm"] for row in lab.results()] == ["off", "on"]


def test_runs_of_different_experiments_are_not_mixed(lab, remembered):
    lab.run("--agent", "exit 0")
    assert "another with --out" in lab.run("--agent", "exit 1").err
    lab.project.write("MEMORY.md", remembered + "more")
    assert lab.run("--agent", "exit 0").code == 2
    assert len(lab.results()) == 2


def test_two_evaluations_cannot_share_a_results_file(lab):
    with FileLock(lab.outside / "results-logs/.lock"):
        assert "Another evaluation" in lab.run().err


def test_each_run_has_a_log_without_secrets(lab):
    secret = "ghp_" + "aB3dE6gH9jK2" * 3
    lab.tasks({"id": "../A"}, {"id": "../a"})
    lab.run("--agent", "echo using %KEY%" if WINDOWS else 'echo "using $KEY" >&2', KEY=secret)
    logs = {lab.outside / row["log"] for row in lab.results()}
    assert len({str(log).lower() for log in logs}) == 4
    for log in logs:
        assert log.parent == lab.outside / "results-logs"
        assert "\nusing " in log.read_text("utf-8")
        assert secret not in log.read_text("utf-8")
        assert WINDOWS or log.stat().st_mode & 0o077 == 0


@needs_signals
def test_the_copies_of_a_killed_evaluation_go_with_the_next(lab, tmp_path):
    temporary = tmp_path / "temporary"
    temporary.mkdir()
    lab.project.write(".gitignore", ".memfile/")
    lab.project.write(".memfile/notes/a.md", "private")
    lab.project.process("memfile", *lab.command("--agent", "kill -9 $PPID"), TMPDIR=str(temporary))
    assert list(temporary.rglob("a.md"))
    assert lab.project.process("memfile", *lab.command(), TMPDIR=str(temporary)).code == 0
    assert list(temporary.iterdir()) == []


def test_a_dry_run_runs_and_writes_nothing(lab):
    assert lab.run("--dry-run", "--runs", "3", "--format", "json").json["remaining"] == 6
    assert list(lab.outside.rglob("*")) == [lab.sightings]


@pytest.mark.parametrize(
    ("last", "tokens"),
    [
        ({"tokens": 12}, 12),
        ({"usage": {"input_tokens": 1, "cache_read_input_tokens": 20, "output_tokens": 3}}, 24),
        ({"usage": {"input_tokens": 30, "cached_input_tokens": 20, "output_tokens": 3}}, 33),
        ({"usage": {"input_tokens": None}}, 5),
    ],
)
def test_tokens_come_from_the_last_line_that_states_them(last, tokens):
    assert tokens_in(f'{{"tokens": 5}}\n{json.dumps(last)}\r\n{{done\n') == tokens


def test_geminis_tokens_are_summed_over_its_models():
    models = {"a": {"tokens": {"total": 100}}, "b": {"tokens": {"total": 10}}, "c": None}
    report = json.dumps({"rows": [{"tokens": 1}], "stats": {"models": models}}, indent=2)
    assert tokens_in(f"A warning {{\n{report}\nBye\n") == 110
    assert tokens_in('{"type": "result", "stats": {"total_tokens": 7}}\n') == 7


@pytest.mark.parametrize(
    ("script", "code", "is_missing"),
    [
        ("nonesuch -p", 1, True),
        ('"my tools/nonesuch" -p', 1, True),
        ("agent -p", 9009, True),
        ("agent -p", 1, False),
        ("nonesuch -p", 0, False),
        ("cd web && agent", 1, False),
        ("%AGENT% -p", 1, False),
    ],
)
def test_a_missing_agent_under_cmd(folder, script, code, is_missing):
    folder.write("bin/agent.cmd", "")
    assert is_missing_in_cmd(script, code, folder.path, "bin") is is_missing


def agent_named_codex(lab, script):
    require(needs_sh)
    program = lab.outside / "codex"
    program.write_text(f"#!/bin/sh\n{script}\n")
    program.chmod(0o755)
    lab.agent = f"{program} exec"


def test_a_known_agent_that_got_no_memory_stops_the_evaluation(lab):
    agent_named_codex(lab, "exit 0")
    result = lab.run()
    assert result.code == 2 and "Run `memfile install codex`" in result.err

    lab.project.run("install", "codex")
    start = '{"hook_event_name": "SessionStart"}'
    lab.project.run("hook", "codex", stdin=start)  # an earlier session proves nothing
    result = lab.run()
    assert result.code == 2 and "skips untrusted hooks" in result.err
    assert "on" not in [row["arm"] for row in (lab.results() if lab.out.exists() else [])]

    agent_named_codex(lab, f"echo '{start}' | memfile hook codex")
    assert lab.run().code == 0


def test_an_agent_that_is_told_to_read_the_memory_needs_no_hook(lab):
    agent_named_codex(lab, "exit 0")
    lab.project.run("install", "agents-md")
    assert lab.run().code == 0
