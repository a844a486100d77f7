"""How each agent program is run without a login, and how its model calls its tools."""

import json
import re
import shlex
import subprocess
import sys
from pathlib import Path
from shutil import which

from agents.scripted_model import ScriptedModel, Turn
from support import ROOT, TODAY, TOOLS, Folder

PROMPT = "Tidy the shop."
_KEY = "invented"
_SECONDS = 180


class Program:
    name: str
    options: str  # for a headless run
    permissive: str  # lets it use its tools
    json_output: str
    resume = "--continue"
    instructions = "CLAUDE.md"  # a file that it loads
    mcp_file = ".mcp.json"

    def __init__(self, repo, scratch):
        self.repo = repo
        self.home = Folder(scratch / "home")
        self.model = ScriptedModel(self.is_side_request)
        folders = [Path(sys.executable).parent, Path(which("node")).parent, "/usr/bin", "/bin"]
        self.env = {
            "HOME": str(self.home.path),
            "TMPDIR": str(Folder(scratch / "tmp").path),
            "PATH": ":".join(map(str, folders)),
            "SHELL": "/bin/bash",
            "LANG": "C.UTF-8",
            "MEMFILE_OFFLINE": "1",
            "MEMFILE_TODAY": TODAY,
        }
        self.home.write(".profile", f"PATH={shlex.quote(self.env['PATH'])}\n")
        self.home.write(".gitconfig", "[user]\nname = Dana\nemail = dana@example.com\n")
        self.configure()

    def command(self, *options):
        program = TOOLS / "hosts/pkgs" / self.name / "node_modules/.bin" / self.name
        return " ".join([shlex.quote(str(program)), self.options, *options])

    def run(self, *turns, options=None, resume=False, folder="", prompt=PROMPT):
        """One headless run. Returns the last request, which holds the whole conversation."""
        self.model.play(turns)
        command = self.command(
            self.permissive if options is None else options, self.resume if resume else ""
        )
        self.result = self._process(shlex.split(command), folder, prompt)
        assert self.result.returncode == 0 and self.requests, self.result.stderr
        return self.requests[-1]

    def memfile(self, *args):
        """Run memfile as the person whose agent this is."""
        return self._process(["memfile", *args])

    def _process(self, command, folder="", stdin=""):
        return subprocess.run(
            command,
            cwd=self.repo.path / folder,
            env=self.env,
            input=stdin,
            capture_output=True,
            text=True,
            timeout=_SECONDS,
        )

    @property
    def requests(self):
        return self.model.requests

    def path(self, name):
        return str(self.repo.path / name)

    def is_side_request(self, body, request):
        return not body.get("tools")

    def add_mcp_server(self):
        file = self.repo.path / self.mcp_file
        settings = json.loads(file.read_text("utf-8")) if file.exists() else {}
        self.repo.write(self.mcp_file, json.dumps(settings | json.loads(_documented("json"))))


def _documented(language):
    """The first block of settings in that language in docs/mcp.md."""
    page = (ROOT / "docs/mcp.md").read_text(encoding="utf-8")
    return re.search(rf"(?s)```{language}\n(.*?)```", page)[1]


class Claude(Program):
    name = "claude"
    options = "-p"
    permissive = "--permission-mode acceptEdits --allowedTools=Bash,mcp__memfile"
    json_output = "--output-format json"
    memory_folder = r"file-based memory at `(.*?)/`"

    def configure(self):
        self.env |= {
            "ANTHROPIC_BASE_URL": self.model.url,
            "ANTHROPIC_API_KEY": _KEY,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
            "DISABLE_ERROR_REPORTING": "1",
            "DISABLE_TELEMETRY": "1",
        }
        trusted = {str(self.repo.path): {"hasTrustDialogAccepted": True}}
        self.home.write(".claude.json", json.dumps({"projects": trusted}))

    def shell(self, command):
        return Turn(tool="Bash", arguments={"command": command})

    def read(self, name):
        return Turn(tool="Read", arguments={"file_path": self.path(name)})

    def write(self, name, text):
        return Turn(tool="Write", arguments={"file_path": self.path(name), "content": text})

    def edit(self, name, old, new):
        arguments = {"file_path": self.path(name), "old_string": old, "new_string": new}
        return Turn(tool="Edit", arguments=arguments)

    def delegate(self, task):
        arguments = {"description": "Look", "prompt": task, "run_in_background": False}
        return [Turn(tool="Agent", arguments=arguments | {"subagent_type": "general-purpose"})]

    def mcp_add(self, **arguments):
        return Turn(tool="mcp__memfile__add", arguments=arguments)


class Codex(Program):
    name = "codex"
    options = "exec"
    permissive = "--dangerously-bypass-hook-trust -s workspace-write"
    json_output = "--json --trust"
    resume = "resume --last --dangerously-bypass-hook-trust -"
    instructions = "AGENTS.md"

    def configure(self):
        self.env["SCRIPTED_KEY"] = _KEY
        self.home.write(
            ".codex/config.toml",
            f"""
            model_provider = "scripted"
            check_for_update_on_startup = false
            web_search = "disabled"
            analytics.enabled = false
            feedback.enabled = false
            [otel]
            exporter = "none"
            metrics_exporter = "none"
            trace_exporter = "none"
            [features]
            apps = false
            plugins = false
            remote_plugin = false
            daemon_auto_start = false
            daemon_updates = false
            [model_providers.scripted]
            name = "scripted"
            base_url = "{self.model.url}/v1"
            env_key = "SCRIPTED_KEY"
            wire_api = "responses"
            [projects."{self.repo.path}"]
            trust_level = "trusted"
            """,
        )

    def is_side_request(self, body, request):
        return "CONTEXT CHECKPOINT COMPACTION" in request

    def _call(self, tool, arguments):
        """Its model has one tool, which calls the others from JavaScript."""
        return Turn(tool="exec", arguments=f"text(await tools.{tool}({json.dumps(arguments)}))")

    def _patch(self, *lines):
        return self._call("apply_patch", "\n".join(["*** Begin Patch", *lines, "*** End Patch\n"]))

    def shell(self, command):
        return self._call("exec_command", {"cmd": command, "yield_time_ms": 30_000})

    def read(self, name):
        return self.shell(f"sed -n '1,200p' {name}")

    def write(self, name, text):
        return self._patch(f"*** Add File: {name}", *(f"+{line}" for line in text.splitlines()))

    def edit(self, name, old, new):
        added = (f"+{line}" for line in new.splitlines())
        return self._patch(f"*** Update File: {name}", "@@", f"-{old}", *added)

    def delegate(self, task):
        arguments = {"task_name": "look", "message": task, "fork_turns": "none"}
        return [
            Turn(tool="spawn_agent", arguments=arguments, namespace="collaboration"),
            # The two agents now ask side by side, so each finds a turn that takes a while.
            self.shell("sleep 3"),
            self.shell("sleep 3"),
        ]

    def mcp_add(self, **arguments):
        return self._call("mcp__memfile__add", arguments)

    def add_mcp_server(self):
        self.repo.write(".codex/config.toml", _documented("toml"))


class Gemini(Program):
    name = "gemini"
    options = "-m gemini-2.5-pro"
    permissive = "--approval-mode yolo"
    json_output = "-o json"
    resume = "--resume latest"
    instructions = "GEMINI.md"
    mcp_file = ".gemini/settings.json"
    memory_folder = r"Private Project Memory\*\* \(`(.*?)/MEMORY.md`"

    def configure(self):
        self.env |= {
            "GOOGLE_GEMINI_BASE_URL": self.model.url,
            "GEMINI_API_KEY": _KEY,
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
        }
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "privacy": {"usageStatisticsEnabled": False},
            "telemetry": {"enabled": False},
        }
        self.home.write(".gemini/settings.json", json.dumps(settings))

    def is_side_request(self, body, request):
        return "functionDeclarations" not in request

    def shell(self, command):
        return Turn(tool="run_shell_command", arguments={"command": command})

    def read(self, name):
        return Turn(tool="read_file", arguments={"file_path": self.path(name)})

    def write(self, name, text):
        return Turn(tool="write_file", arguments={"file_path": self.path(name), "content": text})

    def edit(self, name, old, new):
        arguments = {"file_path": self.path(name), "old_string": old, "new_string": new}
        return Turn(tool="replace", arguments=arguments | {"instruction": "Change it."})

    def delegate(self, task):
        return [Turn(tool="invoke_agent", arguments={"agent_name": "generalist", "prompt": task})]

    def mcp_add(self, **arguments):
        return Turn(tool="mcp_memfile_add", arguments=arguments)


class Copilot(Program):
    name = "copilot"
    options = "-s --disable-client-telemetry"
    permissive = "--allow-all-tools"
    json_output = "--output-format json"

    def configure(self):
        self.env |= {
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
            "COPILOT_MODEL": "gpt-4.1",
            "COPILOT_PROVIDER_BASE_URL": f"{self.model.url}/v1",
            "COPILOT_PROVIDER_API_KEY": _KEY,
            "XDG_CACHE_HOME": str(TOOLS / "hosts/cache"),  # it unpacks itself there, slowly
        }
        trusted = [str(self.repo.path), self.env["TMPDIR"]]
        self.home.write(".copilot/config.json", json.dumps({"trustedFolders": trusted}))

    def is_side_request(self, body, request):
        return "The history is being compacted" in request or not body.get("tools")

    def shell(self, command):
        return Turn(tool="bash", arguments={"command": command, "description": "Run it"})

    def read(self, name):
        return Turn(tool="view", arguments={"path": self.path(name)})

    def write(self, name, text):
        return Turn(tool="create", arguments={"path": self.path(name), "file_text": text})

    def edit(self, name, old, new):
        arguments = {"path": self.path(name), "old_str": old, "new_str": new}
        return Turn(tool="edit", arguments=arguments)

    def delegate(self, task):
        arguments = {"name": "look", "description": "Look", "prompt": task, "mode": "sync"}
        return [Turn(tool="task", arguments=arguments | {"agent_type": "explore"})]

    def mcp_add(self, **arguments):
        return Turn(tool="memfile-add", arguments=arguments)


PROGRAMS = {program.name: program for program in (Claude, Codex, Gemini, Copilot)}
