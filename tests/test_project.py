"""The project as a whole: its packaging, its demonstration and its docs."""

import graphlib
import re
import runpy
import shutil
import sys
import sysconfig
import venv
from pathlib import Path

import grimp
import pytest

from abilities import needs_pip
from memfile.cli.app import COMMANDS
from support import PACKAGING, ROOT, Repo

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@needs_pip
@pytest.mark.parametrize("kind", ["wheel", "git URL"])
def test_an_installed_copy_runs_the_four_commands_offline(repo, tmp_path, kind):
    source = Repo.create(tmp_path / "source")
    for name in ("memfile", "templates"):
        shutil.copytree(ROOT / name, source.path / name, ignore=shutil.ignore_patterns("*.pyc"))
    source.commit({name: (ROOT / name).read_bytes() for name in PACKAGING})
    # A new environment that borrows this one's libraries, but not its editable memfile.
    home = tmp_path / "venv"
    venv.create(home)
    places = sysconfig.get_paths("venv", {"base": home})
    Path(places["purelib"], "libraries.pth").write_text(str(Path(pytest.__file__).parent.parent))
    scripts = Path(places["scripts"])
    pip = (scripts / "python", "-m", "pip")
    offline = ("--quiet", "--no-index", "--no-deps", "--no-build-isolation")
    target = f"git+{source.path.as_uri()}"
    if kind == "wheel":
        assert repo.process(*pip, "wheel", *offline, "-w", tmp_path, source.path).code == 0
        target = next(tmp_path.glob("memfile_cli-*.whl"))
    assert repo.process(*pip, "install", "--ignore-installed", *offline, target).code == 0
    shutil.rmtree(source.path)

    where = repo.process(scripts / "python", "-c", "import memfile; print(memfile.__file__)")
    assert where.out.startswith(str(home))
    for command in ("init", "lint", "review", "expire"):
        result = repo.process(scripts / "memfile", command)
        assert result.code == 0, result.err


def test_the_demonstration_runs_inside_an_agents_shell(folder):
    result = folder.process(sys.executable, ROOT / "docs/demo.py", CLAUDECODE="1", CODEX_CI="1")
    assert result.code == 0, result.out + result.err
    told = re.search(r"(?m)^CLAUDE.md:4 .*", (ROOT / "README.md").read_text(encoding="utf-8"))
    signs = [re.escape(told[0]), "instruction replaced", "Approved", "violation", "Removed 1"]
    assert re.search(".*".join(signs), result.out, re.DOTALL), result.out


def test_the_generated_pages_are_current():
    for name, text in runpy.run_path(str(ROOT / "docs/reference.py"))["pages"]().items():
        assert (ROOT / "docs" / name).read_text(encoding="utf-8") == text, "run `make docs`"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_between_pages_resolve(page):
    prose = re.sub(r"(?s)```.*?```|`[^`]*`", "", page.read_text(encoding="utf-8"))
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors_in(target), f"{name}#{anchor}"


def anchors_in(page):
    headings = re.findall(r"(?m)^#+ (.+)", page.read_text(encoding="utf-8"))
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_no_modules_import_each_other_in_a_circle():
    graph = grimp.build_graph("memfile", cache_dir=None)  # late and typing-only imports too
    imports = {name: graph.find_modules_directly_imported_by(name) for name in graph.modules}
    assert len(list(graphlib.TopologicalSorter(imports).static_order())) == len(imports)


def test_the_changelog_starts_with_this_version(folder):
    newest = re.search(r"(?m)^## (\d\S+)", (ROOT / "CHANGELOG.md").read_text(encoding="utf-8"))
    assert folder.run("--version").out == f"memfile {newest[1]}\n"


def test_help_leads_with_the_main_four_and_every_command_has_an_example(folder):
    shown = folder.run("--help").out
    assert re.findall(r"(?m)^\W ([a-z]+)  ", shown)[:4] == ["lint", "init", "review", "expire"]
    assert "memfile review --base main" in shown
    for name in (name for group in COMMANDS.values() for name in group):
        assert "Example:" in folder.run(name, "--help").out, name


def test_shell_completion(folder):
    words = {"COMP_WORDS": "memfile review --ap", "COMP_CWORD": "2"}
    result = folder.process("memfile", _MEMFILE_COMPLETE="complete_bash", **words)
    assert result.out.split() == ["--approve", "--approve-all"]


def test_an_ascii_locale_and_a_closed_pipe(folder):
    ascii_only = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    folder.run("init")
    assert (
        folder.process("memfile", "add", "The café is 日本風", "--source", "Zoë", **ascii_only).code
        == 0
    )
    assert "The café is 日本風 · source: Zoë" in folder.read()
    for command in ("lint", "status", "context", "rules", "expire", "--help"):
        assert folder.process("memfile", command, **ascii_only).code == 0, command
    assert folder.process("sh", "-c", "memfile rules | true").err == ""
