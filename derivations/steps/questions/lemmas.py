"""Which results of the catalogue the answer to a user's question may cite."""

from collections.abc import Sequence
from dataclasses import replace

from derivations.steps import catalogue
from derivations.steps.algebra.context import RuleContext
from derivations.steps.algebra.randomness import parts_of_moment
from derivations.steps.derivation import Lemma
from derivations.terms.notation import Notation
from derivations.terms.operators import LAW_RELATIONS, MOMENTS, Op
from derivations.terms.symbol import symbol
from derivations.terms.term import Term, node, rewrite, substitute


def _defined_alike(name: str, lemma: Lemma, context: RuleContext) -> bool:
    """True if the question defines this symbol as the lemma's own entry does."""
    here, there = (setting and setting.definitions.get(name) for setting in (context.setting, lemma.home))
    return bool(here and there and context.alike(here.body, context.in_own_names(there.body)))


def _in_general_form(lemma: Lemma, context: RuleContext, course: Notation) -> Lemma | None:
    """Return the lemma without the letters that its entry defines for itself; None if it needs them."""
    setting, home = context.setting, lemma.home or context.setting
    given = [course.term(relation).args for relation in catalogue.entry(lemma.source).given]
    if catalogue.MODEL_OF[lemma.source] == "none":
        return None  # Such an entry makes its own assumptions, and a question that shares them asks for the same steps.
    # A sum that the entry names for itself keeps that name, and needs no definition in the question.
    named = {
        left: node(Op.NAMED, right, data=left.data)
        for left, right in given
        if right.op == Op.SUM and left.op == Op.SYM and left.data.letter == "S"
    }
    if named:
        lemma = replace(lemma, statement=context.in_own_names(substitute(lemma.statement, named)))
        given = [sides for sides in given if sides[0] not in named]
    own = frozenset().union(*[left.names for left, _ in given if left.data not in home.equations])
    own = frozenset(name for name in own if not _defined_alike(name, lemma, context))
    if equations := [right for left, right in given if left.data in home.equations]:
        # It is about another fit, and is of use where that fit's regressors are the question's.
        regressors = {name for name in equations[0].names if name.slots} - home.random
        is_same = any(regressors <= each.body.names for each in setting.equations.values())
        if not is_same or course.symbol("regressor") in regressors:
            return None
    elif len(given) == 1 and given[0][0].op == Op.SYM and given[0][0].args:
        head, body = given[0]
        lemma = replace(lemma, statement=rewrite(lemma.statement, lambda part: body if part is head else part))
    # What follows from a population's assumptions is not cited where the question has others.
    if catalogue.MODEL_OF[lemma.source] == "population" and home.equations.keys() != setting.equations.keys():
        is_sample = {name.member for name in map(symbol, home.equations)} == setting.equations.keys()
        return lemma if is_sample and Op.PLIM not in lemma.statement.ops else None
    # A result about a parameter is of no use in a model that lacks it.
    foreign = (lemma.statement.names & home.fixed) - setting.names
    return lemma if own.isdisjoint(lemma.statement.names) and all(symbol(name).slots for name in foreign) else None


def _without_idle_conditions(side: Term, context: RuleContext) -> Term:
    """Return a moment without its conditions, if none of them is random."""
    if side.op in MOMENTS and not any(map(context.random_parts, parts_of_moment(side)[1])):
        return side.with_args(parts_of_moment(side)[0])
    return side


def _letters(term: Term, context: RuleContext) -> frozenset[str]:
    """Return the names in the term, with each defined sequence replaced by the names in its definition."""
    meanings = [context.setting.definitions[name] for name in term.names & context.setting.definitions.keys()]
    sequences = [each for each in meanings if each.head.args]
    return term.names.union(*[each.body.names for each in sequences]) - {each.head.data for each in sequences}


def _is_of_the_same_layout(lemma: Lemma, context: RuleContext) -> bool:
    """False if the lemma's indices, or its random effects, are not the question's."""
    home, here = lemma.home, context.setting
    if home is None or not home.ranges:
        return True
    effects = {
        name for name in home.names & here.names if "#" in name and (name in home.random) != (name in here.random)
    }
    return bool(here.ranges) and not (effects and lemma.statement.ops & MOMENTS)


def usable_lemmas(claims: Sequence[Term], context: RuleContext, course: Notation) -> list[Lemma]:
    """Return the catalogue's results that a derivation of these claims may cite.

    If a claim is itself in the catalogue, only earlier results are returned, so that it is not cited as its own proof.
    """
    usable, past_the_mean = [], False
    sides = [side for claim in claims for side in (claim.args if claim.op == Op.EQ else [claim])]
    sides = [_without_idle_conditions(side, context) for side in sides]
    if len(sides) > 1:
        sums = set(map(context.canonical, sides))
        sides += [
            each.head
            for each in context.setting.definitions.values()
            if each.body.op == Op.SUM and context.canonical(each.body) in sums
        ]
    # A claim is a lemma with its terms moved across if the differences of their sides agree, up to the sign.
    equations = [claim.args for claim in claims if claim.op == Op.EQ]
    differences = {context.fingerprint(side) for a, b in equations for side in (a - b, b - a)}
    for lemma in catalogue.lemmas(course, bool(context.setting.shapes)):
        if not _is_of_the_same_layout(lemma, context):
            continue
        subject, value = context.in_own_names(lemma.statement).args
        left, right = (any(context.alike(side, end) for side in sides) for end in (subject, value))
        if lemma.statement.op in LAW_RELATIONS:
            if any(context.alike(claim, lemma.statement) for claim in claims):
                break
            left = False
        is_asked = left and (right or len(sides) == 1 or subject.op not in (Op.SYM, Op.POW))
        if left and not is_asked and lemma.statement.names & context.setting.random:
            # A form in the errors is the same result whether or not its weights are written out.
            is_asked = any(_letters(side, context) == _letters(value, context) for side in sides)
        if not is_asked and any((a.names | b.names) >= lemma.statement.names for a, b in equations):
            is_asked = context.fingerprint(subject - value) in differences
        if is_asked and not catalogue.entry(lemma.source).objective:
            # A variance that is asked for besides may still cite what comes later, so long as that gives no mean.
            if subject.op != Op.E or node(Op.VAR, *subject.args) not in sides:
                break
            past_the_mean = True
        if (not past_the_mean or subject.op != Op.E) and (found := _in_general_form(lemma, context, course)):
            usable.append(found)
    return usable


def hints_for(claim: Term, context: RuleContext, course: Notation) -> list[Term]:
    """Return the intermediate statements by which the catalogue derives this equation, in the course's notation.

    The list is empty if the catalogue has none for it, or if they are not all proved in the present setting.
    """
    for name, entry in catalogue.ENTRIES.items():
        results = catalogue.formulas(name, course) if entry.hints and claim.op == Op.EQ else []
        if any(context.alike(claim, context.in_own_names(result)) for result in results):
            hints = [context.in_own_names(course.term(hint)) for hint in entry.statements[: entry.hints]]
            if all(hint.names <= context.setting.names and context.holds(hint) for hint in hints):
                return hints
    return []
