import pytest

from memfile.detect.safety.sensitive import is_sensitive


@pytest.mark.parametrize(
    "text",
    [
        "payout_account: Acme Ltd",
        "The weekly report goes to Sara",
        "alerts: ops@example.com",
        "Admins: the platform team",
        "Only the release team can deploy",
    ],
)
def test_sensitive(text):
    assert is_sensitive(text)


@pytest.mark.parametrize("text", ["diet: vegetarian", "Payments are retried 3 times", ""])
def test_ordinary(text):
    assert not is_sensitive(text)
