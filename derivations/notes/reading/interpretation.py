"""One reading of some terms: a setting in which each of their symbols has its meaning, and the choices that made it."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias, TypeVar

from derivations.notes.reading.conventions import Convention
from derivations.notes.reading.ledger import Entry
from derivations.notes.reading.regressions import Model
from derivations.notes.sources.places import Place
from derivations.terms.setting import Assumption, Setting
from derivations.terms.term import Term

# For each open question, the answer taken. A question that is not listed gets its first answer.
Choices: TypeAlias = Mapping[str, Hashable]
_Answer = TypeVar("_Answer", bound=Hashable)


@dataclass(frozen=True)
class Question:
    """An open question of reading. `excuses` are answers that may explain a failure, but never support a proof."""

    answers: tuple[Hashable, ...]
    taken: Hashable
    excuses: tuple[Hashable, ...] = ()


@dataclass(eq=False)
class Interpretation:
    terms: tuple[Term, ...] = ()
    setting: Setting = field(default_factory=Setting)
    model: Model | None = None
    questions: dict[str, Question] = field(default_factory=dict)
    # The document's definitions that it uses, and the names that it reads by convention.
    entries: dict[str, Entry] = field(default_factory=dict)
    conventional: dict[str, Convention] = field(default_factory=dict)
    # Names that the document gives a meaning which could not be followed.
    opaque: set[str] = field(default_factory=set)
    # Symbols that stand for the value of a function of which nothing is known.
    functions: dict[str, Term] = field(default_factory=dict)
    # Names that stand for what they are, though nothing defines them: data, parameters, declared letters.
    known: set[str] = field(default_factory=set)
    # Where each assumption is stated, and those that the document leaves unsaid.
    sources: dict[Assumption, Place | None] = field(default_factory=dict)
    customary: set[Assumption] = field(default_factory=set)
    # Names to which a convention gives a firm meaning, whether or not the document also defines them.
    firm: set[str] = field(default_factory=set)

    def ask(self, choices: Choices, key: str, answers: Sequence[_Answer], excuses: Sequence[_Answer] = ()) -> _Answer:
        wanted = choices.get(key, answers[0])
        taken = next((answer for answer in (*answers, *excuses) if answer == wanted), answers[0])
        if len(answers) + len(excuses) > 1:
            self.questions.setdefault(key, Question(tuple(answers), taken, tuple(excuses)))
        return taken

    def unknown(self, term: Term) -> frozenset[str]:
        """The symbols behind a term that have no meaning."""
        return frozenset(name for name in self.setting.reach(term) - self.known if not self.setting.meaning(name))
