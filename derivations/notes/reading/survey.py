"""Reading a document from end to end, into a ledger."""

from dataclasses import replace
from typing import NamedTuple

from derivations.errors import InputError
from derivations.latex import LatexError, Vocabulary, lower, parse
from derivations.notes.reading import departures
from derivations.notes.reading.defining import head_of
from derivations.notes.reading.ledger import FOREVER, Entry, Hypothesis, Imposed, Law, Ledger, enter
from derivations.notes.reading.lexicon import lower_all
from derivations.notes.reading.models import find_models
from derivations.notes.reading.outline import outline
from derivations.notes.reading.prose import read_prose
from derivations.notes.reading.roles import assign_roles
from derivations.notes.reading.statements import Link
from derivations.notes.report import Options, Step
from derivations.notes.sources.document import Document
from derivations.notes.sources.places import Place
from derivations.terms.givens import assume
from derivations.terms.notation import notation
from derivations.terms.setting import Setting
from derivations.terms.term import RELATIONS


class _Directions:
    """The author's word: from the command line, the settings file, or comments in the text."""

    def __init__(self, ledger: Ledger, vocabulary: Vocabulary) -> None:
        self.ledger, self.vocabulary = ledger, vocabulary
        self.names: dict[str, str] = {}

    def obey(self, kind: str, value: str, start: int, place: Place | None) -> None:
        if kind in ("model", "notation"):
            self.names[kind] = value
            name = self.names.get("model", "simple")
            setting = notation(self.names.get("notation", "default")).setting(name)
            enter(self.ledger.imposed, Imposed(setting, name, start, has_model=True))
            return
        try:
            relation = lower(parse(value), self.vocabulary)
        except LatexError as error:
            raise InputError(f"cannot read `{value}`: {error.message}") from None
        if relation.op not in RELATIONS:
            raise InputError(f"`{value}` is not one equation or inequality")
        head = head_of(*relation.args) if relation.op == "=" else None
        if kind == "define":
            if head is None:
                raise InputError(f"`{value}` has no symbol alone on its left")
            enter(self.ledger.entries[head[0].data], Entry(*head, start, place))
            return
        facts = [] if head else [fact for fact in assume(Setting(), relation).assumptions if fact.kind != "constraint"]
        for fact in facts:
            self.ledger.add_law(Law(fact, start, FOREVER, place))
        if not facts:
            departures.read_directed(self.ledger, relation, start)
            self.ledger.directed.append(Hypothesis(relation, start, FOREVER, place))


class Survey(NamedTuple):
    ledger: Ledger
    # Formulas for symbols that already have a meaning, whose roles only the prover can tell.
    formulas: list[tuple[Link, Entry]]
    # A step for each directive that could not be read.
    unread: list[Step]


def survey(document: Document, options: Options) -> Survey:
    text = outline(document)
    ledger, unread = Ledger(text.statements), []
    vocabulary = lower_all(ledger, Vocabulary())
    read_prose(ledger, text)
    departures.read_words(ledger, text)
    directions = _Directions(ledger, replace(vocabulary, sequences=vocabulary.sequences | {"x_{#}", "y_{#}"}))
    given = [("model", options.model), ("notation", options.notation)]
    for kind, value in (
        given + [("define", each) for each in options.define] + [("assume", each) for each in options.assume]
    ):
        if value:
            directions.obey(kind, value, 0, None)
    for start, directive in text.directives:
        try:
            directions.obey(directive.kind, directive.value, start, directive.place)
        except InputError as error:
            unread.append(Step(directive.place, "unreadable", directive.value, "bad-directive", str(error)))
    find_models(ledger)
    return Survey(ledger, assign_roles(ledger), unread)
