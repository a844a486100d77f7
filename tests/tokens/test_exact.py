import random
import sys

import pytest

from memfile import tokens
from memfile.tokens import Count
from support import SHARED, TOOLS, fact, memory, needs

pytestmark = [needs(TOOLS / "o200k_base.tiktoken"), pytest.mark.usefixtures("installed")]

TRICKY = [
    *"aAzZ09 \t\r\n/'_-·.\\]^\x00\x0b\x1c\x1f\x7f\x85\xa0\u2028\u3000\ufeff\u200d",
    *"sStTſKǅʰ\u0301éÉßİıдД中のカ한٣²Ⅷ😀\U0001fae8\U00010d50\U00010d70\U00011f50\ud83d\ude00",
    *["'s", "'LL", "'Re", "'ve", "'d", "  ", "\r\n", " the", "Token", "1234", "===="],
]


@pytest.mark.parametrize(
    "text",
    [
        "",
        memory(fact("The refund window is 90 days")),
        "<|endoftext|> is only text",
        "They'RE sure it'ſ HTTPServer's fault",
        "返金期間は90日です。Срок возврата — 90 дней",
        "a lone \ud800 surrogate",
        "x" * 5000 + " " * 5000 + "=" * 5000,
        "x" * 900 + " " * 900 + "=" * 900,
        "It’s “done” — a·b • c–d ‘e’… f → g",
    ],
    ids=range(9),
)
def test_counts_as_tiktoken_does(text, reference):
    assert tokens.count(text) == Count(reference(text), exact=True)


def test_random_text_counts_as_in_tiktoken(reference):
    rng = random.Random(1)
    for _ in range(200):
        alphabet = TRICKY + [chr(rng.randrange(0x20000)) for _ in range(20)]
        text = "".join(rng.choices(alphabet, k=rng.randrange(200)))
        assert tokens.count(text).tokens == reference(text), ascii(text)


def test_a_large_batch_counts_as_in_tiktoken(reference):
    rng = random.Random(2)
    alphabet = TRICKY * 20 + [chr(rng.randrange(sys.maxunicode)) for _ in range(500)]
    texts = ["".join(rng.choices(alphabet, k=500)) for _ in range(300)]
    assert [count.tokens for count in tokens.count_each(texts)] == list(map(reference, texts))


def test_text_that_tiktoken_gives_up_on_is_counted(reference):
    expected = 10 * reference(" " * 110_000)
    assert tokens.count(" " * 1_100_000 + "x").tokens == pytest.approx(expected, rel=0.01)


@needs(SHARED / "corpus")
def test_real_files_count_as_in_tiktoken(reference):
    for path in (SHARED / "corpus").glob("*.txt"):
        text = path.read_text(encoding="utf-8")
        assert tokens.count(text).tokens == reference(text), path.name
