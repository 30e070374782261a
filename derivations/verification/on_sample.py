"""Both sides of a claim on one concrete sample, worked out exactly by `numeric`."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count, product
from typing import Any

from derivations.prover import Result, wording
from derivations.terms import models
from derivations.terms.operators import MOMENTS, Op
from derivations.terms.printing.names import text_name
from derivations.terms.setting import Setting
from derivations.terms.symbol import Symbol, symbol
from derivations.terms.term import ONE, ZERO, Term, equal, node, num, sorted_by_key, total
from derivations.verification.sample import DataSample
from numeric import judge
from numeric.exact.results import ExportedValue as Value

# The true parameters, for moments. Each differs from 0, 1 and the example's means and size, which could hide a slip.
INTERCEPT, SLOPE = 11, 13
LINE_PARAMETERS = {r"\beta_{0}": INTERCEPT, r"\beta_{1}": SLOPE, r"\sigma": 7}
PARAMETERS = LINE_PARAMETERS | {r"\mu": 17}
# The most rows used for a moment of something linear, as Var(β̂₁); and for matrices or any other moment, as E[SSE].
MANY_ROWS, FEW_ROWS = 1000, 20
_STEPS, _STEPS_A_ROW = 300_000, 200
# Up to this size a free index of the claim is tried at every row, and beyond it at the first two and the last.
_EVERY_ROW = 6


@dataclass(frozen=True)
class SampleVerdict:
    """The result of evaluating a claim on one data sample: whether it `holds`, and its `left` and `right` values.

    These are None if the claim could not be evaluated there. `note` then says why, and may otherwise say which values
    or rows were used.
    """

    holds: bool | None = None
    left: Value | None = None
    right: Value | None = None
    note: str = ""


def on_sample(result: Result, sample: DataSample, name: str = "") -> SampleVerdict:
    """Evaluate both sides of `result.claim` exactly on the sample, and return a verdict with the two values.

    `result` is the prover's answer for the claim. The verdict's `holds` is None, with a note, if the claim has no value
    on the sample or the sample breaks a hypothesis. If `name` is that of a result in the catalogue, the sample is first
    adapted to its hypotheses. For moments or matrices, a large sample is cut to fewer rows.

    The prover may have a counterexample although the claim does not fail on this sample. For the built-in sample, the
    verdict is then False, with the counterexample's values. For a user's own data, it is only mentioned in the note.
    """
    most = _most_rows(result.claim, result.setting)
    is_thinned = most is not None and len(sample.x) > most
    try:
        rows = sample.thinned(most) if most and is_thinned else sample
        values = _compared(result.claim, result.setting, rows.meeting_givens_of(name))
    except (judge.UndefinedValueError, judge.CannotEvaluateError) as error:
        values = SampleVerdict(note=f"it has no exact value on this sample: {error}".replace("#", "i"))
    if is_thinned:
        values = replace(values, note=_joined(f"on {most:,} of the rows, spread over x", values.note))
    if values.holds is not False and (example := result.counterexample):
        note = f"this sample does not show it, but it fails {wording.counterexample(example)}"
        return replace(values, note=note) if sample.is_own else SampleVerdict(False, example.left, example.right, note)
    return values


def _most_rows(claim: Term, setting: Setting) -> int | None:
    """Return how many rows the claim can be tried on in good time, or None if its work grows only with their number."""
    moments = _moments(claim, setting)
    if setting.shapes or any(_degree(body, setting) > 1 for moment in moments for body in moment.args):
        return FEW_ROWS
    return MANY_ROWS if moments else None


def _moments(term: Term, setting: Setting) -> list[Term]:
    """The moments in the term, and in the definitions that it uses."""
    written = [term, *[meaning.body for name in setting.names_used_by(term) if (meaning := setting.meaning(name))]]
    return [part for each in written for part in each.walk() if part.op in MOMENTS]


def _degree(term: Term, setting: Setting) -> int:
    """0 if the term is fixed, 1 if it is linear in what is random, and more if it may not be."""
    if term.op == Op.SYM:
        meaning = setting.meaning(term.data)
        return _degree(meaning.body, setting) if meaning else int(term.data in setting.random)
    degrees = [_degree(arg, setting) for arg in term.args]
    if term.op in (Op.ADD, Op.NEG, Op.NAMED, Op.SUM, Op.MEAN):
        return max(degrees)
    is_a_product = term.op in (Op.MUL, Op.COEF) or (term.op == Op.DIV and not degrees[1])
    return sum(degrees) if is_a_product else 2 if any(degrees) else 0


def _compared(claim: Term, setting: Setting, sample: DataSample) -> SampleVerdict:
    """Compare the two sides at each value of the free indices.

    Return them at the first value where the claim fails or, if it never does, at the first value.
    """
    known, arbitrary = _values(claim, setting, sample)
    values = known | arbitrary

    def evaluate(term: Term, place: dict[str, int]) -> Any:
        return _evaluate(term, setting, values | place, len(sample.x))

    if evaluate(setting.size, {}) != len(sample.x):
        return SampleVerdict(note="this sample does not have the given size")
    on_indices = [each for each in setting.constraints if not each.names and each.free <= claim.free]
    for constraint in setting.constraints:
        if constraint not in on_indices and not evaluate(_at_every_row(constraint, len(sample.x)), {}):
            return SampleVerdict(note=f"this sample does not meet the given {constraint!r}")
    places = [at for at in _index_values(claim, sample) if all(evaluate(each, at) for each in on_indices)]
    if not places:
        return SampleVerdict(note="no indices in this sample meet the givens")
    failure = next((at for at in places if not evaluate(claim, at)), None)
    place = places[0] if failure is None else failure
    left, right = (evaluate(side, place) for side in claim.args)
    chosen = [f"{name} = {row}" for name, row in place.items()] + [_shown(*each) for each in arbitrary.items()]
    chosen += [
        f"the given {text_name(symbol(name).whole)}"
        for name in (models.x.data, *PARAMETERS)
        if name in setting.definitions
    ]
    notes = [sample.remark, "at " + ", ".join(chosen) if chosen else ""]
    if models.x.data in setting.random and _moments(claim, setting):
        notes.append("x is random here, so a moment takes only n from the sample")
    return SampleVerdict(failure is None, left, right, _joined(*notes))


def _at_every_row(relation: Term, size: int) -> Term:
    """Return a relation with no free index that holds only if this one does with each index at every row to `size`."""
    if not relation.free:
        return relation
    first, *others = sorted_by_key(relation.free)
    rows_that_meet_it = node(Op.SUM, ONE, first, ONE, size, relation)
    for each in others:
        rows_that_meet_it = total(rows_that_meet_it, each, num(size))
    return equal(rows_that_meet_it, size ** len(relation.free))


def _evaluate(term: Term, setting: Setting, values: dict[Any, Any], size: int) -> Any:
    """Return the term's exact value.

    Under a moment, what is random is summed over an exact law, and does not take the sample's values.
    """
    if _moments(term, setting):
        values = {key: value for key, value in values.items() if _name(key) not in setting.random}
    return judge.evaluate(term, setting, values, _STEPS + _STEPS_A_ROW * size)


def _values(claim: Term, setting: Setting, sample: DataSample) -> tuple[dict[Any, Any], dict[Any, Any]]:
    """Return values for the symbols that nothing defines: those from the data and the model, and arbitrary ones."""
    x, y, size = sample.x, sample.y, len(sample.x)
    # With these errors the model's equation gives the sample's y.
    errors = [response - INTERCEPT - SLOPE * regressor for regressor, response in zip(x, y, strict=True)]
    standard: dict[str, Any] = {"n": size, models.x.data: x, models.y.data: y, models.error.data: errors}
    standard |= PARAMETERS
    if "X" in setting.shapes:
        standard |= {"X": [[1, value] for value in x], "p": 2, "y": y, r"\varepsilon": errors}
        standard[r"\beta"] = [INTERCEPT, SLOPE]
    standard |= sample.others
    known = {name: value for name, value in standard.items() if setting.meaning(name) is None}
    laws = [term for fact in setting.assumptions for term in fact.terms]
    used = setting.names_used_by(claim, *laws)
    arbitrary: dict[Any, Any] = {}
    unknown = [name for name in sorted(used - known.keys()) if not setting.meaning(name) and name not in setting.shapes]
    for name, seed in zip(unknown, count(19, 4)):
        if name.slots < 2:
            arbitrary[name] = [1 + (seed * row + row**3) % 11 for row in range(1, size + 1)] if name.slots else seed
    if any(part.op == Op.SYM and part.args == (ZERO,) for part in claim.walk()):
        arbitrary[models.x.data, (0,)] = max(x) + 3
    return known, arbitrary


def _index_values(term: Term, sample: DataSample) -> Iterator[dict[str, int]]:
    """Yield each choice of rows for the term's free indices that is to be tried."""
    size, names = len(sample.x), [index.data for index in sorted_by_key(term.free)]
    rows = range(1, size + 1) if size <= _EVERY_ROW and len(names) < 3 else (1, 2, size)
    return (dict(zip(names, place, strict=True)) for place in product(rows, repeat=len(names)))


def _name(key: Any) -> Any:
    return key[0] if isinstance(key, tuple) else key


def _shown(key: Symbol | tuple[Symbol, tuple[int]], value: Any) -> str:
    if isinstance(key, tuple):
        return f"{text_name(key[0].replace('#', str(key[1][0])))} = {value}"
    if isinstance(value, list):
        first = ", ".join(map(str, value[:_EVERY_ROW])) + (", …" if len(value) > _EVERY_ROW else "")
        return f"{text_name(key.whole)} = ({first})"
    return f"{text_name(key)} = {value}"


def _joined(*notes: str) -> str:
    return "; ".join(filter(None, notes))
