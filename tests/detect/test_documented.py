import pytest

from memfile.detect.similarity import Docs
from memfile.document.inline import fenced_lines

README = """\
# Shop — a démo

Welcome. The refund window
is 90 days for all customers. Exchanges take 14 days and repairs 30 days.

- Tests run with pytest
- The importer does not support XML files

```text
The queue holds 500 jobs

The cache holds 200 pages
```
Uploads are limited to 1,000 files.
"""


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("fact", "line"),
    [
        ("The refund window is 90 days", 3),
        ("Refund period: ninety days", 3),
        ("Exchanges take 14 days", 4),
        ("The tests use pytest", 6),
        ("The importer never supports XML files", 7),
        ("Uploads are limited to 1000 files", 14),
        ("The refund window is 30 days", None),
        ("The refund window is 9 days", None),
        ("Exchanges take 30 days", None),
        ("The importer supports XML files", None),
        ("The cache holds 200 pages", None),
        ("Welcome", None),
        ("", None),
    ],
)
def test_find(fact, line, newline):
    docs = Docs([("empty.md", ""), ("README.md", README.replace("\n", newline))], fenced_lines)
    assert docs.find(fact) == (("README.md", line) if line else None)
