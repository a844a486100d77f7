"""The names and values in a passage that has code, a number or a path."""

from memfile.stale import (
    counts,
    dependencies,
    homes,
    manifests,
    names,
    settings,
    skills,
    versions,
)
from memfile.stale.claim import Mention
from memfile.stale.passages import Passage
from memfile.stale.snapshots import Snapshot


def mentions(passage: Passage, references: list[Mention], now: Snapshot) -> list[Mention]:
    found = []
    if passage.code:
        named = list(names.mentions(passage, now))
        found = [*named, *homes.mentions(passage, named), *skills.mentions(passage)]
    found += dependencies.mentions(passage)
    if passage.has_number and (references or now.derived(manifests.paths)):
        found += versions.mentions(passage, references)
    if passage.has_number or passage.code:
        found += settings.mentions(passage, references, now)
    if references:
        found += counts.mentions(passage, references)
    return found
