import json

from support import fact, memory


def test_every_annotation_names_its_place_and_the_summary_lists_them_all(folder, tmp_path):
    folder.write("MEMORY.md", memory(*(f"- Service {n} is owned by team {n}" for n in range(12))))
    summary = tmp_path / "summary.md"
    out = folder.run("lint", "--format", "github", GITHUB_STEP_SUMMARY=str(summary)).out
    texts = [line.split("::")[2] for line in out.splitlines() if line.startswith("::error")]
    assert len(texts) > 10 and all(text.startswith("MEMORY.md:") for text in texts)
    assert "| `MEMORY.md:18` | error `missing-source` |" in summary.read_text("utf-8")


def test_the_expiry_body_fits_a_pull_request_and_counts_the_rest(folder):
    text = "Customer account {} is billed in euros on the first working day of the month"
    facts = (fact(text.format(n), review_by="2026-12-01") for n in range(500))
    folder.write("MEMORY.md", memory(*facts))
    body = folder.run("expire", "--format", "markdown").out
    assert len(body) <= 65_536
    assert f"{500 - body.count('Customer account')} more did not fit" in body
    assert "memfile restore ID" in body


def test_sarif_gives_the_upload_nothing_to_warn_about(folder):
    folder.write("MEMORY.md", memory("- No source"))
    out = folder.run("lint", "--format", "sarif").out
    assert "primaryLocationLineHash" not in out and '""' not in out.replace('\\"', "")
    for rule in json.loads(out)["runs"][0]["tool"]["driver"]["rules"]:
        assert len(rule["fullDescription"]["text"]) <= 1024


def test_a_pipe_gets_utf8_whatever_the_code_page(folder):
    folder.write("MEMORY.md", memory(fact("返金期間は九十日です")))
    assert "返金期間" in folder.process("memfile", "context", PYTHONIOENCODING="cp1252").out
