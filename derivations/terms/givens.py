"""Adding a given to a setting, as a declaration, a fact about a distribution, a definition or a constraint."""

from dataclasses import replace

from derivations.errors import InputError
from derivations.terms.events import NAMED_EVENT, indicator, probability, relations_in_events
from derivations.terms.laws import assume_law
from derivations.terms.lettering import USUALLY_NUMBERS, is_never_negative
from derivations.terms.operators import RELATIONS, Op
from derivations.terms.printing import to_text
from derivations.terms.printing.names import member_name
from derivations.terms.regression import ERROR_LETTERS
from derivations.terms.setting import Assumption, Definition, Setting, is_definable
from derivations.terms.shapes import capitals_as_matrices
from derivations.terms.symbol import HAT, Symbol
from derivations.terms.term import NUMBER, ONE, Term, add, mul, node, num, substitute, sym

# The words by which a given declares what its letters are, and the kind that each names.
DECLARATIONS = {
    **dict.fromkeys(["fixed", "constant", "constants"], "fixed"),
    "random": "random",
    "stationary": "stationary",
    **dict.fromkeys(["number", "numbers", "scalar", "scalars"], "numbers"),
    **dict.fromkeys(["matrix", "matrices"], "matrices"),
}


def assume(setting: Setting, relation: Term, origin: str = "given") -> Setting:
    """Return the setting with one more hypothesis, `relation`, added. `origin` is the label by which theorems cite it.

    It is stored as a declaration ("x is fixed"), a fact about a distribution, the definition of a lone symbol on its
    left, or else a constraint. It replaces a built-in model's own equation, definition or moment for the same symbol.
    Raises InputError if it is no relation, or contradicts what the setting says of a letter.
    """
    if relation.op == Op.DECLARED:
        return _declared(setting, [each.data for each in relation.args], relation.data)
    if within := _covariance_within_a_group(relation):
        return setting.assuming(Assumption("constraint", value=within, origin=origin))
    if changed := assume_law(setting, relation, origin):
        return changed
    if events := _independent_events(relation):
        return assume(setting, node(Op.INDEPENDENT, *events), origin)
    if distinct := _mean_product_of_two_members(relation):
        return setting.assuming(Assumption("constraint", value=distinct, origin=origin))
    if relation.op not in RELATIONS:
        raise InputError(f"{to_text(relation)} is given, but is not an equation or an inequality")
    if relation.op == Op.EQ and (changed := _as_definition(setting, relation.args[0], relation.args[1], origin)):
        return changed
    return setting.assuming(Assumption("constraint", value=relation, origin=origin))


def _independent_events(relation: Term) -> list[Term]:
    """Return the letters A and B if the given is P(A ∩ B) = P(A) P(B) for two named events, and otherwise []."""
    events = list(dict.fromkeys(relations_in_events([relation]))) if Op.INDICATOR in relation.ops else []
    if relation.op != Op.EQ or len(events) != 2 or any(each.data != NAMED_EVENT or each.free for each in events):
        return []
    a, b = map(indicator, events)
    joint, product = (
        {probability(a * b), probability(b * a)},
        {probability(a) * probability(b), probability(b) * probability(a)},
    )
    is_the_product_rule = not (joint.isdisjoint(relation.args) or product.isdisjoint(relation.args))
    letters = [each.args[0] for each in events]
    return letters if is_the_product_rule and not any(each.args for each in letters) else []


def _mean_product_of_two_members(relation: Term) -> Term | None:
    """Return E[u_i u_j] = c as a relation that says nothing at i = j. Return None for any other given."""
    match relation:
        case Term(Op.EQ, (Term(Op.E, (Term(Op.MUL, (a, b)), *_)) as moment, value)) if not value.free:
            if is_definable(a) and is_definable(b) and a.data == b.data and a is not b:
                apart = 1 - mul(*[node(Op.DELTA, p, q) for p, q in zip(a.args, b.args, strict=True) if p is not q])
                return relation.with_args([apart * moment, apart * value])
    return None


def _covariance_within_a_group(relation: Term) -> Term | None:
    """Return Cov(u_it, u_is) = c as a relation that also holds at t = s, where it gives the variance.

    It says nothing of two different groups. Return None for any other given.
    """
    if relation.op != Op.EQ or relation.args[0].op != Op.COV:
        return None
    covariance, value = relation.args
    a, b = covariance.args[:2]
    if not (is_definable(a) and is_definable(b) and a.data == b.data and a is not b and a.free & b.free):
        return None
    same = mul(*[node(Op.DELTA, p, q) for p, q in zip(a.args, b.args, strict=True) if p is not q])
    return relation.with_args([covariance, same * node(Op.VAR, a, *covariance.args[2:]) + (1 - same) * value])


def _declared(setting: Setting, letters: list[Symbol], kind: str) -> Setting:
    """Return the setting in which these letters, and the sequences written with them, are of this kind."""
    if kind == "matrices":
        return _declared_matrices(setting, letters)
    if kind == "numbers":
        return _declared_numbers(setting, letters)
    names = {*letters, *[name.member for name in letters if not name.slots]}
    opposite = setting.random if kind == "fixed" else setting.fixed
    for name in sorted(names):
        if name in opposite or (name in letters and setting.meaning(name)):
            raise InputError(f"{member_name(name)} cannot be declared {kind}: the model or a given says what it is")
    names = {name for name in names if not setting.meaning(name)}
    if kind == "fixed":
        return replace(setting, fixed=setting.fixed | names)
    return replace(setting, random=setting.random | names)


def _declared_matrices(setting: Setting, letters: list[Symbol]) -> Setting:
    """Most capitals are matrices once any shape is set. Only a letter that is usually a number needs its own."""
    square = (sym("m_{0}"), sym("m_{0}"))
    usually_numbers = [name for name in letters if name.letter in USUALLY_NUMBERS and name not in setting.shapes]
    shapes = setting.shapes or capitals_as_matrices(setting.size)
    return replace(setting, shapes={**shapes, **dict.fromkeys(usually_numbers, square)})


def _declared_numbers(setting: Setting, letters: list[Symbol]) -> Setting:
    if shaped := [name for name in letters if setting.shapes.get(name, NUMBER) != NUMBER]:
        raise InputError(f"{member_name(shaped[0])} is a vector or a matrix here, so it cannot be declared a number")
    if not setting.shapes:
        return setting
    return replace(setting, shapes={**setting.shapes, **dict.fromkeys(letters, NUMBER)})


def _as_definition(setting: Setting, left: Term, right: Term, origin: str) -> Setting | None:
    """Return the setting in which left = right defines a symbol, or None if it is only a constraint."""
    squared = left.op == Op.POW and left.args[1] is num(2)
    head, body = (left.args[0], node(Op.SQRT, right)) if squared else (left, right)
    if not is_definable(head) or not right.free <= head.free:
        return None
    name, old = head.data, setting.meaning(head.data)
    if name in setting.equations and not squared:
        return _as_equation(setting, head, body, origin)
    if name in setting.names_used_by(right) or name in setting.random or (old and old.origin == origin):
        return None
    # A value given for a statistic is a fact about the sample; so is its being equal to another statistic.
    has_data = any(other.slots or other in setting.shapes for other in setting.names_used_by(right))
    if old and not head.args and (not has_data or (right.op == Op.SYM and right.data in setting.definitions)):
        return None
    # s² = … defines s only if s is known to be the root that is not negative.
    is_a_root = old.body.op == Op.SQRT if old else has_data and not head.args and is_never_negative(name)
    if squared and not (name in setting.positive or is_a_root):
        return None
    defined = setting.defining(Definition(head, body, origin))
    if name in setting.positive:
        return replace(defined, positive=setting.positive - {name}).assuming(
            Assumption("constraint", value=node(Op.GT, right, 0), origin=origin)
        )
    return defined


def _as_equation(setting: Setting, head: Term, body: Term, origin: str) -> Setting | None:
    """Return the setting in which head = body replaces the model's equation, or None if it cannot.

    If the last summand is a letter such as e or u, the model's error takes that name.
    """
    old = setting.equations[head.data]
    parts = body.args if body.op == Op.ADD else (body,)
    error = old.body.args[-1] if old.body.op == Op.ADD else old.body
    estimated = any(name in setting.definitions and HAT in name.accents for name in body.names)
    if old.origin == origin or estimated:
        return None
    last = parts[-1]
    renames_error = last.op == error.op == Op.SYM and last.data.whole in ERROR_LETTERS and last.args == head.args
    if renames_error and error.data in setting.random and error.data not in body.names:
        setting = _without_definition(setting, last.data).renamed({error.data: last.data})
    if head.data in setting.names_used_by(body):
        return None
    facts = [
        Assumption("equation", (head,), body, origin=origin)
        if fact.kind == "equation" and fact.subjects[0].data == head.data
        else fact
        for fact in setting.assumptions
    ]
    setting = replace(setting, assumptions=tuple(facts))
    return _refitted(setting, head, parts[:-1])


def _without_definition(setting: Setting, name: Symbol) -> Setting:
    """Free a name for another use, by putting a hat on the symbol that the setting defines under it."""
    if name not in setting.definitions:
        return setting
    return setting.renamed({name: name.with_accent(HAT)})


def _refitted(setting: Setting, head: Term, parts: tuple[Term, ...]) -> Setting:
    """Where x is replaced by regressors such as x_{i1} and x_{i2}, redefine the estimates for that regression.

    The estimates are named as the setting's own are, such as β̂ or b, with the numbers of their parameters.
    """
    own = [each for each in setting.definitions.values() if each.origin == "the model"]
    line = [each for each in own if each.body.op == Op.COEF and each.body.args[3].data == head.data]
    if len(line) != 2 or not line[1].head.data.below.isdigit():
        return setting
    weight, row, size, response, _, x = line[1].body.args
    if any(x.data in part.names for part in parts):
        return setting
    estimates, regressors = [], []
    for part in parts:
        first, *rest = part.args if part.op == Op.MUL else (part,)
        if first.op != Op.SYM or first.data.bare != r"\beta" or not first.data.below.isdigit():
            return setting
        estimates.append(sym(line[1].head.data.replace(f"_{{{line[1].head.data.below}}}", f"_{{{first.data.below}}}")))
        regressors.append(substitute(mul(*rest), {head.args[0]: row}))
    if all(regressor is ONE for regressor in regressors):
        return setting
    new = [
        Definition(estimate, node(Op.COEF, weight, row, size, response, *regressors, data=position))
        for position, estimate in enumerate(estimates)
    ]
    fitted = add(
        *[mul(each) if column is ONE else mul(each, column) for each, column in zip(estimates, regressors, strict=True)]
    )
    new += [Definition(each.head, fitted) for each in own if each.head.args and line[1].head.data in each.body.names]
    degrees = {size - 2: size - len(estimates)}
    new += [Definition(each.head, substitute(each.body, degrees)) for each in own if size - 2 in each.body.walk()]
    # The slope's weights and the leverages are those of the line.
    of_the_line = [each.head.data for each in own if each.head.args and Op.DIV in each.body.ops]
    return setting.undefining(*of_the_line).defining(*new)
