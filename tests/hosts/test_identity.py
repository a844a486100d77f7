import pytest

from memfile.hosts import identity


@pytest.mark.parametrize(
    ("name", "email", "agent"),
    [
        ("Claude Opus", "NoReply@Anthropic.com", "Claude Code"),
        ("Copilot", "198982749+Copilot@users.noreply.github.com", "Copilot"),
        ("x", "161369871+google-labs-jules[bot]@users.noreply.github.com", "Jules"),
        ("Dana (aider)", "dana@example.com", "Aider"),
        ("Claude", "claude@anthropic.com", None),
        ("Jules", "1+jules@users.noreply.github.com", None),
        ("Dana", "noreply@anthropic.com.example.org", None),
    ],
)
def test_identities(name, email, agent):
    assert identity.identify(name, email) == agent


@pytest.mark.parametrize(
    ("line", "agent"),
    [
        ("    co-authored-by: Codex <noreply@openai.com>", "Codex"),
        ("Made-with: Cursor", "Cursor"),
        ("Claude-Session: abc", "Claude Code"),
        ("Co-authored-by: Kim <kim@example.com>", None),
        ("> Co-authored-by: Codex <noreply@openai.com>", None),
    ],
)
def test_marks_anywhere_in_a_message(line, agent):
    assert identity.marked_in(f"Subject\n\n{line}\n\nMore prose.") == agent


@pytest.mark.parametrize(
    ("name", "value", "is_agent"),
    [
        ("CODEX_SANDBOX", "1", True),
        ("CLAUDECODE", "1", True),
        ("AGENT", "amp", True),
        ("AGENT", "ssh", False),
        ("REPL_ID", "1", False),
    ],
)
def test_shell_variables(monkeypatch, name, value, is_agent):
    monkeypatch.setenv(name, value)
    monkeypatch.setattr(identity, "_at_terminal", lambda: False)
    assert identity.caller() == (name if is_agent else None)
