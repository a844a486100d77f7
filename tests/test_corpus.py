"""Lint and import on real files, which are not in the repository."""

import runpy

import pytest

from support import ROOT, SHARED, needs

CORPUS = SHARED / "corpus"
pytestmark = needs(CORPUS)


@pytest.fixture(scope="module")
def accuracy():
    return runpy.run_path(str(ROOT / "benchmarks" / "accuracy.py"))


@pytest.mark.parametrize("file", sorted(CORPUS.glob("*.txt")), ids=lambda file: file.stem)
def test_a_real_file_lints_and_imports(accuracy, file):
    outcome = accuracy["examine"](file, budget=2000)
    assert [finding for finding in outcome.findings if finding["severity"] == "error"] == []
    assert outcome.items
    assert (outcome.unaccounted, outcome.unwritten) == ([], 0)
    assert (outcome.errors_after, outcome.added_again) == ([], [])


def test_the_labelled_lines_meet_the_targets(accuracy):
    assert [figure for figure in accuracy["on_lines"](CORPUS / "lines.tsv") if not figure.met] == []
