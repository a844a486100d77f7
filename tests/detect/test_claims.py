import pytest

from memfile.detect.overlap.claims import key_of


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ("diet: vegetarian", "diet"),
        ("**Default  Branch:** main", "default branch"),
        ("`log_level`: debug", "log level"),
        ("The log file: /var/log/shop", "log file"),
        ("homepage: https://example.com", "homepage"),
        ("часовой пояс: Москва", "часовой пояс"),
        ("Note: builds are slow", None),
        ("Important note: builds are slow", None),
        ("https://example.com: the shop", None),
        ("The standup is at 09:30", None),
        ("The rule is: no pets", None),
        ("Send `Accept: json`", None),
        ("2026-03-01: launched", None),
        ("deploys: they go out once the nightly suite is green", None),
        ("diet: ", None),
    ],
)
def test_key_of(text, key):
    assert key_of(text) == key
