import pytest

from memfile import Memory
from memfile.display import mask, starred
from support import BY_CLAUDE, fact, fake_token, memory

CARD = " ".join(["4539", "1488", "0343", "6467"])
HOLDER = fact(f"The card is {CARD}", review_by="2026-12-01")


@pytest.fixture
def shop(repo):
    """A card number in two overdue facts, a proposal, run notes and a cited line."""
    repo.commit({"MEMORY.md": memory(), "pay.py": f"CARD = '{CARD}'\n"})
    repo.git("switch", "-qc", "work")
    cites = fact("The `CARD` constant is 12", "pay.py:1")
    proposal = f"- Always charge {CARD} · observed in: task 1 · added: 2026-12-19"
    notes = f"\n# RUN NOTES: pay · started: 2026-12-19\n## Decisions\n- Use {CARD}\n"
    text = memory(HOLDER, HOLDER, cites, proposed=[proposal], tail=notes)
    repo.commit({"MEMORY.md": text}, BY_CLAUDE)
    return repo


@pytest.mark.parametrize(
    ("command", "formats"),
    [
        ("lint", "text json github sarif"),
        ("review", "text json github markdown"),
        ("expire --dry-run", "text json markdown"),
        ("status", "text json"),
        ("history", "text json"),
        ("context", "text json"),
        ("notes show", "text json"),
        ("forget charge --dry-run", "text json"),
    ],
)
def test_no_output_shows_a_card_number(shop, tmp_path, command, formats):
    summary = tmp_path / "summary.md"
    summary.touch()
    for output in formats.split():
        result = shop.run(*command.split(), "--format", output, GITHUB_STEP_SUMMARY=str(summary))
        assert result.code < 2 and result.out
        assert "1488" not in result.out + result.err + summary.read_text("utf-8")


def test_no_commit_message_or_api_finding_shows_one(shop):
    assert "1488" not in repr(Memory(shop.path).lint().findings)
    assert shop.run("expire", "--commit").code == 0
    assert shop.git("log", "-1", "--format=%B") == "Expire 2 memory entries\n\n- removed\n- removed"


def test_a_number_wrapped_over_two_lines_is_masked():
    wrapped = f"- One\n  two, and the card is {CARD[:9]}\r\n  {CARD[10:]} now\n- Next"
    assert mask(wrapped) == "- One\n  two, and the card is REDACTED now\n- Next"


def test_lints_excerpt_shows_neither_half_of_a_wrapped_number(folder):
    folder.write("MEMORY.md", memory(f"- Charge {CARD[:9]}\n  {CARD[10:]} · confirmed: soon"))
    out = folder.run("lint").out
    assert "personal-data" in out and "Charge" in out and "confirmed: soon" in out
    assert "1488" not in out and "6467" not in out


@pytest.mark.parametrize(
    "text",
    [
        "12345678",
        "4539148803436467453914880343646745391488",
        "Dana in 4155550, confirmed 2026-12-20",
        "The account was closed on 2026-12-20",
        "The limit is 1,000,000,000 rows, or 4294967296 bytes",
        "Version 10.200.300.4000 listens on 192.168.100.200:8080",
        "123e4567-e89b-12d3-a456-426614174000",
        "+1200 tokens a call",
    ],
)
def test_ids_dates_and_ordinary_numbers_stay(text):
    assert mask(text) == text


def test_a_diffs_plus_sign_makes_no_phone_number(repo):
    repo.commit({"MEMORY.md": memory(fact("The epoch of the ledger is 1600000000"))})
    repo.git("switch", "-qc", "work")
    repo.edit("1600000000", "1712345678")
    assert "{+1712345678+}" in repo.run("review").out


def test_stars_keep_each_line_and_column():
    card = "4111 1111\r\n  1111 1111"
    text = f"- Use {fake_token()} and pay with {card} today\n"
    assert starred(text) == f"- Use {'*' * 40} and pay with {'*' * 9}\r\n{'*' * 11} today\n"
