import pytest

from memfile.detect.wording import amended


@pytest.mark.parametrize(
    ("text", "spot"),
    [
        ("The window is 90 days. UPDATE: it is 30", "UPDATE:"),
        ("The window is 90 days UPDATE 2026-03-01: 30 days", "UPDATE 2026-03-01:"),
        ("**EDIT:** the port is 8080", "EDIT:"),
        ("The port is 80 (correction: 8080)", "correction:"),
        ("The port is 80. Update: it is 8080", "Update:"),
        ("Update: the port is now 8080", "Update:"),
        ("The port is ~~80~~ 8080", "~~80~~"),
        ("The port is <del>80</del> 8080", "<del>80</del>"),
        ("[outdated] Builds run on Jenkins", "[outdated]"),
        ("Builds run on Jenkins (no longer true)", "(no longer true)"),
        ("The window is 90 days (updated 2026-03-01: now 30)", "updated 2026-03-01:"),
        ("The window is 30 days (was 90)", "30 days (was 90)"),
        ("İstanbul “ofisi” 東京 is on floor 2. EDIT: floor 3", "EDIT:"),
        ("The database is on AWS UPDATE: it is on GCP", "UPDATE:"),
        ("The window is 90 days. UPDATE: 30", "UPDATE:"),
    ],
)
def test_marker(text, spot):
    hit = amended.marker(text)
    assert text[hit.start : hit.end] == spot


@pytest.mark.parametrize(
    "text",
    [
        "The job runs `UPDATE: users` nightly",
        "An UPDATE on orders locks the table",
        "Triggers fire ON UPDATE: the row is copied",
        "INSERT: anyone; UPDATE: admins only",
        'Commit titles that start with "EDIT:" are rejected',
        "Update: `brew upgrade shop`",
        "Last updated: 2026-03-01",
        "LAST UPDATED: 1 March",
        "The price list (updated: 2026-03-01) is in the wiki",
        "Retired pages are tagged [obsolete]",
        "Error correction: Reed-Solomon",
        "A build takes ~5 minutes and a deploy ~10",
        "Struck text is written `~~like this~~`",
        "The [outdated](docs/outdated.md) command lists old packages",
        "",
    ],
)
def test_no_marker(text):
    assert amended.marker(text) is None


@pytest.mark.parametrize(
    "text",
    [
        "Replaced Jest with Vitest",
        "The worker was renamed to courier",
        "We switched from npm to pnpm",
        "Sessions moved to Redis",
        "The API now returns JSON",
        "The cache is no longer shared",
        "The queue is `jobs` (formerly `tasks`)",
        "The host is Fly (was Heroku)",
        "The limit was 10, now 20",
        "The limit is 20, up from 10",
        "The owner used to be the platform team",
        "left-pad 1.2.0 → 1.3.0",
        "Removed the legacy exporter",
        "Dropped Moment in favour of Luxon",
        "キューを Redis から SQS に変更した",
        "队列已迁移到 SQS",
        "Le cache a été remplacé par Redis",
        "Added a retry to the mailer",
        "Mailer: fixed the double send",
        "Fixed rounding bug on invoices",
        "The export has been implemented",
        "The plan costs $20, up from $15",
        "The host is db1 (old: db0)",
        "Node 18 -> Node 22",
        "Unused coupon helpers removed",
        "The export crashed on empty carts — fixed",
        "Simplified the cart reducer",
        "Created seed data for the demo shop",
        "Sped-up search: reduced query time by caching facets",
        "The lock file was modified to pin the SDK",
    ],
)
def test_narration(text):
    assert amended.narration(text)


@pytest.mark.parametrize(
    "text",
    [
        "Old logs are moved to cold storage after 30 days",
        "Placeholders are replaced with real values at build time",
        "Files that are no longer referenced are pruned",
        "If the schema was changed, the client is regenerated",
        "Names are no longer than 40 characters",
        "The token is used to sign requests",
        "Timestamps come from `now()`",
        "Changed an endpoint → regenerate the client",
        "言語は設定画面で英語に変更できる",
        "ログには `SQS に変更した` と出る",
        "Orders go draft → paid → shipped",
        "Removed items stay in the bin for a week",
        "The list is sorted by updated date from newest to oldest",
        "Added columns must be nullable",
        "Modified files get reformatted on commit",
        "Fixed error codes live in one module",
        "Auth: implemented in the gateway",
        "Added: for new features",
        "Rows may have been added meanwhile",
        "Added 5 tests, 31 tests passing",
        "Step 1 -> step 2 is the only allowed move",
        "The slug is the title with accents removed",
        "`on_remove`: item removed",
        "Created orders go to the fraud queue",
        "Created once per request",
        "Optimized for small screens",
        "Integrated terminal support",
        "Extended warranties are sold by a partner",
        "The price is fixed",
        "Sitemap: automatically updated",
        "Keep the changelog updated",
        "Disabled buttons use the grey token",
        "Removed members lose their seats after a week",
        "A label becomes a slug, with spaces replaced by dashes",
        "By the time the hook runs, the index no longer has the file",
        "The page docs/renamed/now.md lists the aliases",
        "The auto-updated index is rebuilt from scratch to save space",
    ],
)
def test_no_narration(text):
    assert amended.narration(text) is None
