"""Statements about one person's health."""

import re
from collections.abc import Iterator

from memfile.detect import Hit
from memfile.detect.matcher import Phrase, any_of, vocabulary, words_before

_WHAT = "a health detail"
_CONDITIONS = (
    "diabetes diabetic cancer leukemia leukaemia lymphoma tumor tumour asthma asthmatic epilepsy "
    "epileptic seizures hiv hepatitis covid adhd autism autistic dyslexia dyslexic depression "
    "depressed anxiety bipolar schizophrenia ptsd ocd dementia alzheimer parkinson sclerosis crohn "
    "celiac coeliac arthritis hypertension migraine migraines insomnia apnea anorexia bulimia "
    "pregnant pregnancy miscarriage ivf chemotherapy chemo dialysis surgery therapy rehab "
    "allergy allergies allergic intolerant disorder disease syndrome illness disability alcoholism "
    "addiction concussion burnout insulin antidepressants medication metformin sertraline prozac "
    "zoloft lexapro adderall ritalin xanax lithium lisinopril warfarin methadone"
)
_AILMENT_CUES = f"{_CONDITIONS} heart blood sick medical health chronic diagnosed hospital"
_AILMENT = (
    rf"(?:{any_of(_CONDITIONS)}|heart (?:condition|attack|failure)|high blood pressure"
    r"|(?<=in\s)hospital"
    r"|(?:sick|medical) leave|(?:medical|health) condition|mental health|chronic (?:\w+ )?pain)\b"
    r"(?![-_]| (?:data|dataset|model|module|field|table|service|api|screen|page|record|code|app"
    r"|tracker|form|list|filter|support|batter|detection|research|flag|column|label|info)\w*\b)"
)
_FILLER = any_of(
    r"an? the been being on in for from with to of off out severe severely mild chronic type stage "
    r"[\d.]{1,4} mg months weeks history treated treatment diagnosed recovering undergoing taking "
    r"getting having going through positive suffering living currently also now leave due"
)
_STATEMENT = Phrase(
    _WHAT,
    r"\b(?P<who>[^\W\d]{1,30}+),?(?:['’]m|['’]s| (?:(?:also|still|recently|just) )?"
    r"(?:has|have|had|is|am|was|takes?|suffers?|uses|needs|started|starts|tested|underwent|got"
    rf"|lives|struggles))(?:(?: {_FILLER}){{0,6}}(?: (?!not?\b)[\w-]{{1,15}})? {_AILMENT}"
    r"|(?: been| recently)? diagnosed with \w+)",
    _AILMENT_CUES,
    "m s has have had is am was take takes suffer suffers uses needs started starts tested "
    "underwent got lives struggles",
)
_POSSESSIVE = Phrase(
    _WHAT, rf"\b(?:my|his|her)(?: \w{{1,15}})? {_AILMENT}", _CONDITIONS, "my his her"
)
_LABELLED = Phrase(
    _WHAT,
    r"^[\W\d]{0,9}(?:(?:allerg(?:y|ies)|medications?|blood type|medical (?:condition|history))\**:"
    rf" (?!none|string|list|array)[a-z]+|(?:diagnosis|condition|health)\**:.{{0,30}}?\b{_AILMENT}"
    r"|allergic to \w+|(?:has|diagnosed with|suffers from|takes) (?:[\w-]{1,15} ){0,2}"
    rf"{_AILMENT})",
    f"{_CONDITIONS} medications blood medical",
)
_PEOPLE = vocabulary(
    "i he she user owner customer client colleague coworker manager employee patient lead boss "
    "wife husband partner son daughter child mother father mom dad sister brother friend who"
)
_NOT_NAMES = vocabulary(
    "it this that there what which each the app api model dataset table system service schema let "
    "code alzheimer parkinson crohn"
)
_HYPOTHETICAL = vocabulary("if when whether unless a an each every any where mock sample fixture")


def find(text: str) -> Iterator[Hit]:
    for phrase in (_STATEMENT, _POSSESSIVE, _LABELLED):
        for offset, match in phrase.matches(text):
            if phrase is not _STATEMENT or _is_about_someone(match):
                yield Hit(offset + match.start(), offset + match.end(), _WHAT)


def _is_about_someone(match: re.Match[str]) -> bool:
    who = match["who"]
    if not _HYPOTHETICAL.isdisjoint(words_before(match.string, match.start(), 30)[-2:]):
        return False
    return who.lower() in _PEOPLE or (who.istitle() and who.lower() not in _NOT_NAMES)
