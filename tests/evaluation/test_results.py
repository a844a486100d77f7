import pytest

from memfile.errors import MemfileError
from memfile.evaluation import results
from memfile.evaluation.results import Result

LINE = '{"task": "7", "slice": "s", "arm": "on", "passed": false, "tokens": 1200}'


@pytest.mark.parametrize(
    "other",
    [
        '{"Task": 7, "SLICE": " S", "arm": "ON", "passed": "False", "tokens": "1200"}',
        '\ufeff{"task": "7", "slice": "s", "arm": "on", "passed": 0, "tokens": 1.2e3, "x": {}}',
    ],
)
def test_other_spellings_are_read(folder, other):
    path = folder.write("r", f"{LINE}\r\n\r\n{other}")
    assert results.load(path) == [Result("7", "s", "on", False, 1200)] * 2


@pytest.mark.parametrize("missing", ["null", "NaN", '""', '"n/a"'])
def test_tokens_may_be_missing(folder, missing):
    [result] = results.load(folder.write("r", LINE.replace("1200", missing)))
    assert result.tokens is None


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("}", "", "is not a JSON object"),
        (LINE, f"[{LINE}]", "is not a JSON object"),
        ('"arm"', '"side"', "has no `arm`"),
        ('"on"', '"both"', 'has "both" for `arm`'),
        ("false", "null", "has null for `passed`"),
        ("false", "0.5", "has 0.5 for `passed`"),
        ("1200", '"1.200"', 'has "1.200" for `tokens`'),
        ("1200", "-1", "has -1 for `tokens`"),
        ("1200", "Infinity", "has Infinity for `tokens`"),
    ],
)
def test_a_fault_is_named_with_its_line(folder, old, new, cause):
    with pytest.raises(MemfileError, match=f"Line 2 of .* {cause}"):
        results.load(folder.write("r", f"{LINE}\n{LINE.replace(old, new)}\n"))
