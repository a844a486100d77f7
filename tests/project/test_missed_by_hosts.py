"""`not-loaded` on whole files: misnamed, shadowed, wrongly scoped, missing, or beyond a host."""

import pytest

from memfile.hosts.table import HOSTS
from memfile.project import Project
from memfile.project.chain import chain_for

RULES = "- Never push to the release branch.\n- Ask before running a migration.\n"
OTHER = "- Prefer short answers.\n"
ROLE = "You are a careful reviewer.\n"
SKILL = "---\nname: ship\ndescription: >\n  Cuts a release\n---\nTag it.\n"


@pytest.fixture
def said(repo):
    """Write files and give `path: message hint details` for each not-loaded finding."""

    def run(files, *args):
        for name, content in {"src/cart.py": "x = 1\n", **files}.items():
            repo.write(name, content)
        found = []
        for each in repo.run("lint", *args, "--format", "json").json["findings"]:
            if each["rule"] == "not-loaded":
                words = [each["message"], each["hint"], *each["details"]]
                found.append(f"{each['path']}: {' '.join(words)}")
        return found

    return run


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        ("claude.md", "CLAUDE.md"),
        ("CLAUDE.md.txt", "CLAUDE.md"),
        ("AGENT.md", "AGENTS.md"),
        ("web/Agents.md", "web/AGENTS.md"),
        (".cursorrules.md", ".cursorrules"),
        ("copilot_instructions.md", ".github/copilot-instructions.md"),
        (".cursor/rules/git.md", ".cursor/rules/git.mdc"),
        (".claude/rules/git.mdc", ".claude/rules/git.md"),
        (".claude/rule/git.md", ".claude/rules/git.md"),
        (".github/instructions/git.md", ".github/instructions/git.instructions.md"),
        (".claude/skills/ship.md", ".claude/skills/ship/SKILL.md"),
        (".claude/skills/ship/skill.md", ".claude/skills/ship/SKILL.md"),
    ],
)
def test_a_misnamed_file_gets_its_right_name(said, wrong, right):
    (finding,) = said({wrong: SKILL if "skills" in wrong else RULES})
    assert finding.startswith(wrong) and f"Rename it to {right}." in finding


def test_pages_and_files_that_reach_the_agent_anyway_are_not_misnamed(said):
    pages = ["docs/agents.md", "guide/claude.md", "guide/intro.md", "agents.txt", "RULES.md"]
    kept = [".cursor/rules/README.md", ".claude/skills/ship/notes.md", ".github/prompts/ci.md"]
    files = dict.fromkeys([*pages, *kept, "AGENT.md", "agents.md"], RULES)
    files |= {".claude/skills/ship/SKILL.md": SKILL, "CLAUDE.md": "@AGENT.md\n@agents.md\n"}
    assert said(files, "--all") == []


@pytest.mark.parametrize(
    ("files", "mend"),
    [
        ({"CLAUDE.md": OTHER}, "Add the line `@AGENTS.md` to CLAUDE.md"),
        ({".claude/CLAUDE.md": OTHER}, "`@../AGENTS.md`"),
        ({"AGENTS.override.md": OTHER}, "Codex does not load"),
        ({".rules": OTHER}, "Zed does not load"),
        ({".junie/AGENTS.md": OTHER}, "Junie does not load"),
        ({"CLAUDE.md": "@AGENTS.md\n"}, None),
        ({"CLAUDE.md": "Read AGENTS.md first.\n"}, None),
        ({"CLAUDE.md": RULES + OTHER}, None),
        ({"CLAUDE.md": RULES, "AGENTS.md": "All of it is in CLAUDE.md.\n"}, None),
        ({".cursorrules": OTHER}, None),  # it would shadow for Zed, which is not in use
    ],
)
def test_a_shadowed_file(said, files, mend):
    found = said({"AGENTS.md": RULES, **files})
    assert [mend in finding for finding in found] == ([True] if mend else [])


def test_a_whole_guide_for_each_host_is_only_a_remark(said):
    assert said({"AGENTS.md": RULES, "CLAUDE.md": OTHER * 100}) == []
    assert len(said({}, "--all")) == 1


def test_one_cause_is_reported_once(said):
    files = {"CLAUDE.md": OTHER}
    for name in "abc":
        files |= {f"{name}/AGENTS.md": RULES, f".cursor/rules/{name}.md": RULES}
        files |= {f".claude/agents/{name}.md": ROLE, f".agents/skills/{name}/SKILL.md": SKILL}
    found = said(files, "--all")
    assert len(found) == 4 and all("the same goes for" in finding for finding in found)
    assert len(said({}, "c/AGENTS.md", "--all")) == 1


def test_many_failed_imports_of_one_file_are_one_finding(said):
    (finding,) = said({"CLAUDE.md": "".join(f"@docs/{n}.md\n" for n in range(20))})
    assert "also fail on the lines 2, 3" in finding


@pytest.mark.parametrize(
    ("name", "good", "bad", "mend"),
    [
        (".claude/rules/a.md", "globs: src/**\npaths: src/**", "globs: src/**", "Write `paths`"),
        (".claude/rules/a.md", "alwaysApply: true", "path:\n  - src/**", "Write `paths`"),
        (".cursor/rules/a.mdc", "description: Money", "applyTo: src/**", "Write `globs`"),
        (".cursor/rules/a.mdc", "alwaysApply: false", "always_apply: true", "`alwaysApply: true`"),
        (".cursor/rules/a.mdc", "alwaysApply: true", "alwaysApply: yes", "`true`, `false`"),
        (".github/instructions/a.instructions.md", "applyTo: '**'", "title: A", "`applyTo"),
        (".windsurf/rules/a.md", "trigger: manual", "trigger: always", "`always_on`"),
        (".agents/rules/a.md", "trigger: glob\nglobs: src/**", "trigger: glob", "no `globs`"),
        (".kiro/steering/a.md", "title: A", "fileMatchPattern: src/**", "inclusion: fileMatch"),
        (".kiro/steering/a.md", "inclusion: manual", "inclusions: manual", "Write `inclusion`"),
        (".agents/skills/a/SKILL.md", "description: Ships", "name: a", "no `description`"),
        (".claude/agents/a.md", "name: a\ndescription: B", "description: B", "no `name`"),
        ("CLAUDE.md", "title: A", "paths: src/**", "means nothing"),
    ],
)
def test_front_matter_that_misleads(said, name, good, bad, mend):
    assert said({name: f"---\n{good}\n---\n{RULES}".replace("\n", "\r\n")}) == []
    (finding,) = said({name: f"---\n{bad}\n---\n{RULES}"}, "--all")
    assert mend in finding


@pytest.mark.parametrize(
    "start", ["\n---\npaths: src/**\n---", "# A\n---\npaths: a\n---", "---\npaths: a"]
)
def test_front_matter_out_of_place(said, start):
    (finding,) = said({".claude/rules/a.md": f"{start}\n{RULES}"})
    assert "front matter is not read" in finding


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("opencode.json", '{"instructions": ["https://example.com/a.md", "~/a.md", "TEAM.md"]}'),
        ("kilo.jsonc", '// ours\n{"instructions": ["TEAM*.md"]}'),
        (".aider.conf.yml", "read:\n  - TEAM.md\n  - mine.local.md\n"),
        (".gemini/settings.json", '{"context": {"fileName": "TEAM.md"}}'),
    ],
)
def test_a_file_that_the_settings_name_is_missing(repo, said, name, settings):
    (finding,) = said({name: settings, "CLAUDE.md": OTHER})
    assert finding.startswith(name) and "is set to load TEAM" in finding
    repo.commit()
    assert name not in repo.run("review").out
    assert said({"TEAM.md": RULES}) == []


def test_kilo_reads_its_rules_only_if_they_are_listed(said):
    (finding,) = said({".kilo/rules/a.md": RULES})
    assert "`instructions` in kilo.jsonc" in finding
    assert said({"kilo.jsonc": '{"instructions": [".kilo/rules/*.md"]}'}) == []


def test_an_import_matters_only_with_a_host_that_has_none(said):
    assert said({"AGENTS.md": "@a.md\n@b.md\n", "a.md": RULES, "b.md": OTHER}) == []
    (finding,) = said({".codex/config.toml": ""})
    assert "imports nothing in Codex" in finding
    assert said({"AGENTS.md": "Read @a.md first.\n"}) == []


def test_skills_where_claude_code_does_not_look(repo, said):
    assert said({".agents/skills/ship/SKILL.md": SKILL}) == []
    assert "skills in .agents/skills" in said({"CLAUDE.md": OTHER}, "--all")[0]
    assert said({}) == []
    (repo.path / ".claude").mkdir()
    (repo.path / ".claude/skills").symlink_to("../.agents/skills")
    assert said({}, "--all") == []
    (repo.path / ".claude/skills").unlink()
    assert "skills in .claude/skills/git" in said({".claude/skills/git/tag/SKILL.md": SKILL})[-1]


def test_what_each_host_loads_at_the_start(repo):
    names = "CLAUDE.md QWEN.md .cursorrules .junie/guidelines.md .augment-guidelines"
    folders = ".claude/rules .kiro/steering .augment/rules .kilocode/rules .agents/rules"
    repo.commit({name: f"Keep {name} short\n" for name in names.split()})
    repo.commit({f"{folder}/a.md": f"Keep {folder} short\n" for folder in folders.split()})
    repo.write(".agents/rules/b.md", "---\ntrigger: always_on\n---\nBe brief\n")
    repo.write(".claude/settings.json", '{"claudeMdExcludes": ["**/rules/a.md"]}')
    expected = {
        "claude": ["CLAUDE.md"],
        "cursor": ["CLAUDE.md", ".cursorrules"],
        "opencode": ["CLAUDE.md"],
        "cline": [".cursorrules"],
        "antigravity": [".agents/rules/b.md"],
        "kiro": [".kiro/steering/a.md"],
        "junie": [".junie/guidelines.md"],
        "qwen": ["QWEN.md"],
        "kilo": [".kilocode/rules/a.md"],
        "augment": ["CLAUDE.md", ".augment-guidelines", ".augment/rules/a.md"],
        "zed": [".cursorrules"],
    }
    project = Project.find(repo.path)
    for host, files in expected.items():
        assert [file.name for file in chain_for(project, HOSTS[host]).files] == files, host
