import pytest

from memfile.detect.similarity import is_close, is_contained

VERSIONS = [
    ("Search shows at most 3 hits by default", "Search shows at most 5 hits by default"),
    ("Invoices are rendered by `pdfWriter`", "The pdf_writer module renders each invoice"),
    ("`shop/cart.py` - totals and coupons", "`store/cart.py` - totals and coupons"),
    ("The importer skips empty rows", "The importer fails on empty rows"),
    ("Node 18 is required for the build", "Node 22 is required for the build"),
    ("退款期限是九十天", "退款期限是三十天"),
    ("测试使用 pytest 运行", "项目用 pytest 运行测试"),
    ("返金期間は90日です", "返金期間は３０日です"),
    ("本番のデプロイは毎週火曜日に行う", "本番デプロイは毎週木曜日に実施する"),
]
BOTH_TRUE = [
    ("Admin sessions expire after 10 minutes", "Guest sessions expire after 2 hours"),
    ("The staging server runs Postgres 15", "The production server runs Postgres 15"),
    ("`make docs` builds the HTML manual", "`make pdf` builds the printed manual"),
    ("The mail queue is drained by `flush`", "The mail queue lives in Redis"),
    ("Service db1x listens on port 80", "Service db2x listens on port 81"),
    ("Shard 1 holds 40 tenants", "Shard 2 holds 12 tenants"),
    ("CI: runs on Linux", "CI: forks get no secrets"),
    ("生产数据库在法兰克福", "测试数据库在法兰克福"),
    ("返金期間は九十日です", "配送は無料です"),
    ("", "..."),
]


@pytest.mark.parametrize("pair", VERSIONS + BOTH_TRUE)
def test_is_close_both_ways(pair):
    assert is_close(*pair) == is_close(*reversed(pair)) == (pair in VERSIONS)


def test_is_contained():
    rule = "Amounts are stored in cents, so never use floats for money"
    assert is_contained("Amounts are stored in cents", rule)
    assert not is_contained("Amounts are stored in euros", rule)
    assert not is_contained("Money", rule)
