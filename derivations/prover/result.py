"""The verdict on one claim, and how it is printed."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from derivations.kernel.theorem import Theorem
from derivations.prover import wording
from derivations.prover.search import attempt
from derivations.terms.printing import to_latex, to_text
from derivations.terms.setting import Assumption, Setting
from derivations.terms.term import Term, equal
from numeric.judge import Counterexample

Verdict = Literal["proved", "refuted", "undecided"]


@dataclass(frozen=True, repr=False)
class Result:
    """The verdict on a claim, with its theorem, its counterexample or the reason that it is undecided.

    A chain such as 0 <= R² <= 1 has a Result in `links` for each relation, and takes the verdict of its worst link.
    """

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
        """The assumptions that the proof needed: without any one of them, it fails. Empty if nothing was proved.

        For a chain, it has those of all its links. The first use tries the proof again without each one.
        """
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

    def hypotheses(self, write: wording.Writer = to_text) -> list[str]:
        """Return as text the `assumptions`, and then each given value, such as β₁ = 0, that the proof used."""
        used = [each for link in self.links or [self] if link.theorem for each in link.theorem.definitions]
        values = dict.fromkeys(equal(each.head, each.body) for each in used if each.is_given_value)
        return [*[wording.assumption(fact, write) for fact in self.assumptions], *map(write, values)]

    @property
    def conditions(self) -> tuple[Term, ...]:
        """The side conditions under which both sides are defined, such as S_xx != 0 and n - 2 != 0."""
        theorems = [link.theorem for link in self.links or [self] if link.theorem]
        written = [
            wording.with_defined_names(condition, self.setting) for each in theorems for condition in each.conditions
        ]
        return tuple(dict.fromkeys(written))

    def statement(self, write: wording.Writer = to_text) -> str:
        """Return the claim as text, by `write`.

        The relations of a chain such as 0 <= R² <= 1 are separated by commas.
        """
        return ", ".join(write(link.claim) for link in self.links or [self])

    def details(self, write: wording.Writer = to_text) -> list[tuple[str, str]]:
        """Return the lines that are printed under the verdict, each as (label, text). `write` turns a term into text.

        The labels are "assuming", "defined where", "counterexample", "because" and "note", each only if it applies. For
        a chain of relations that is not proved, the first is "link", with the relation that decided the verdict, and
        that relation's details follow.
        """
        if self.verdict != "proved" and self.links:
            worst = next(link for link in self.links if link.verdict == self.verdict)
            return [("link", write(worst.claim)), *worst.details(write)]
        lines = []
        if hypotheses := self.hypotheses(write):
            lines.append(("assuming", "; ".join(hypotheses)))
        if self.conditions:
            lines.append(("defined where", ", ".join(map(write, self.conditions))))
        if self.counterexample:
            lines.append(("counterexample", wording.counterexample(self.counterexample)))
        if self.reason:
            lines.append(("note" if self.verdict == "proved" else "because", self.reason))
        return lines + [("note", remark) for remark in self.remarks]

    def __repr__(self) -> str:
        lines = [f"  {label}: {text}" for label, text in self.details()]
        return "\n".join([f"{self.verdict}: {self.statement()}", *lines])

    def _repr_markdown_(self) -> str:
        lines = [f"- {label}: {text}" for label, text in self.details(lambda term: f"${to_latex(term)}$")]
        return "\n".join([f"$${self.statement(to_latex)}$$", "", f"**{self.verdict}**", "", *lines])

    def _repr_latex_(self) -> str:
        return rf"$\displaystyle {self.statement(to_latex)} \qquad \text{{{self.verdict}}}$"
