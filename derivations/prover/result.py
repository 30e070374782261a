"""What is found of one claim."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from derivations.kernel.theorem import Theorem
from derivations.prover import wording
from derivations.prover.search import attempt
from derivations.terms.setting import Assumption, Setting
from derivations.terms.term import Term

if TYPE_CHECKING:
    from numeric.judge import Counterexample

Verdict = Literal["proved", "refuted", "undecided"]


@dataclass(frozen=True, repr=False)
class Result:
    """A verdict. A chain such as 0 <= R² <= 1 has one in `links` for each relation, and is as its worst link."""

    verdict: Verdict
    claim: Term
    setting: Setting
    # Why it is undecided, or refuted without a sample; or how the cross-check of a proof fell short of exact.
    reason: str = ""
    theorem: Theorem | None = None
    counterexample: Counterexample | None = None
    links: tuple[Result, ...] = ()
    # How a doubtful piece of LaTeX was read.
    remarks: tuple[str, ...] = ()

    @cached_property
    def assumptions(self) -> tuple[Assumption, ...]:
        """The assumptions that the proof needed: without any one of them, it fails."""
        if self.links:
            return tuple(dict.fromkeys(fact for link in self.links for fact in link.assumptions))
        if self.theorem is None:
            return ()
        needed, claim = self.theorem.assumptions, self.theorem.claim
        setting = self.setting.without(*[fact for fact in self.setting.assumptions if fact not in needed])
        for fact in reversed(needed):
            if attempt(claim, setting.without(fact))[0]:
                setting = setting.without(fact)
        return setting.assumptions

    @property
    def conditions(self) -> tuple[Term, ...]:
        """Where both sides are defined: S_xx != 0, n - 2 != 0."""
        theorems = [link.theorem for link in self.links or [self] if link.theorem]
        written = [wording.named(condition, self.setting) for each in theorems for condition in each.conditions]
        return tuple(dict.fromkeys(written))

    def __repr__(self) -> str:
        return wording.as_text(self)

    def _repr_markdown_(self) -> str:
        return wording.as_markdown(self)

    def _repr_latex_(self) -> str:
        return wording.as_latex(self)
