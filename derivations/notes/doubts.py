"""What could explain a failing step, other than a slip. These are read off its form and its facts, with no proof."""

from collections.abc import Iterable, Iterator
from enum import IntEnum
from typing import NamedTuple

from derivations.notes.facts import AssumptionFact, DefinitionFact, PremiseFact
from derivations.notes.parsing.term_forms import (
    factors,
    has_measured_decimal,
    has_moments,
    is_formula_subject,
    is_number,
    moment_conditions,
    moment_operands,
    moments_in,
    outside_moments,
    summands,
    unsquared,
)
from derivations.notes.phrasing import name_list
from derivations.notes.scope import StepScope
from derivations.notes.scope.interpretation import Dependency, Interpretation
from derivations.terms.operators import MOMENTS, Op
from derivations.terms.symbol import HAT, Symbol
from derivations.terms.term import ZERO, Term

_SPREADS = (r"\sigma", "s", "S", "MSE", "e", "u", "SSE", "RSS")
_WORK = frozenset({"sum", "mean", "prod", "trace", "det", "diff", "matrix", *MOMENTS})
_TOPICS = {
    "unread": "the words around it are in a language that is not read",
    "condition": "its sentence has a condition that is put only in words",
    "approximation": "its sentence speaks of an approximation or an estimate",
    "change": "its passage changes the set-up in words",
}


class Weight(IntEnum):
    # The step is not understood well enough to be called false.
    GRAVE = 0
    # The step may not be meant as an identity, or something in it is not understood. It is never an error.
    SERIOUS = 1
    # The step may use a fact that was not read. Its own chain, or a proved repair, can show that it does not.
    SLIGHT = 2


class Doubt(NamedTuple):
    weight: Weight
    code: str
    reason: str


def doubts(scope: StepScope, reading: Interpretation) -> list[Doubt]:
    """The gravest first."""
    found = [*_of_symbols(scope, reading), *_of_form(scope, reading), *_of_facts(scope, reading)]
    return sorted(found, key=lambda doubt: doubt.weight)


def any_unsure(dependencies: Iterable[Dependency], position: int) -> bool:
    """Whether one is a guess, or a definition so far off that the letter may since have been put to another use."""
    return any(
        each.source == "guess" or (isinstance(each.fact, DefinitionFact) and not each.fact.written_in.covers(position))
        for each in dependencies
    )


def has_work(side: Term) -> bool:
    """Whether there is something to work out in it: a sum, a moment, a bracket to open, or like terms to collect."""
    without_numbers = (tuple(each for each in factors(term) if each.op != Op.NUM) for _, term in summands(side))
    terms = [each for each in without_numbers if each]
    if len(set(terms)) < len(terms):
        return True
    compound = (part for part in side.walk() if part.op in (Op.MUL, Op.POW, Op.TRANSPOSE, Op.DIV, Op.ADD))
    return not side.ops.isdisjoint(_WORK) or any(
        arg.op in (Op.ADD, Op.MUL, Op.DIV) for part in compound for arg in part.args
    )


def is_formula(scope: StepScope, reading: Interpretation) -> bool:
    """Whether it opens a chain with a defined symbol, or with a moment of something that has a meaning."""
    subject = scope.link.left.term or ZERO
    left = reading.claims[0].args[0]
    is_defined = subject.op == Op.CALL or any(reading.setting.meaning(name) for name in left.names)
    return scope.link.is_first and is_formula_subject(subject) and is_defined and not reading.unknown_symbols(left)


def is_conclusion(scope: StepScope, reading: Interpretation) -> bool:
    """Whether it follows a hypothesis in its own sentence, as in "if ..., then ...", and has that one's letters."""
    start, names = (
        scope.text.formulas[scope.link.position].extents.sentence.start,
        reading.setting.reach(*reading.claims),
    )
    supposed = [
        each.fact.link
        for each in reading.dependencies.values()
        if isinstance(each.fact, AssumptionFact | PremiseFact) and each.fact.link
    ]
    return any(start <= each.position < scope.link.position and each.names and each.names <= names for each in supposed)


def _misspelt_names(reading: Interpretation, names: frozenset[Symbol]) -> set[Symbol]:
    """Those that have likely lost or gained a mark, since the step has the same letter with another."""
    others = reading.setting.reach(*reading.claims) - names
    return {
        name
        for name in names
        if (name.above and name.with_above("") in others) or (name.letter in "xyXY" and name.member in others)
    }


def _added_constants(reading: Interpretation) -> set[Symbol]:
    """The constants that the left side adds under a variance or a covariance. They rightly drop out."""
    spreads = [each for each in moments_in(reading.claims[0].args[0]) if each.op != Op.E]
    added = [term for each in spreads for operand in moment_operands(each) for _, term in summands(operand)]
    return {
        term.data
        for term in added
        if term.op == Op.SYM and term.data in "abcd" and term.data not in reading.setting.random
    }


def _of_symbols(scope: StepScope, reading: Interpretation) -> Iterator[Doubt]:
    claim = reading.claims[0]
    sides = claim.args
    left, right = map(reading.setting.reach, sides)
    if hidden := (left | right) & reading.unknown_calls:
        is_idle = hidden <= left & right and not has_moments(claim) and Op.DIFF not in claim.ops
        yield Doubt(
            Weight.SERIOUS if is_idle else Weight.GRAVE, "no-meaning", f"nothing is known of {name_list(hidden)}"
        )
    if unread := (left | right) & reading.unread_symbols:
        is_parameter = has_moments(claim) and any(name in scope.link.names and not name.slots for name in unread)
        weight = Weight.GRAVE if is_parameter else Weight.SLIGHT
        yield Doubt(weight, "no-meaning", f"what the text says of {name_list(unread)} could not be followed")
    is_supposed = is_number(claim.args[1]) or is_conclusion(scope, reading)
    supposed = reading.setting.reach(*reading.setting.constraints) if is_supposed else frozenset()
    if (
        one_sided := (reading.unknown_symbols(sides[0]) ^ reading.unknown_symbols(sides[1]))
        - supposed
        - _added_constants(reading)
    ):
        foreign = one_sided - _misspelt_names(reading, one_sided)
        reason = (
            f"{name_list(foreign or one_sided)} {'have' if len(foreign or one_sided) > 1 else 'has'} no meaning here"
        )
        yield Doubt(Weight.GRAVE if foreign else Weight.SERIOUS, "no-meaning", reason)
    lags = list(map(_lags, sides))
    if lags[0] != lags[1] or (any(lags) and has_moments(claim)):
        yield Doubt(Weight.GRAVE, "no-meaning", "how one period is related to another is not understood")
    if _is_moment_for_its_estimate(scope, reading):
        yield Doubt(Weight.GRAVE, "abuse-of-notation", "a moment is written for its estimate, which is customary")


def _lags(side: Term) -> set[Term]:
    members = (part for part in side.walk() if part.op == Op.SYM)
    return {
        each
        for each in members
        if any(arg.op == Op.ADD and (arg.free or "t" in arg.names) for arg in each.args) or "-" in each.data.below
    }


def _is_moment_for_its_estimate(scope: StepScope, reading: Interpretation) -> bool:
    """E(Y | X = x) for a fitted value, or Var(b) for its estimate."""
    sides = [side.term for side in (scope.link.left, scope.link.right) if side.term]
    for moment, other in (sides, sides[::-1]):
        if has_moments(other) or not has_moments(moment):
            continue
        written = [part.data for part in outside_moments(other) if part.op == Op.SYM]
        defined = [name for name in written if name in reading.setting.definitions and not name.is_greek]
        estimates = [
            name for name in written if name.accent == HAT or (name in defined and name.letter in (*_SPREADS, "b"))
        ]
        estimates = [name for name in estimates if name.letter != "S" or len(name.below) < 2]
        for each in moments_in(moment) if estimates else ():
            variable = moment_operands(each)[0]
            is_response = each.op == Op.E and variable.op == Op.SYM and variable.data.letter in ("y", "Y")
            is_spread = each.op != Op.E and any(name.letter in _SPREADS for name in estimates)
            if is_response or is_spread or any(condition.op == Op.EQ for condition in moment_conditions(each)):
                return True
    return False


def _members(side: Term) -> set[Term]:
    """The members of sequences that it names by number, such as θ_0."""
    return {part for part in side.walk() if part.op == Op.SYM and part.args and all(map(is_number, part.args))}


def _is_for_a_given_size(side: Term) -> bool:
    """Whether it has an x_1 or an x_n, or a sum up to a number."""
    return any(
        (part.op == Op.SYM and any(not arg.free and arg is not ZERO for arg in part.args))
        or (part.op == Op.SUM and part.args[3].op == Op.NUM)
        for part in side.walk()
    )


def _is_determined(reading: Interpretation) -> bool:
    """Whether its left side has a defined symbol or an error in it. Nobody could impose a value on such a sum."""
    left = reading.claims[0].args[0]
    return Op.SUM in left.ops and not left.names.isdisjoint(reading.setting.definitions)


def _is_bare_condition(scope: StepScope, reading: Interpretation) -> bool:
    """Whether, as in ŷ = y, the right side is a symbol with no formula, and nothing leads up to the step."""
    return reading.claims[0].args[1].data not in reading.setting.definitions and not is_conclusion(scope, reading)


def _of_form(scope: StepScope, reading: Interpretation) -> Iterator[Doubt]:
    link, claim = scope.link, reading.claims[0]
    left, right = claim.args
    is_row, has_letters = reading is scope.solving_reading, bool(reading.unknown_symbols(claim))

    def doubt(weight: Weight, reason: str) -> Doubt:
        return Doubt(weight, "doubtful" if weight is Weight.SLIGHT else "not-a-claim", reason)

    if link.sign == "!=":
        yield doubt(Weight.GRAVE, "it is read as saying that the two sides may differ")
    elif claim.op != Op.EQ:
        are_sums = Op.SUM in left.ops and Op.SUM in right.ops
        is_derived = has_work(left) and has_work(right) and (are_sums or not (link.stands_alone and has_letters))
        yield doubt(Weight.SERIOUS if is_derived else Weight.GRAVE, "it may be a condition, or rest on one")
    if has_measured_decimal(claim):
        yield doubt(Weight.GRAVE, "its numbers may be rounded")
    if _is_for_a_given_size(left) != _is_for_a_given_size(right):
        yield doubt(Weight.GRAVE, "one side is for particular observations, or for a sample of a stated size")
    elif _members(left) != _members(right):
        yield doubt(Weight.SLIGHT, "a term that only one side has may have a known value")
    if "pm" in link.right.readings[0].choices and "pm" not in link.left.readings[0].choices:
        yield doubt(Weight.GRAVE, "± is read as saying that one of the signs holds")
    if is_number(left) or is_number(right):
        is_result = not has_letters and has_work(left) and right.op == Op.NUM and right.data < 3
        is_claimed = (is_result and _is_determined(reading)) or is_conclusion(scope, reading)
        yield doubt(Weight.SLIGHT if is_claimed else Weight.GRAVE, "it may be a condition, or a value in an example")
    elif link.stands_alone and left.op == right.op == Op.SYM and _is_bare_condition(scope, reading):
        yield doubt(Weight.GRAVE, "it may be a condition")
    elif is_conclusion(scope, reading) and claim.op == Op.EQ:
        yield doubt(Weight.SLIGHT, "it may be a further condition")
    elif not (has_work(left) or has_work(right) or is_formula(scope, reading) or is_row):
        yield doubt(Weight.GRAVE if link.stands_alone and has_letters else Weight.SERIOUS, "it may be a condition")
    elif link.stands_alone and claim.op == Op.EQ and not (is_formula(scope, reading) or is_row):
        weight = Weight.SLIGHT if has_work(left) else Weight.SERIOUS if not has_letters else Weight.GRAVE
        yield doubt(weight, "it may be a condition, or an equation to solve")
    if link.sign == "~" and link.chain[0].term is None:
        yield Doubt(Weight.GRAVE, "distribution", "its left side may be only the end of a condition")
    if link.may_be_incomplete:
        yield Doubt(Weight.SERIOUS, "doubtful", "one of its sides may not be all there")
    if left.free != right.free:
        yield doubt(Weight.SLIGHT, "its sides may speak of different observations")
    if "E" in link.names and has_moments(claim):
        yield Doubt(Weight.GRAVE, "no-meaning", "E is both a letter and an expectation here")
    if not is_row and link.stands_alone and scope.text.formulas[link.position].follows_an_arrow and left.op != Op.SYM:
        yield doubt(Weight.SERIOUS, "it may be an equation that follows from the one before it")
    if left.op == Op.SYM and is_formula(scope, reading) and not right.ops.isdisjoint((Op.LOG, Op.EXP)):
        yield doubt(Weight.SLIGHT, "it may be a formula for transformed data")
    if is_row:
        yield doubt(Weight.SLIGHT, "it may follow from other rows")


def _never_estimated(scope: StepScope, reading: Interpretation) -> list[Symbol]:
    """The parameters in the step whose estimates only its reading has, and its section does not."""
    symbol_counts, model = scope.text.formulas[scope.link.position].section.symbol_counts, reading.model
    pairs = zip(model.parameters, model.estimates, strict=False) if model and not model.is_matrix else ()
    return [
        name
        for name, estimate in pairs
        if name in scope.link.names and estimate in reading.dependencies and not symbol_counts[estimate]
    ]


def _of_facts(scope: StepScope, reading: Interpretation) -> Iterator[Doubt]:
    facts, link = scope.facts, scope.link

    def doubt(weight: Weight, reason: str) -> Doubt:
        return Doubt(weight, "doubtful", reason)

    if any_unsure(reading.dependencies.values(), link.position):
        yield doubt(Weight.SLIGHT, "its reading rests on what the text does not state nearby")
    if facts.topic_at("quiz", link.position):
        yield Doubt(Weight.GRAVE, "not-a-claim", "it may be a wrong answer to the question before it")
    for topic, reason in _TOPICS.items():
        if facts.topic_at(topic, link.position):
            # Words can deny or limit a statement, but hardly one link in the middle of a derivation.
            yield doubt(Weight.SERIOUS if link.stands_alone and topic != "change" else Weight.SLIGHT, reason)
    matrices = [
        name for name in reading.unknown_symbols(reading.claims[0]) if name.is_capital and name.letter not in "XY"
    ]
    if (
        matrices
        and facts.topic_at("structure", link.position)
        and scope.text.formulas[link.position].section.has_matrices
    ):
        yield doubt(Weight.SLIGHT, f"it may rest on what the words say of {name_list(matrices)}")
    if known := _never_estimated(scope, reading):
        yield doubt(Weight.SLIGHT, f"{name_list(known)} may be known, since its estimate is never written")
    subject = link.left.term if link.stands_alone and link.left.term else ZERO
    is_defined = any(
        dependency.fact and unsquared(subject).data == name for name, dependency in reading.dependencies.items()
    )
    is_a_bar = link.left.term is not None and link.left.term.op == Op.MEAN and "sum" not in link.left.tex
    if facts.roles[link.number] in ("naming", "announced") or is_defined or is_a_bar:
        yield doubt(Weight.SLIGHT, "it may give its symbol a new meaning")
