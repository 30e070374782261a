"""Equations that give a symbol or a function its meaning."""

from collections import defaultdict
from dataclasses import replace

from derivations.notes.reading.conventions import of_function
from derivations.notes.reading.ledger import Entry, Ledger, before, enter
from derivations.notes.reading.models import own_names
from derivations.notes.reading.resolver import Resolver, resolver_at
from derivations.notes.reading.statements import EQUALS, Link, Side, Statement
from derivations.notes.reading.symbols import (
    EXTREMA,
    TWO,
    has_moments,
    has_value,
    is_head,
    is_measured,
    is_number,
    key_of,
    parts,
    unhatted,
)
from derivations.terms.term import ONE, Term, node

_ROOTS = ("s", "S", "R", "r", "SE", "se", r"\sigma", r"\tau")
_RECENT = 30


def head_of(left: Term | None, right: Term | None) -> tuple[Term, Term | None] | None:
    """The symbol or function that `left = right` could define, and its body. s² = ... defines s as a root."""
    if left is None:
        return None
    root = left.args[0] if left.op == "pow" and left.args[1] is TWO else ONE
    if root.op in ("sym", "call") and parts(root.data).letter in _ROOTS:
        left, right = root, right and node("sqrt", right)
    is_function = left.op == "call" and left.data not in EXTREMA and len(set(left.args)) == len(left.args)
    is_function = is_function and all(is_head(arg.args[0] if arg.op == "pow" else arg) for arg in left.args)
    if not (is_head(left) or is_function):
        return None
    return None if right and (left.data in right.names or not right.free <= left.free) else (left, right)


def is_explicit(link: Link) -> bool:
    """Whether the sign or the words say that this is a definition."""
    is_marked = link.sign in (":=", "=:", "≡") or link.label.lower().strip(". ") in ("def", r"\Delta", r"\triangle")
    return is_marked or "by definition" in link.statement.cues


def _is_data(name: str, resolver: Resolver) -> bool:
    """Data, parameters and sizes are what they are: an equation for one defines nothing."""
    sizes = (resolver.columns or resolver.size).names | resolver.size.names | {"n", "N"}
    if name in sizes or (resolver.imposed and name in resolver.imposed.setting.fixed):
        return True
    stated = [each.model for each in before(resolver.ledger.stated, resolver.at.position)[:2]]
    for model in filter(None, [resolver.model, *stated]):
        # X and β may be spelled out, as blocks or by entries.
        is_spelled_out = model.is_matrix and name in (*model.parameters, *model.regressor_names)
        if name in own_names(model) and not is_spelled_out:
            return model in stated or name not in model.parameters or not resolver.has_matrices
    return name == r"\sigma" and resolver.model is not None


def is_coordinate(link: Link, ledger: Ledger) -> bool:
    """In the equation of a line, x, y and ŷ are the coordinates of any point."""
    left, right, at = link.left.term, link.right.term, link.statement
    if not (link.is_first and left and right and left.op == "sym" and unhatted(left.data) in ("x", "X", "y", "Y")):
        return False
    is_line = bool(ledger.assumed) and not at.section.has_matrices and not any(map(has_moments, at.terms))
    return is_line and link.sign in EQUALS and not is_number(right) and not is_measured(right)


class Definitions:
    """A new symbol is defined at once. A formula for one that has a meaning waits in `formulas` for the prover."""

    def __init__(self, ledger: Ledger) -> None:
        self.ledger = ledger
        self.formulas: list[tuple[Link, Entry]] = []
        self._defined: set[str] = set()
        self._announced: defaultdict[str, list[int]] = defaultdict(list)
        for link in (link for statement in ledger.statements for link in statement.links[:1]):
            if link.is_first and is_explicit(link) and (head := head_of(link.left.term, None)):
                self._announced[key_of(head[0])].append(link.position)

    def read_labels(self, at: Statement) -> None:
        """A new symbol under a brace names what is above it."""
        for side, body, label in [(each, *pair) for each in at.sides for pair in each.labels]:
            if label.op == "sym" and (head := head_of(label, body)):
                resolver = resolver_at(self.ledger, at)
                convention = resolver.convention(label.data)
                if not (convention and convention.firm) and not _is_data(label.data, resolver):
                    place = side.maths.place(side.start, side.end)
                    self._enter(Entry(*head, at.position, place, at.links[0] if at.links else None))

    def read(self, link: Link) -> bool:
        """Whether the link has the form of a definition."""
        if link.sign not in EQUALS:
            return False
        head = head_of(link.left.term, link.right.term) if link.is_first and link.sign != "=:" else None
        if head and self._define(link, *self._with_parameters(head, link), link.right):
            return True
        is_last = link.right is link.statement.chain[-1] and link.left.term is not None
        head = head_of(link.right.term, link.left.term) if is_last else None
        is_naming = head is not None and (link.sign in ("=:", "≡") or self._is_named_here(head[0].data, link))
        return head is not None and is_naming and self._define(link, *head, link.left)

    def _enter(self, entry: Entry) -> None:
        enter(self.ledger.entries[entry.name], entry)
        self._defined.add(entry.name)

    def _is_named_here(self, name: str, link: Link) -> bool:
        """A chain may end in a new symbol, which the text goes on to use."""
        at, left = link.statement, link.left.term
        recent = self.ledger.statements[max(0, at.position - _RECENT) : at.position]
        is_used = any(name in each.names for each in recent if each.links) or any(
            name in term.names for term in at.terms[:-1]
        )
        if is_used or name in self._defined or name in self._announced or self.ledger.census[name] < 2:
            return False
        is_formula = left is not None and left.op != "sym" and not has_moments(left)
        return is_formula and resolver_at(self.ledger, at).convention(name) is None

    def _with_parameters(self, head: tuple[Term, Term | None], link: Link) -> tuple[Term, Term | None]:
        """In Q(b) = Σ e_i² = Σ (y_i - b x_i)², the body is the first side that shows the parameters."""
        function, body = head
        showing = [term for term in link.statement.terms[1:] if function.names <= term.names]
        if function.op != "call" or body is None or not showing or resolver_at(self.ledger, link.statement).model:
            return head
        return function, showing[0]

    def _is_something_else(self, link: Link, head: Term, body: Term | None, resolver: Resolver) -> bool:
        """A value, a fact about the data, a special case, or the unknown of the row before."""
        at, name = link.statement, key_of(head)
        if (body and is_number(body)) or (head.op == "sym" and _is_data(name, resolver)):
            return True
        if head.op == "call" and any(arg.op == "sym" and parts(arg.data).above == "*" for arg in head.args):
            return True  # The value of a function at its optimum.
        if name in self._defined:
            return body is not None and "case" in at.cues and "by definition" not in at.cues
        is_solved_for = at.joint in ("implies", "iff") and name in self.ledger.statements[at.position - 1].names
        return is_solved_for and not resolver.convention(name) and not self.ledger.objectives.get(at.section)

    def _define(self, link: Link, head: Term, body: Term | None, side: Side) -> bool:
        at, name = link.statement, key_of(head)
        resolver = resolver_at(self.ledger, at)
        if body and is_measured(body) and not is_number(body):
            link.role = "value"  # A formula with measured numbers in it belongs to its example.
            return True
        if self._is_something_else(link, head, body, resolver):
            return False
        convention = resolver.convention(name) if head.op == "sym" else of_function(head.data, head.args, None)
        is_design = name == "X" and resolver.model is not None and resolver.model.is_matrix
        if body and (not has_value(body) or (is_design and body.op == "column")):
            # An estimate as the argument of a minimum, or X by its rows, is what convention has already.
            link.role, body = "definition", None
            if convention or is_design:
                return True
        is_led = "defining" in at.cues or is_explicit(link)
        is_new = name not in self._defined and not (convention and (convention.firm or convention.readings[0]))
        if is_new and not is_led and any(at.position < later < at.passage.end for later in self._announced[name][-3:]):
            return False  # A theorem that comes before its definitions.
        entry = Entry(head, body, at.sentence.start if is_led else at.position, link.place, link, side)
        if is_design and "case" in at.sentence.cues and at.passage.start > 0:
            entry = replace(entry, standing="tentative")
        objectives = before(self.ledger.objectives.get(at.section, ()), at.position)
        if body is None:
            if is_new or is_led:
                enter(self.ledger.entries[name], entry if is_new else replace(entry, standing="doubted"))
        elif is_new and not any(unhatted(name) in each.variable.names for each in objectives):
            link.role = "definition"
            self._enter(entry)
            self._allow_for_a_slip(link, entry)
        else:
            self.formulas.append((link, entry))
        return True

    def _allow_for_a_slip(self, link: Link, entry: Entry) -> None:
        """If the next link is false, the slip may be in the definition, and the author means what follows it."""
        for later in link.statement.links[1:2] if entry.side is link.right else ():
            if (other := head_of(link.left.term, later.right.term)) and other[1] and has_value(other[1]):
                enter(
                    self.ledger.entries[entry.name], Entry(*other, entry.start, later.place, later, standing="doubted")
                )
