"""Ordered lists of named rules. The first rule that applies decides, or asks."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from hginterop.data.layout import Verdict
from hginterop.errors import listing

Subject = TypeVar("Subject")
Test = Callable[[Subject], object]

GIVEN = "as asked"
STORED = "as in the last run on this workbook"


@dataclass(frozen=True)
class Rule(Generic[Subject]):
    name: str
    applies: Test[Subject]
    role: str
    reason: str
    """For a rule that asks, its doubt, with {} for what it is about."""
    answers: tuple[str, ...] = ()
    """The roles that it offers, if it asks."""

    @property
    def verdict(self) -> Verdict:
        return Verdict(self.role, self.name, self.reason)

    def doubt(self, names: Sequence[str]) -> str:
        return self.reason.replace("{}", names[0] if len(names) == 1 else f"each of {listing(names, 4)}")


class Rules(Generic[Subject]):
    """Each rule is a function that says whether it applies. It has that function's name."""

    def __init__(self) -> None:
        self._rules: list[Rule[Subject]] = []

    def __iter__(self) -> Iterator[Rule[Subject]]:
        return iter(self._rules)

    def _adding(self, role: str, reason: str, answers: tuple[str, ...]) -> Callable[[Test[Subject]], Test[Subject]]:
        def add(test: Test[Subject]) -> Test[Subject]:
            self._rules.append(Rule(test.__name__.replace("_", "-"), test, role, reason, answers))
            return test

        return add

    def give(self, role: str, reason: str) -> Callable[[Test[Subject]], Test[Subject]]:
        return self._adding(role, reason, ())

    def ask(self, doubt: str, *answers: str) -> Callable[[Test[Subject]], Test[Subject]]:
        return self._adding("ignore", doubt, answers)

    def first(self, subject: Subject) -> Rule[Subject] | None:
        return next((rule for rule in self._rules if rule.applies(subject)), None)

    def decide(self, subject: Subject) -> Rule[Subject]:
        """For a list whose last rule always applies."""
        rule = self.first(subject)
        assert rule
        return rule


def given(role: str) -> Verdict:
    return Verdict(role, "given", f"ignored, {GIVEN}" if role in ("ignore", "keep") else GIVEN)
