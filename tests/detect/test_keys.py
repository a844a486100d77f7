import pytest

from memfile.detect.claims import key_of, plain_value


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


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("diet: vegetarian", "name"),
        ("CI: GitHub Actions", "name"),
        ("tests: `make check`", "name"),
        ("build command: make release", "name"),
        ("cache: disabled", "name"),
        ("数据库: 主库", "name"),
        ("timeout: 30 seconds", "quantity"),
        ("Node: v22.1", "quantity"),
        ("CI: runs on Linux", None),
        ("CI: forks lack secrets", None),
        ("CI: Needs Docker", None),
        ("CI: flaky", None),
        ("CI: フォークには秘密がない", None),
        ("The sky is blue", None),
    ],
)
def test_plain_value(text, kind):
    assert plain_value(text) == kind
