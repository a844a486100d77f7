"""Fit the token estimate, and measure it on texts that it was not fitted on.

    python benchmarks/fit_estimate.py CORPUS [--locales /usr/share/locale] [--write]

CORPUS is a folder of real memory and instruction files named `OWNER__*.txt`. Other languages come
from the system's gettext catalogues. Exact counts need `memfile tokenizer` to have run.
"""

import argparse
import gettext
import random
import re
import sys
from collections import Counter, defaultdict
from datetime import date, timedelta
from functools import cache
from pathlib import Path
from statistics import median
from typing import NamedTuple

from memfile import tokens
from memfile.tokens import estimate

FOLDS = 5
PIECE_IMPORTANCE = 0.03
# Ethiopic and Yi syllables, and emoji: every weight needs some evidence.
UNUSUAL = " ".join(chr(start + at) for start in (0x1200, 0xA000, 0x1F600) for at in range(40))
LANGUAGES = {
    "ja": "Japanese",
    "zh_CN": "Chinese, simplified",
    "zh_TW": "Chinese, traditional",
    "ko": "Korean",
    "ru": "Russian",
    "uk": "Ukrainian",
    "el": "Greek",
    "hi": "Hindi",
    "vi": "Vietnamese",
    "de": "German",
    "fr": "French",
    "es": "Spanish",
    "pl": "Polish",
}
CORPUS, GENERATED = "Real memory files", "memfile's format, generated"


class Sample(NamedTuple):
    group: str
    origin: str  # samples of one origin are fitted on, or held out, together
    text: str
    exact: int
    pieces: Counter
    traits: Counter

    def error(self, fitted):
        guess = self.pieces.total() + sum(fitted[name] * n for name, n in self.traits.items())
        return abs(round(guess) / self.exact - 1)


@cache
def traits_of(piece):
    traits = Counter()
    for name, amount in estimate.traits(piece):
        traits[name] += amount
    return +traits


def sample(group, origin, text):
    pieces, traits = estimate.pieces(text), Counter()
    for piece, times in pieces.items():
        traits.update({name: amount * times for name, amount in traits_of(piece).items()})
    return Sample(group, origin, text, tokens.count(text).tokens, pieces, traits)


def memory_file(text, rng):
    """A file in memfile's format, with the list items and paths of `text` as facts and sources."""
    claims = [item for item in re.findall(r"(?m)^\s*- (.+)", text) if 20 < len(item) < 160]
    paths = re.findall(r"[\w./-]+/[\w-]+\.\w+", text) or ["src/billing.py"]
    lines = ["# MEMORY: shop · budget: 2000 tokens · owner: dana@example.com", "", "## FACTS"]
    for claim in claims[:40]:
        day = date(2026, 1, 1) + timedelta(rng.randrange(365))
        lines.append(
            f"- {claim} · source: {rng.choice(paths)}:{rng.randrange(1, 400)} · confirmed: {day}"
            f" · review by: {day + timedelta(90)} · pin: {rng.getrandbits(28):07x}"
        )
    return "\n".join(lines) + "\n" if len(claims) >= 5 else None


def corpus_samples(folder):
    rng = random.Random(0)
    for path in sorted(folder.glob("*__*.txt")):
        text, owner = path.read_text(encoding="utf-8"), path.name.partition("__")[0]
        yield sample(CORPUS, owner, text)
        if generated := memory_file(text, rng):
            yield sample(GENERATED, owner, generated)


def language_samples(folder):
    """A list of the longer messages of each program, in each language."""
    for code, language in LANGUAGES.items():
        for path in sorted(folder.glob(f"{code}/LC_MESSAGES/*.mo")):
            try:
                with path.open("rb") as file:
                    catalogue = gettext.GNUTranslations(file)._catalog
            except (ValueError, IndexError):
                continue
            messages = [
                " ".join(message.split())
                for original, message in catalogue.items()
                if len(original) > 40 and "%" not in message and message != original
            ]
            if len(messages) >= 20 and not path.stem.startswith("iso_"):
                chosen = random.Random(0).sample(messages, min(80, len(messages)))
                yield sample(language, path.stem, "".join(f"- {line}\n" for line in chosen))


def fit(samples):
    """Non-negative least squares, by coordinate descent.

    Two kinds of evidence count: the relative error on whole texts, which is what matters, and the
    error on each piece, which keeps the weight of a rare trait near its true cost.
    """
    gram, target = defaultdict(Counter), Counter()

    def observe(traits, extra_tokens, importance):
        for name, amount in traits.items():
            target[name] += importance * amount * extra_tokens
            for other, other_amount in traits.items():
                gram[name][other] += importance * amount * other_amount

    sizes = Counter(each.group for each in samples)
    frequency = Counter(dict.fromkeys(estimate.pieces(UNUSUAL), 0.001))
    for each in samples:
        share = {CORPUS: 15, GENERATED: 5}.get(each.group, 1) / sizes[each.group]
        observe(each.traits, each.exact - each.pieces.total(), share / each.exact**2)
        for piece, times in each.pieces.items():
            frequency[piece] += times * share / each.exact
    for piece, count in zip(frequency, tokens.count_each(list(frequency)), strict=True):
        observe(traits_of(piece), count.tokens - 1, PIECE_IMPORTANCE * frequency[piece])

    fitted = dict.fromkeys(sorted(gram), 0.0)
    for _ in range(500):
        for name, weight in fitted.items():
            slope = target[name] - sum(gram[name][other] * w for other, w in fitted.items())
            fitted[name] = max(0.0, weight + slope / gram[name][name])
    return {name: round(weight, 3) for name, weight in fitted.items()}


def held_out_errors(samples):
    origins = sorted({each.origin for each in samples})
    fold = {origin: at % FOLDS for at, origin in enumerate(origins)}
    errors = defaultdict(list)
    for turn in range(FOLDS):
        fitted = fit([each for each in samples if fold[each.origin] != turn])
        for each in samples:
            if fold[each.origin] == turn:
                errors[each.group].append(each.error(fitted))
    return errors


def write_weights(fitted):
    rows = "".join(f'    "{name}": {weight},\n' for name, weight in fitted.items())
    path = Path(estimate.__file__)
    text = re.sub(r"(?<=WEIGHTS = {\n)[^}]*", rows, path.read_text(encoding="utf-8"))
    path.write_text(text, encoding="utf-8")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--locales", type=Path, default=Path("/usr/share/locale"))
    parser.add_argument("--write", action="store_true", help="refit on everything, and save")
    args = parser.parse_args()
    if not tokens.vocabulary.load():
        sys.exit("Exact counts are needed: run `memfile tokenizer` first.")
    samples = list(corpus_samples(args.corpus))
    if not samples:
        sys.exit(f"{args.corpus} has no files named OWNER__*.txt.")
    samples += language_samples(args.locales)

    errors = held_out_errors(samples)
    print("| Text | Files | Median error | Worst error | Characters ÷ 4: median | worst |")
    print("|---|--:|--:|--:|--:|--:|")
    for group in dict.fromkeys(each.group for each in samples):
        naive = [abs(len(s.text) / 4 / s.exact - 1) for s in samples if s.group == group]
        figures = median(errors[group]), max(errors[group]), median(naive), max(naive)
        print(f"| {group} | {len(naive)} | " + " | ".join(f"{f:.1%}" for f in figures) + " |")
    if args.write:
        write_weights(fit(samples))


if __name__ == "__main__":
    main()
