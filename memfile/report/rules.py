"""The lint rules, listed or explained."""

from typing import Any, NamedTuple

from memfile.lint.rule import Rule
from memfile.report.output import fields_of
from memfile.report.terminal import say


class RulesView(NamedTuple):
    rules: list[Rule]
    explained: bool

    def as_json(self) -> dict[str, Any]:
        names = ("name", "group", "severity", "summary", "why", "bad", "good")
        return {"rules": [fields_of(rule, *names) for rule in self.rules]}

    def print_text(self) -> None:
        if self.explained:
            _explain(self.rules[0])
        else:
            _list(self.rules)


def _list(rules: list[Rule]) -> None:
    groups: dict[str, list[Rule]] = {}
    for rule in rules:
        groups.setdefault(rule.group, []).append(rule)
    for group, members in groups.items():
        say((group, "bold"))
        for rule in members:
            colour = "red" if rule.severity == "error" else "yellow"
            say(
                (f"  {rule.name:<20}", "cyan"),
                (f"{rule.severity:<8}", colour),
                rule.summary,
                indent=30,
            )
    say()
    say(("`memfile rules NAME` explains one.", "dim"))


def _explain(rule: Rule) -> None:
    say((rule.name, "bold"), f" ({rule.group}, {rule.severity}): {rule.summary}")
    say()
    say(rule.why)
    for label, example, colour in (("Bad", rule.bad, "red"), ("Good", rule.good, "green")):
        say()
        say((f"{label}:", f"bold {colour}"))
        for line in example.splitlines():
            say(f"  {line}")
