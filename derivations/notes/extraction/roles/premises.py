"""Recognise the relations that later steps may use: hypotheses, values, equations to solve, and conclusions."""

from derivations.latex.vocabulary import SPARE_INDICES
from derivations.notes.extraction.roles.context import INTRODUCING_CUES, LinkContext
from derivations.notes.facts import PremiseKind, Role
from derivations.notes.parsing.parsed import EQUALITY_SIGNS, Span
from derivations.notes.parsing.term_forms import (
    factors,
    has_measured_decimal,
    is_first_derivative,
    is_formula_subject,
    is_number,
    is_numeral,
    summands,
)
from derivations.terms.operators import RELATIONS, Op
from derivations.terms.term import ONE, ZERO, Term, equal, index, node

_INDEX_LETTERS = frozenset("ij") | SPARE_INDICES
# How many premises back a new supposition may end one.
_MAX_WITHDRAWN = 40
# For each relation, the signs that left − right may have.
_ORDERS_ALLOWED = {Op.EQ: {0}, Op.NE: {-1, 1}, Op.LT: {-1}, Op.LE: {-1, 0}, Op.GT: {1}, Op.GE: {0, 1}}
# Each of these limits implies convergence in probability.
_EQUALITIES_AND_LIMITS = EQUALITY_SIGNS | {"→p", "→as", "→ms"}


def withdraw_replaced_hypotheses(context: LinkContext) -> None:
    """If the step is supposed, end the earlier sentences' hypotheses and values that it may contradict.

    After "Suppose a > 0. Now suppose a < 0", the first is only a guess.
    """
    relation, premises, start = context.link.relation, context.found.premises, context.extents.sentence.start
    is_a_change = not context.lead and ("change" in context.prose.topics or "case" in context.prose.tokens[0].cues)
    if relation is None or not (is_a_change or context.lead in ("suppose", "define")):
        return
    for at in range(max(len(premises) - _MAX_WITHDRAWN, 0), len(premises)):
        each = premises[at]
        is_earlier = each.link is not None and each.link.position < start and each.span.covers(start)
        if is_earlier and each.kind in ("hypothesis", "value") and _may_conflict(each.relation, relation):
            premises[at] = each.ended_at(start)
    # "Suppose a = b" is recorded as a definition of a.
    subject, other = relation.args
    definitions = context.found.definitions.get(subject.data, []) if subject.op == Op.SYM else []
    latest = definitions[-1] if definitions and 0 not in _ORDERS_ALLOWED[relation.op] else None
    if latest and latest.link and latest.body is other and latest.span.covers(start):
        definitions[-1] = latest.ended_at(start)


def _may_conflict(old: Term, new: Term) -> bool:
    """True if two different relations have one left side, and their form does not show that both can hold."""
    if old is new or old.op not in RELATIONS or old.args[0] is not new.args[0]:
        return False
    orders = _ORDERS_ALLOWED[old.op], _ORDERS_ALLOWED[new.op]
    first, second = old.args[1], new.args[1]
    if first is second:
        return orders[0].isdisjoint(orders[1])
    if first.op != Op.NUM or second.op != Op.NUM:
        return old.op == Op.EQ
    # With two different bounds, the left side is below both, at or between them, or above both.
    low, high = sorted((first.data, second.data))
    points = (low - 1, low, (low + high) / 2, high, high + 1)
    return not any(
        all(
            (point > bound.data) - (point < bound.data) in allowed
            for bound, allowed in zip((first, second), orders, strict=True)
        )
        for point in points
    )


def read_index_condition(context: LinkContext) -> Role | None:
    """Return "hypothesis" if the step is a condition on indices, such as i = 1, ..., n or i ≠ j; otherwise None.

    A condition i ≠ j is also recorded, for use by the steps beside it.
    """
    left, right, extents = context.left, context.right, context.extents
    letters = [term.data for term in (left, right) if term and term.op in (Op.SYM, Op.INDEX) and not term.args]
    if context.link.sign == "!=" and len(letters) == 2 and all(letter in _INDEX_LETTERS for letter in letters):
        context.add_premise(node(Op.NE, *map(index, letters)), "hypothesis", extents.sentence, extents.paragraph.end)
        return "hypothesis"
    if left is None:
        return "hypothesis" if context.formula.joint == "aside" else None
    is_listing = right is not None and right.op == Op.LIST and (not left.args or left.op == Op.LIST)
    has_index_side = left.op == Op.INDEX or (right is not None and right.op == Op.INDEX)
    return "hypothesis" if is_listing or has_index_side else None


def read_equation(context: LinkContext) -> Role | None:
    """If the step is an equation to be solved, such as dQ/db = 0, record it for later steps and return "equation".

    Otherwise return None.
    """
    link, relation, extents = context.link, context.link.relation, context.extents
    if relation is None or relation.op != Op.EQ:
        return None
    derivatives = [side.term for side in link.chain if side.term and is_first_derivative(side.term)]
    is_set_to_zero = ZERO in relation.args and (bool(derivatives) or link.label.lower() in ("set", "!"))
    if not is_set_to_zero and not _is_posed(context, relation):
        return None
    end = extents.section.end if is_set_to_zero or context.lead == "solve" else extents.paragraph.end
    context.add_premise(equal(derivatives[0], ZERO) if derivatives else relation, "equation", Span(link.position, end))
    return "equation"


def _is_posed(context: LinkContext, relation: Term) -> bool:
    """True if the equation has an unknown, and the words or a following arrow set out to solve it.

    While an objective is in force no equation is posed, since the rows must then follow from its derivatives.
    """
    link, found = context.link, context.found
    following = found.text.formulas.get(link.position + 1)
    opens_rows = following is not None and following.follows_an_arrow and not context.formula.follows_an_arrow
    if not link.stands_alone or is_formula_subject(relation.args[0]) or not (context.lead == "solve" or opens_rows):
        return False
    letters = [part for part in relation.walk() if part.op == Op.SYM and not part.args and part.data not in ("n", "N")]
    has_unknown = any(not context.definitions.has_meaning(each) and not each.data.is_capital for each in letters)
    return has_unknown and not any(each.span.covers(link.position) for each in found.objectives[-1:])


def read_optimum(context: LinkContext) -> Role | None:
    """Return "claim" if the step gives a number as an optimum, so that it is checked; otherwise return None.

    An example is the q* = 5 of "profit is largest at q* = 5". The same sentence must say that a function of q is
    minimised or maximised. Nothing is recorded.
    """
    start = context.extents.sentence.start
    asked = [each for each in context.found.objectives[-4:] if each.sought and each.span.start == start]
    return "claim" if _gives_a_number(context) and any(each.is_solved_by(context.left) for each in asked) else None


def read_hypothesis(context: LinkContext) -> Role | None:
    """If a word such as "suppose" or "if" introduces the step, record it for later steps and return "hypothesis".

    Otherwise return None. It is None too for a derivative being worked out, for plain arithmetic unless after "if", and
    for a relation after "where" that the definitions already settle. The Q'Q = I beside X = QR needs no such word.
    """
    if not _is_supposed(context):
        return None
    if relation := context.link.relation:
        kind: PremiseKind = "value" if _gives_a_number(context) and context.right not in (ZERO, ONE) else "hypothesis"
        context.add_premise(relation, kind, *_hypothesis_scope(context))
    return "hypothesis"


def _is_supposed(context: LinkContext) -> bool:
    """True if a cue introduces the relation, and it is of a kind that can be supposed."""
    lead, left, right = context.lead, context.left, context.right
    if _describes_a_factor(context):
        return True
    if lead not in INTRODUCING_CUES or (lead in ("where", "require") and not _could_be_imposed(context)):
        return False
    if left and left.op == Op.DIFF and right and not is_numeral(right):
        return False  # The derivative is being worked out.
    if lead == "define" and context.formula.maths.display:
        return False  # A display after "define" that is no definition is what follows from one.
    # Numbers alone are arithmetic, whatever cue but "if" leads up to them.
    return lead == "if" or any(
        side.names or (side.term and side.term.free) or side.error for side in context.link.chain
    )


def _describes_a_factor(context: LinkContext) -> bool:
    """True for the Q'Q = I that follows X = QR in one sentence, unless the sentence says as much in words."""
    link, last = context.link, context.link.chain[-1].term
    if last is None or last.op != Op.IDENTITY or not context.prose.cues.isdisjoint({"orthogonal", "orthonormal"}):
        return False
    earlier = [each for _, formula in context.prose.formulas() for each in formula.links if each.number < link.number]
    return any(link.left.names <= each.right.names and context.definitions.is_factorisation(each) for each in earlier)


def _hypothesis_scope(context: LinkContext) -> tuple[Span, int]:
    """Return the span over which a hypothesis is stated, and the position up to which it is a guess."""
    extents = context.extents
    if context.lead == "null":
        return extents.sentence, extents.sentence.end
    if context.lead in ("if", "where") and not _describes_a_factor(context):
        return extents.sentence, extents.block.end
    return Span(extents.sentence.start, extents.block.end), extents.division.end


def _could_be_imposed(context: LinkContext) -> bool:
    """True if "where" or "we need" could impose the relation. What the definitions already settle is not imposed."""
    left, right, sign, has_meaning = context.left, context.right, context.link.sign, context.definitions.has_meaning
    if sign == "~" or (left and left.op == Op.CALL and has_meaning(left)):
        return False
    if left is None or right is None:
        return True
    if sign not in EQUALITY_SIGNS or _gives_a_number(context):
        return not (is_number(left) and is_number(right))
    symbols = [part for part in left.walk() if part.op == Op.SYM]
    has_free_letter = any(not has_meaning(each) and each.data.letter not in "xyXYnN" for each in symbols)
    is_simple = is_numeral(right) or right.op in (Op.IDENTITY, Op.MEAN, Op.SYM)
    return is_simple and (has_free_letter or is_formula_subject(left)) and not any(map(context.is_defined, symbols))


def _gives_a_number(context: LinkContext) -> bool:
    """True if the link sets a symbol, or a moment or function of symbols, equal to one number."""
    left, right = context.left, context.right
    return bool(
        left and right and context.link.sign in EQUALITY_SIGNS and is_formula_subject(left) and is_numeral(right)
    )


def read_value(context: LinkContext) -> Role | None:
    """Classify a step that belongs to a numerical example, and so is no claim to prove. Return None for any other.

    β̂1 = 0.975 gives "value", and is recorded for later steps. 3a − 2b = 2 gives "equation", and c > 0 "hypothesis".
    """
    link, left, right, extents = context.link, context.left, context.right, context.extents
    if link.left.error is None and left is None and right and is_number(right):
        return "value"  # What it is the value of is named outside the maths.
    if link.sign == "≈" and left and not is_number(left):
        return "value"
    if not (left and right and link.relation and link.stands_alone) or context.formula.follows_an_arrow:
        return None
    is_symbol = left.op == Op.SYM
    is_numbered_member = is_symbol and bool(left.args) and not left.free
    if context.lead == "then" and not is_numbered_member:
        return None
    if _is_linear_equation_in_new_letters(context, left, right):
        return "equation"
    if link.sign not in EQUALITY_SIGNS:
        return "hypothesis" if is_symbol and is_numeral(right) and not context.definitions.has_meaning(left) else None
    is_example = is_symbol or has_measured_decimal(right) or (left.op == Op.MEAN and right is not ZERO)
    if not (_gives_a_number(context) and is_example):
        return None
    if right in (ZERO, ONE) and is_symbol and context.definitions.has_meaning(left):
        return None  # That a defined symbol is 0 or 1 is more likely a result.
    context.add_premise(link.relation, "value", Span(link.position, extents.paragraph.end), extents.passage.end)
    return "value"


def _is_linear_equation_in_new_letters(context: LinkContext, left: Term, right: Term) -> bool:
    """True for 3a − 2b + c = 2: a multiple of each of several letters with no meaning, set equal to a number."""
    if context.link.sign != "=" or not is_numeral(right):
        return False
    letters = [factors(term)[-1] for _, term in summands(left)]
    is_linear = left.ops <= {Op.ADD, Op.NEG, Op.MUL, Op.NUM, Op.SYM} and len(set(letters)) == len(letters) > 1
    return is_linear and all(each.op == Op.SYM and not context.definitions.has_meaning(each) for each in letters)


def record_conclusion(context: LinkContext) -> None:
    """If the step ends a claimed chain a = b = c, record a = c as a result that later steps of the section may use.

    Only the equalities and limits at the end of the chain count, so a ≤ b = c gives b = c. The result is only a guess,
    since it has not been proved at this point.
    """
    link, last = context.link, context.right
    if not (link.is_last and last and link.relation):
        return
    run = [link]
    while (earlier := context.found.text.neighbour(run[-1], -1)) and earlier.sign in _EQUALITIES_AND_LIMITS:
        run.append(earlier)
    if (first := run[-1].left.term) is None:
        return
    if any(each.sign not in EQUALITY_SIGNS for each in run):
        first = node(Op.PLIM, first)
    is_value = is_formula_subject(first) and is_numeral(last) and last not in (ZERO, ONE)
    relation = equal(first, last) if first.op != Op.LIST else link.relation
    never_stated = Span(link.position + 1, link.position + 1)
    context.add_premise(relation, "value" if is_value else "lemma", never_stated, context.extents.section.end)
