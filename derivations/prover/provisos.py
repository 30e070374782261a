"""The notes that say what a verdict assumes of undeclared letters, and which given would settle it."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import combinations

from derivations.kernel.work_limits import BudgetSpentError, WorkBudget
from derivations.prover.decision import decide, holds
from derivations.prover.result import Result
from derivations.terms.events import is_bound_variable
from derivations.terms.operators import BINDERS, LIMITS, MATRIX_OPS, Op
from derivations.terms.printing import to_latex, to_text
from derivations.terms.printing.names import member_name
from derivations.terms.randomness import is_customary_constant, is_rule_for_a_constant, taken_as_fixed
from derivations.terms.regression import i, j
from derivations.terms.series import lagged_positions, letter_for_a_member
from derivations.terms.setting import Setting
from derivations.terms.shapes import ShapeError, infer
from derivations.terms.symbol import Symbol
from derivations.terms.term import NUMBER, Shape, Term, sym, untransposed

_WORK_FOR_A_NOTE = 20_000


def _listed(names: Iterable[str]) -> str:
    return ", ".join(map(member_name, sorted(names)))


def say_they_are(names: set[Symbol] | frozenset[Symbol], one: str, several: str = "") -> str:
    """Return a phrase that lists the symbols and describes them, such as "a is a number" or "a, b are numbers".

    `one` is the description for a single symbol, here "a number". `several` is that for more than one, here "numbers";
    if it is empty, `one` is used.
    """
    return f"{_listed(names)} is {one}" if len(names) == 1 else f"{_listed(names)} are {several or one}"


def advise_declaring(names: Iterable[Symbol], kind: str) -> str:
    """Return advice for a message, such as "give 'a, b fixed'", on how the user can declare these letters.

    The quoted part is what to pass to `prove` as a given, that is, as an assumption. `kind` is its last word, such as
    "fixed", "numbers" or "matrices".
    """
    letters = ", ".join(to_latex(sym(name, *(i, j)[: name.slots])) for name in sorted(names))
    return f"give '{letters} {kind}'"


def _arbitrary(setting: Setting, *terms: Term) -> set[Symbol]:
    """Return the letters without indices, in or behind these terms, of which the setting says nothing."""
    said = setting.fixed.union(setting.positive, setting.size.names)
    return {name for name in setting.names_used_by(*terms) if not (name in said or name.slots or setting.meaning(name))}


def _derivatives(claim: Term, setting: Setting) -> list[tuple[Term, set[Symbol]]]:
    """Return each derivative, with the letters in it that are taken not to depend on its variable."""
    parts = [part for part in claim.walk() if part.op == Op.DIFF] if Op.DIFF in claim.ops else []
    return [(part, _arbitrary(setting, part.args[0]) - part.args[1].names) for part in parts]


def _with_own_derivative(claim: Term, setting: Setting) -> set[Symbol]:
    """Return the letters that are differentiated on their own, or with nothing that is known to vary."""
    found = set[Symbol]()
    for derivative, names in _derivatives(claim, setting):
        body, variable = derivative.args
        if body.op == Op.SYM and not is_rule_for_a_constant(claim, derivative, body):
            found |= names & body.names
        if setting.names_used_by(body).isdisjoint(variable.names):
            found |= {name for name in names if not is_customary_constant(name)}
    return found


def _alone_under_an_integral(claim: Term, setting: Setting) -> set[Symbol]:
    """Return the letters, other than customary constants, of each integrand that does not show its variable."""
    integrals = [part for part in claim.walk() if part.op == Op.INTEGRAL] if Op.INTEGRAL in claim.ops else []
    bodies = [each.args[0] for each in integrals if not any(map(is_bound_variable, each.args[0].names))]
    return {name for name in _arbitrary(setting, *bodies) - setting.random if not is_customary_constant(name)}


def _dated_without_an_index(claim: Term, setting: Setting) -> set[Symbol]:
    """Return each z with a given such as z = x_t, if the claim has z together with a lag or a sum."""
    letters = {name for name in map(letter_for_a_member, setting.constraints) if name} - setting.fixed
    letters &= setting.names_used_by(claim)
    return letters if letters and (lagged_positions([claim]) or not BINDERS.isdisjoint(claim.ops)) else set()


def _swapped_capitals(claim: Term, setting: Setting, names: set[Symbol]) -> set[Symbol]:
    """Return those of these capitals that would be taken for numbers, and stand both before and after another."""
    products = [[untransposed(factor) for factor in part.args] for part in claim.walk() if part.op == Op.MUL]
    letters = [[each.data for each in factors if each.op == Op.SYM and each.data.is_capital] for factors in products]
    pairs = {pair for run in letters for pair in combinations(run, 2)}
    swapped = names.intersection(a for a, b in pairs if a != b and (b, a) in pairs)
    try:
        shapes = infer(claim, setting)[1].shapes if swapped else {}
    except ShapeError:
        return set()
    return swapped.difference(shapes, _sides(shapes))


def _ordered_capitals(claim: Term, setting: Setting, numbers: frozenset[str]) -> set[Symbol]:
    """Return the capitals that would be taken for numbers, though their order in a product matters."""
    names = _arbitrary(setting, claim) - setting.random - numbers
    capitals = {name for name in names if name.is_capital and not name.is_word and name not in setting.shapes}
    if not capitals or claim.op != Op.EQ:
        return set()
    if swapped := _swapped_capitals(claim, setting, capitals):
        return swapped
    if len(capitals) < 2 or setting.shapes or not claim.ops.isdisjoint(MATRIX_OPS):
        return set()
    square = (sym("m_{0}"), sym("m_{0}"))
    shapes: dict[str, Shape] = {name: square if name in capitals else NUMBER for name in _arbitrary(setting, claim)}
    return capitals if decide(claim, replace(setting, shapes=shapes)).counterexample else set()


def _sides(shapes: Mapping[str, Shape]) -> frozenset[str]:
    """Return the letters that count rows or columns in these shapes."""
    return frozenset().union(*[side.names for shape in shapes.values() for side in shape])


def reason_not_to_judge(claim: Term, setting: Setting, numbers: frozenset[str]) -> str:
    """Return advice to the user if the claim turns on what an undeclared letter is, or "" if it can be judged.

    Such a letter may depend on the variable of a derivative or an integral, may lack its index, or may be a matrix
    whose order matters. `numbers` are the letters that a given declares to be numbers.
    """
    if varying := _with_own_derivative(claim, setting):
        how = f"define each function in a given, or {advise_declaring(varying, 'fixed')}"
        return f"{_listed(varying)} may depend on the variable of differentiation: {how}"
    if varying := _alone_under_an_integral(claim, setting):
        how = f"write each function out, or {advise_declaring(varying, 'fixed')}"
        return f"{_listed(varying)} may depend on the variable of integration: {how}"
    if varying := _dated_without_an_index(claim, setting):
        how = f"write the index, or {advise_declaring(varying, 'fixed')}"
        return f"{_listed(varying)} has no index, but is given a value that has one: {how}"
    if (capitals := _ordered_capitals(claim, setting, numbers)) and holds(claim, setting):
        how = (
            f"{advise_declaring(capitals, 'numbers')} or {advise_declaring(capitals, 'matrices').removeprefix('give ')}"
        )
        return f"it holds if {say_they_are(capitals, 'a number', 'numbers')}, but not for matrices: {how}"
    return ""


def hint_about_sample_moments(claim: Term, setting: Setting) -> str:
    """Return a hint if the claim has a Var or Cov of data with no index, as Cov(x, y), which may mean the sample's.

    Return "" if it has none, or if the claim uses no defined symbol, such as β̂₁.
    """
    moments = [part for part in claim.walk() if part.op in (Op.VAR, Op.COV)]
    bare = [each for part in moments for each in part.args if each.op == Op.SYM and each.data not in setting.names]
    data = [each for each in bare if each.data.member in setting.names]
    if not data or setting.definitions.keys().isdisjoint(claim.names):
        return ""
    return f"{to_text(data[0])} has no index, so its moment may be that of the sample: write that as s_x^2 or s_{{xy}}"


def taken_as_constant_in_limits(claim: Term, setting: Setting) -> set[Symbol]:
    """Return the letters inside a plim or an Avar that are treated as constants only because nothing is said of them.

    They are the non-Greek letters with no index, such as b or s, that the setting does not define or declare as random,
    fixed, positive, a matrix or a size. The user may have meant them as estimators.
    """
    limits = [part for part in claim.walk() if part.op in LIMITS]
    letters = _arbitrary(setting, *limits).difference(setting.random, setting.shapes, _sides(setting.shapes))
    return {name for name in letters if not name.is_greek}


def _needed_fixed(claim: Term, setting: Setting) -> set[Symbol]:
    """Return the letters that are taken as fixed, less those that a short search shows may as well be random."""

    def holds_if_random(names: set[Symbol]) -> bool:
        try:
            return holds(claim, replace(setting, random=setting.random | names), WorkBudget(_WORK_FOR_A_NOTE))
        except BudgetSpentError:
            return False

    names = taken_as_fixed(setting, claim)
    if not names or holds_if_random(names):
        return set()
    return {name for name in names if len(names) > 1 and not holds_if_random({name})} or names


def provisos(result: Result, claim: Term, setting: Setting, declared: frozenset[str]) -> Iterator[str]:
    """Yield a note for each thing that a proof assumed of letters that nobody declared, as that a is fixed, not random.

    `setting` is the one that the claim was judged in. `declared` are the letters that a given declares to be numbers.
    """
    if fixed := _needed_fixed(claim, setting):
        yield f"the proof takes it that {say_they_are(fixed, 'fixed, not random')}"
    derivatives = _derivatives(claim, setting)
    variables = frozenset().union(*[derivative.args[1].names for derivative, _ in derivatives])
    if constant := set().union(*[names for _, names in derivatives]) - variables:
        yield f"the proof takes it that {say_they_are(constant, 'held constant in the derivative')}"
    shapes = result.setting.shapes
    if shapes and (numbers := _arbitrary(setting, claim).difference(shapes, setting.shapes, _sides(shapes), declared)):
        yield f"the proof takes it that {say_they_are(numbers, 'a number', 'numbers')}"
