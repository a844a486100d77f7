import pytest

from memfile.detect.wording import transient


@pytest.mark.parametrize(
    "text",
    [
        "Is running late today",
        "The user is out of office this week",
        "The demo is tomorrow at 10",
        "The meeting is tomorrow",
        "All 48 tests pass",
        "The build succeeded",
        "Tests passed.",
        "The deploy finished successfully",
        "The nightly job failed again",
        "Ran the test suite",
        "Everything works",
        "Done",
        "The release is blocked on a legal review",
        "Suite: 12/14 passing",
        "CI is red",
        "The build is currently broken",
        "Staging is down right now",
        "Next: wire up the export button",
        "TODO: handle empty carts",
        "[ ] Port the importer",
        "Currently working on the checkout page",
        "The migration is in progress",
        "Waiting for a reply from the vendor",
        "The branch is ready for review",
        "Pagination is not yet implemented",
        "検索画面の改修 (対応中)",
        "下一步：补充测试",
        "Prochaine étape : les factures",
        "Need to rerun the backfill",
        "Investigate why the export is slow",
        "We are prioritizing the checkout work",
        "Status: done",
        "Retry limit: to be decided",
        "0 type errors",
        "Fix the import cycle in orders.py",
        "Refunds are partially implemented",
        "Перенос базы: в процессе",
        "Implement gift cards at checkout",
        "Consider adding a wish list",
        "Task 4: port the importer",
        "The cart reducer needs refactoring",
        "Debugging the login redirect loop",
        "I am halfway through the refactor",
        "Step 3 of 5 is done",
        "The index rebuild is 60% complete",
        "The last deploy failed",
        "There are 4 open PRs",
        "The coupon form works correctly",
    ],
)
def test_transient(text):
    assert transient.find(text)


@pytest.mark.parametrize(
    "text",
    [
        "The date picker defaults to today",
        'The filter accepts "today" and "next week"',
        "A release needs all tests passing",
        "Merges are blocked when CI is red",
        "An order is pending until it is paid",
        "Statuses: pending, paid, shipped",
        "The project currently targets Python 3.12",
        "Minimum coverage is 92.5%",
        "TODO mês tem um contrato novo",
        "TODO comments carry a ticket number",
        "`active`: the job is currently being run",
        "保留中の注文は七日で取り消される",
        "Next.js renders the shop",
        "Temporary files live in the cache folder",
        "",
        "Evaluating a coupon happens on the server",
        "Implementing a carrier requires two classes",
        "Status: done means merged",
        "The websocket remains open",
        "Fix type errors before merging",
        "Split the work if it is large (e.g., 3 tests failing)",
        "Implement proper error handling",
        "Add comprehensive tests for every new endpoint",
        "Implement `Carrier` to add a shipper",
        "Implement the storage interface",
        "Investigate failures before retrying",
        "Write a failing test",
        "Develop on the staging branch",
        "Finish times are stored in UTC",
        "Optimizing images reduces the bundle size",
        "Step 2 is hidden until step 1 done",
        "Payroll runs on the last Friday of the month",
        "Timesheets are due by Friday",
        "A developer may have at most 3 open PRs",
        "The worker needs 2 GB of memory",
        "The clock is frozen so that expiry works correctly",
        "Verified sellers get a badge",
        "Port 8080 is blocked on the office network",
        "The build fails without a C compiler",
        "A deploy is rolled back if the smoke test failed",
        "The schema migration is complete",
        "新旧两个队列并存，旧队列保留。",
    ],
)
def test_lasting(text):
    assert transient.find(text) is None


def test_the_hit_covers_the_phrase():
    text = "**Result:** `make test` shows 31 tests passing"
    hit = transient.find(text)
    assert text[hit.start : hit.end] == "31 tests passing"
