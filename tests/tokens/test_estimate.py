import sys
from statistics import median

import pytest

from memfile import tokens
from memfile.tokens import MARGIN, Count
from memfile.tokens.estimate import estimate
from support import SHARED, TOOLS, fact, memory, needs

FACTS = {
    "english": ["The refund window is 90 days", "Run `make test-db` before the API tests"],
    "russian": ["Срок возврата составляет 90 дней", "Перед запуском тестов нужно создать базу"],
    "japanese": ["返金の期限は購入から90日です", "テストの前にデータベースを作成してください"],
    "chinese": ["退款期限是购买之后的九十天", "运行测试之前必须先创建数据库"],
}


def test_a_count_shows_whether_it_is_exact():
    assert (str(Count(412, exact=True)), f"{Count(412, exact=False)}") == ("412", "~412")


def test_without_the_vocabulary_counts_are_estimates():
    assert tokens.count_each(["", "one two"]) == [Count(0, exact=False), Count(2, exact=False)]


def test_every_script_costs_something():
    for point in [*range(0x1000), *range(0x1000, sys.maxunicode, 61)]:
        assert estimate(chr(point)) >= 1
        assert estimate(f" {chr(point) * 3}a") >= 1


@needs(TOOLS / "o200k_base.tiktoken")
@pytest.mark.parametrize("language", FACTS)
def test_a_memory_file_is_within_the_margin(language, reference):
    lines = (fact(text, "src/billing.py:14") + " · pin: 1a2b3c4" for text in FACTS[language] * 5)
    text = memory(*lines)
    assert estimate(text) == pytest.approx(reference(text), rel=MARGIN)


@needs(TOOLS / "o200k_base.tiktoken")
@needs(SHARED / "corpus")
def test_real_files_are_within_the_margin(reference):
    texts = [path.read_text(encoding="utf-8") for path in (SHARED / "corpus").glob("*.txt")]
    errors = [abs(estimate(text) / reference(text) - 1) for text in texts]
    assert median(errors) <= 0.03
    assert max(errors) <= MARGIN
