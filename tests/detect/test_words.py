import pytest

from memfile.detect.words import stem, terms


def test_terms_are_the_content_words_once_each():
    assert terms("The **Refunds** of a refund take 1,000 days in `src/pay.py`") == [
        "refund",
        "1000",
        "day",
        "src/pay.py",
    ]


@pytest.mark.parametrize(
    "forms", ["policy policies", "cache caches cached caching", "ship ships shipped shipping"]
)
def test_inflections_share_a_stem_that_is_their_prefix(forms):
    (shared,) = {stem(form) for form in forms.split()}
    assert all(form.startswith(shared) for form in forms.split())
