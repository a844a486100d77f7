import pytest

from memfile.detect.similarity import Relation, relate
from memfile.document import parse
from memfile.lint import comparison

CONTRADICTIONS = [
    ("The weekly report goes to Sara", "The weekly report goes to Sam"),
    ("The refund window is 90 days", "The refund window is 30 days"),
    ("The refund window is 90 days", "Refund window: 2 weeks"),
    ("diet: vegetarian", "diet: pescatarian"),
    ("CI runs on Windows", "CI does not run on Windows"),
    ("The default branch is main", "The default branch is master"),
    ("default branch: main", "The default branch is `trunk`"),
    ("Server db1 has 8 GB", "Server db1 has 16 GB"),
    ("The staging server runs Postgres 15", "The staging server runs Postgres 16"),
    ("Service svc1 listens on port 8001", "Service svc1 listens on port 9000"),
    ("Deploys happen on Tuesdays", "Deploys happen on Thursdays"),
    ("Caching is enabled in staging", "Caching is disabled in staging"),
    ("The backup runs at 02:00", "The backup runs at 03:30"),
    ("The user lives in Lisbon", "The user lives in Porto"),
    ("Use pnpm, not npm", "Use npm, not pnpm"),
    ("The rate limit is 100 requests per minute", "The rate limit is 500 requests per minute"),
    ("The project uses Python 3.11", "The project uses Python 3.12"),
    ("Shipping costs $5", "Shipping costs $7"),
    ("Billing is owned by the payments team", "Billing is owned by the growth team"),
    ("The client retries 3 times", "The client retries 5 times"),
    ("The app uses MySQL", "The app uses Postgres"),
    ("Dana owns billing", "Sam owns billing"),
    ("Dana owns billing", "Billing is owned by Sam"),
    ("The API listens on port 8080", "The API runs on port 9090"),
    ("Email verification is required", "Email verification is optional"),
    ("Email verification is mandatory", "Email verification is optional"),
]
REWORDINGS = [
    ("The refund window is 90 days", "The window for refunds is ninety days"),
    ("The refund window is 90 days", "Customers have a 90-day refund window"),
    ("The refund window is 90 days", "Refunds are accepted within 90 days"),
    ("Tests run with pytest", "The tests are run using `pytest`"),
    ("Ask before running a migration", "We always ask before migrations are run"),
    ("Never push to main", "Pushing to main is forbidden"),
    ("Use pnpm, not npm", "We use pnpm instead of npm"),
    ("The default branch is main", "main is the default branch"),
    ("The production database is in Frankfurt", "The prod DB lives in Frankfurt"),
    ("Sessions expire after 60 minutes", "Sessions expire after 1 hour"),
]
UNRELATED = [
    ("The staging server runs Postgres 15", "The production server runs Postgres 16"),
    ("The staging server runs Postgres 15", "The production server runs Postgres 15"),
    ("Server db1 has 8 GB", "Server db2 has 16 GB"),
    ("Server 1 has 8 GB", "Server 2 has 8 GB"),
    ("Server db1 has 8 GB", "Server db1 has 4 cores"),
    ("Worker 3 wrote fact 7", "Worker 3 wrote fact 8"),
    ("Worker 3 wrote fact 7", "Worker 7 wrote fact 3"),
    ("Fact number 17 about topic 4", "Fact number 17 about topic 5"),
    ("Fact 1 is about topic 4", "Fact 2 is about topic 4"),
    ("The API uses Redis", "The API uses Postgres"),
    ("The API is fast", "The API is stateless"),
    ("The API supports MySQL", "The API supports Postgres"),
    ("Dana owns billing", "Dana owns search"),
    ("The API supports Python 3.11", "The API supports Python 3.12"),
    ("CI runs on Windows", "CI runs on Linux"),
    ("The default branch is main", "The default branch is protected"),
    ("The port is not 80", "The port is not 443"),
    ("Billing calls shipping", "Shipping calls billing"),
    ("Data flows from staging to production", "Data flows from production to staging"),
    ("Cart hook: `web/hooks/cart.ts`", "Cart hook: `hooks/cart.ts`"),
    ("Note: be brief", "Note: cite sources"),
    ("The 5 minute job cleans the cache", "The 10 minute job cleans the cache"),
    ("返金期間は九十日です", "配送は無料です"),
    ("", "..."),
]
CASES = [
    *[(*pair, Relation.CONTRADICTION) for pair in CONTRADICTIONS],
    *[(*pair, Relation.REWORDING) for pair in REWORDINGS],
    *[(*pair, None) for pair in UNRELATED],
]


def matches(texts, text):
    """The positions of those `texts` that `text` is found to bear on, each with how."""
    *entries, new = parse("".join(f"- {one}\n" for one in [*texts, text]), "a.md").statements
    filed = comparison.Comparison()
    for entry in entries:
        filed.add("a.md", entry)
    return [(one.entry.line - 1, one.relation) for one in filed.related("a.md", new)]


@pytest.mark.parametrize(("a", "b", "relation"), CASES)
def test_relate_and_the_index_agree_both_ways(a, b, relation):
    for first, second in ((a, b), (b, a)):
        assert relate(first, second) is relation
        assert matches([first], second) == ([(0, relation)] if relation else [])


def test_the_closest_match_comes_first():
    texts = ["The refund window is 30 days", "Cats purr", "Refund window: 90 days"]
    assert matches(texts, "The refund window is 90 days") == [
        (2, Relation.REWORDING),
        (0, Relation.CONTRADICTION),
    ]


def test_an_early_fact_is_found_among_many_like_it():
    texts = [f"Service svc{n} listens on port {8000 + n}" for n in range(1000)]
    assert matches(texts, "Service svc3 listens on port 1") == [(3, Relation.CONTRADICTION)]
    assert matches(texts, "The svc3 service listens at port 8003") == [(3, Relation.REWORDING)]


@pytest.mark.parametrize(
    "template", ["Fact number {} about topic 4", "The limit is {} days", "All the same"]
)
def test_comparisons_per_fact_do_not_grow_with_the_index(template, monkeypatch):
    compared = []
    monkeypatch.setattr(comparison, "relate_claims", lambda a, b: compared.append(b))
    counts = []
    for size in (100, 1000):
        compared.clear()
        matches(map(template.format, range(size)), f"So {template.format(7)}")
        counts.append(len(compared))
    assert 0 < counts[1] <= counts[0]
