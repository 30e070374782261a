"""Rules that use what is already known: definitions, the model's equations, constraints and lemmas."""

from collections.abc import Iterator
from functools import lru_cache

from derivations.steps.context import Context, parts_of_moment
from derivations.steps.derivation import Reason
from derivations.steps.rules.change import Change, Rule, rule
from derivations.steps.rules.sums import averaged
from derivations.terms.printing.writer import fit_formula
from derivations.terms.term import MOMENTS, Term, rewrite

_EVALUATED = ("sum", "trace", "mean", "mul", "pow", "transpose", *MOMENTS)


@rule(*_EVALUATED)
def known(term: Term, context: Context) -> Change | None:
    """A sum or moment whose value a lemma or a constraint gives."""
    return next(
        (
            Change(value, reason)
            for value, reason in context.known(term)
            if not (term.op == "sum" and value.op in ("sum", "add") and "sum" in value.ops)
        ),
        None,
    )


@rule(*_EVALUATED)
def evaluate(term: Term, context: Context) -> Change | None:
    """The same, unless it would only give the sum a name."""
    found = known.apply(term, context)
    return found if found and (term.op != "sum" or found.term.op != "sym") else None


@rule("sum")
def name_the_sum(term: Term, context: Context) -> Change | None:
    for meaning in context.setting.definitions.values():
        if meaning.body.op == "sum" and meaning.body.names == term.names and context.alike(meaning.body, term):
            return Change(meaning.head, ("definition of ", meaning.head))
    return None


def unfolded(term: Term, context: Context) -> Change | None:
    """A symbol replaced by its definition, or data by the model's equation for it."""
    if term.op == "named":
        return Change(term.args[0], ("definition of ", term))
    if term.op == "coef":
        return Change(fit_formula(term), ("the least-squares formula",))
    meaning = context.setting.meaning(term.data) if term.op == "sym" else None
    if meaning is None:
        return None
    body = context.tidied(meaning.at(term.args))
    body = rewrite(body, lambda part: fit_formula(part) if part.op == "coef" else part) if "coef" in body.ops else body
    if term.data in context.setting.definitions:
        name = meaning.head**2 if body.op == "sqrt" else meaning.head
        return Change(body, ("definition of ", name), penalty=3 * (meaning.body.op == "coef"))
    return Change(body, ("the model", *context.facts(("equation",), [term.data])))


@lru_cache(maxsize=256)
def _replacing(name: str, choice: int | None) -> Rule:
    """Replace a symbol at all its indices, and in its mean: by what a lemma says, or with no choice by its meaning."""

    def replace(term: Term, context: Context) -> Change | None:
        if term.op == "mean":
            found = replace(term.args[0], context) if term.args[0].op == "sym" and choice is None else None
            return found and found._replace(term=averaged(term.with_args([found.term, *term.args[1:]]), context))
        if term.data != name:
            return None
        if choice is None:
            return unfolded(term, context)
        return next((Change(*found) for found in context.known(term)[choice:]), None)

    return Rule(name, frozenset({"sym", "named", "mean"}), replace)


def _bracket(bracket: Term, value: Term, reason: Reason) -> Rule:
    return Rule("bracket", frozenset({bracket.op}), lambda term, _: Change(value, reason) if term is bracket else None)


def _places(term: Term) -> Iterator[Term]:
    """The subterms that a rule can reach."""
    yield term
    if term.op not in ("sym", "named"):
        for arg in parts_of_moment(term)[0] if term.op in MOMENTS else term.args:
            yield from _places(arg)


def replacements(term: Term, context: Context, only_random: bool, downwards: bool = False) -> Iterator[Rule]:
    """Each way to put something for a symbol, a bracket or a sum. `downwards` keeps those that lead to the data."""
    seen = set()
    for part in dict.fromkeys(_places(term)):
        if part.op not in ("sym", "named", "add", "sum") or (only_random and not context.leaves(part)):
            continue
        if part.op in ("add", "sum"):
            yield from (_bracket(part, *found) for found in context.known(part) if not downwards)
        elif part.data not in seen:
            seen.add(part.data)
            meaning, is_data = context.setting.meaning(part.data), part.data in context.setting.equations
            # Under a moment, data is best written by the model. An estimate has no better definition than a lemma.
            if not (is_data and only_random) and not (downwards and not (meaning and meaning.body.op == "coef")):
                yield from (_replacing(part.data, choice) for choice in range(len(context.known(part))))
            if part.op == "named" or (meaning and (only_random or not is_data or context.has_errors)):
                yield _replacing(part.data, None)
