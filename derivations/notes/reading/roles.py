"""Giving each relation its role, and entering in the ledger what it supposes or sets out to solve."""

import re

from derivations.latex.symbols import SPARE_INDICES
from derivations.notes.reading import assuming, departures
from derivations.notes.reading.defining import Definitions, head_of, is_coordinate
from derivations.notes.reading.ledger import Entry, Hypothesis, Ledger, Objective, before, enter
from derivations.notes.reading.regressions import minimised_model
from derivations.notes.reading.resolver import resolver_at
from derivations.notes.reading.statements import EQUALS, Link, Statement, Stretch
from derivations.notes.reading.symbols import EXTREMA, factors, is_number, operands, parts
from derivations.terms.term import ONE, ZERO, Term, equal, index, node, sym

_HYPOTHESIS_LABEL = re.compile(r"H\W*_?\W*[01aAoO]\W*:\s*$")
_ARROWS = ("implies", "iff")


def assign_roles(ledger: Ledger) -> list[tuple[Link, Entry]]:
    """All that can be told without the prover. What is returned are formulas for symbols that have a meaning."""
    definitions = Definitions(ledger)
    for statement in ledger.statements:
        _note_objectives(ledger, statement)
        definitions.read_labels(statement)
        assuming.read_spread(ledger, statement)
        for link in statement.links:
            departures.read_relation(ledger, link)
            _assign(ledger, definitions, link)
        _open_rows(ledger, statement)
    return definitions.formulas


def _assign(ledger: Ledger, definitions: Definitions, link: Link) -> None:
    at = link.statement
    if link.role == "model":
        _note_open_model(ledger, link)
    elif _is_about_indices(link) or is_coordinate(link, ledger):
        _suppose(ledger, link, at.sentence)
    elif _is_a_point(link):
        _suppose(ledger, link, at.paragraph)
    elif link.sign == "~":
        assuming.read_distribution(ledger, link)
    elif _set_to_zero(ledger, link) or assuming.read_moment(ledger, link) or definitions.read(link):
        pass
    elif scope := _scope(link) or _unsaid_scope(ledger, link):
        _suppose(ledger, link, scope)
    elif _is_value(link):
        link.role = "value"
        if link.right.term in (ZERO, ONE) and not at.sentence.cues.isdisjoint(
            {"case", "supposing", "centred", "hypothesis"}
        ):
            _suppose(ledger, link, at.paragraph)


def _is_about_indices(link: Link) -> bool:
    """i = 1, ..., n and i ≠ j."""
    left, right = link.left.term, link.right.term
    if left is None:
        return link.statement.joint == "aside" or (link.left.error is None and not link.statement.maths.display)
    return (
        _pair_of_indices(link) is not None
        or left.op == "index"
        or (right is not None and not left.args and not right.ops.isdisjoint(("list", "dots")))
    )


def _pair_of_indices(link: Link) -> Term | None:
    """t ≠ s, where each side alone was read as a plain letter."""
    names = [side.term.data for side in (link.left, link.right) if side.term and side.term.op in ("sym", "index")]
    is_pair = link.sign == "!=" and len(names) == 2 and all(name in {*"ij", *SPARE_INDICES} for name in names)
    return node("!=", *map(index, names)) if is_pair else None


def _is_a_point(link: Link) -> bool:
    """ "At x_0 = x̄" says where a line is read off."""
    left, right = link.left.term, link.right.term
    is_regressor = left is not None and left.op == "sym" and not left.free and parts(left.data).letter in "xX"
    return is_regressor and right is not None and right.op == "mean" and link.stands_alone and link.sign == "="


def _scope(link: Link) -> Stretch | None:
    """How far it holds, if the words before it suppose it."""
    at = link.statement
    # In "if x̄ = ȳ = 0", each sign is supposed.
    is_repeated = at.links[0].role == "hypothesis" and (len(at.chain) == 3 or not at.maths.display)
    # A derivation in a display is no hypothesis, though what it must come to may be.
    is_derivation = at.maths.display and len(at.chain) > 2 and (len(at.chain) > 3 or at.chain[-1].term is not ZERO)
    is_aim = link.right is at.chain[-1] and "requiring" in at.cues
    is_opening = is_aim if is_derivation else link.is_first
    if link.relation is None or not (is_opening or is_repeated):
        return None
    if _HYPOTHESIS_LABEL.search(at.clause) or "hypothesis" in at.cues:
        return at.paragraph if "supposing" in at.cues else at.sentence
    if at.joint == "aside":
        return at.sentence
    is_side_condition = "defining" in at.cues and link.stands_alone and link.right.term in (ZERO, ONE)
    if is_side_condition or not at.cues.isdisjoint({"supposing", "by definition"}):
        return at.block
    return at.paragraph if "case" in at.cues else None


def _unsaid_scope(ledger: Ledger, link: Link) -> Stretch | None:
    """Cov(z, u) = 0, X'X = I and β ≠ 0 are supposed, whatever the words: no algebra could show them."""
    at, left, right = link.statement, link.left.term, link.right.term
    if not link.stands_alone or not link.relation or left is None or right is None or at.joint in _ARROWS:
        return None
    if (link.sign == "!=" and is_number(right)) or (right.op == "identity" and not at.maths.display):
        return at.paragraph
    weights = [part for part in left.walk() if part.op == "sym" and part.args and parts(part.data).letter in "abcdwp"]
    if left.op == "sum" and right in (ZERO, ONE) and not at.maths.display and len(left.names) < 4:
        return at.block if any(assuming.is_primitive(each, resolver_at(ledger, at)) for each in weights) else None
    pair = operands(left) if left.op == "Cov" else factors(left.args[0]) if left.op == "E" else ()
    is_pair = right is ZERO and len(pair) == 2 and pair[0].data != pair[1].data
    return at.block if is_pair and all(assuming.is_primitive(each, resolver_at(ledger, at)) for each in pair) else None


def _suppose(ledger: Ledger, link: Link, scope: Stretch) -> None:
    link.role, relation, at = "hypothesis", _pair_of_indices(link) or link.relation, link.statement
    if relation is None or (relation.op == "=" and relation.args[0].op == "index" != relation.args[1].op):
        return
    enter(ledger.hypotheses[at.section], Hypothesis(relation, at.sentence.start, scope.end, link.place, link))


def _is_value(link: Link) -> bool:
    """A number given for a symbol, or numbers put into a formula."""
    left, right = link.left.term, link.right.term
    if left is None or right is None or is_number(left) == is_number(right) or link.sign not in EQUALS:
        return False
    if link.statement.joint in _ARROWS and "." not in link.text:
        return False
    number, other = (left, right) if is_number(left) else (right, left)
    if number in (ZERO, ONE):
        return other.op in ("sym", "mean", "call") and link.stands_alone
    return not all(part.op in ("neg", "mul", "add") or part.data in (0, 1, -1) for part in number.walk())


def _note_open_model(ledger: Ledger, link: Link) -> None:
    """A model of a form that is not known still says how its response is made."""
    head = head_of(link.left.term, link.right.term)
    if head and head[1] and not before(ledger.stated, link.position)[0].model.regressors:
        enter(ledger.entries[head[0].data], Entry(*head, link.position, link.place, link, standing="doubted"))


def _is_slope(term: Term) -> bool:
    return term.op == "diff" and "diff" not in term.args[0].ops


def _note_objectives(ledger: Ledger, at: Statement) -> None:
    for term in (side.term for side in at.sides if side.term):
        if _is_slope(term) or (term.op == "call" and term.data in EXTREMA):
            for variable in term.args[1:]:
                enter(ledger.objectives[at.section], Objective(term.args[0], variable, at.position))
        elif "solving" in at.sentence.cues and (model := minimised_model(term, "")):
            for name in model.parameters:
                enter(ledger.objectives[at.section], Objective(term, sym(name), at.position))


def _set_to_zero(ledger: Ledger, link: Link) -> bool:
    """A derivative that is set to zero, or the first row of a solution."""
    at, relation = link.statement, link.relation
    if relation is None or relation.op != "=":
        return False
    slopes = list(filter(_is_slope, at.terms))
    is_set = ZERO in relation.args and (bool(slopes) or link.label.lower() in ("set", "!"))
    is_row = ZERO in relation.args or (
        not slopes and all("sum" in side.ops or side.op == "add" for side in relation.args)
    )
    if not is_set and not (is_row and link.stands_alone and "solving" in at.cues):
        return False
    link.role = "equation" if is_set else "premise"
    stated = equal(slopes[0], ZERO) if slopes else relation
    enter(ledger.hypotheses[at.section], Hypothesis(stated, at.position, at.section.end, link.place, link))
    return True


def _open_rows(ledger: Ledger, at: Statement) -> None:
    """The first of some rows joined by arrows is what the others follow from; so is a derivative written out."""
    earlier = ledger.statements[at.position - 1]
    if not at.position or at.joint not in _ARROWS or not earlier.links or not at.links:
        return
    is_written_out = earlier.links[-1].role == "equation" and len(earlier.chain) == 2
    link = at.links[0] if is_written_out else earlier.links[-1]
    is_opening = is_written_out or earlier.joint not in _ARROWS
    if is_opening and link.role == "claim" and link.relation and link.stands_alone:
        link.role = "premise"
        enter(ledger.hypotheses[at.section], Hypothesis(link.relation, link.position, at.block.end, link.place, link))
