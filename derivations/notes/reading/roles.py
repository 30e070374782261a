"""Giving each relation its role, and entering in the ledger what it defines, assumes or supposes."""

from collections import defaultdict
from dataclasses import replace

from derivations.notes.reading.claims import is_normal
from derivations.notes.reading.conventions import of_function
from derivations.notes.reading.interpretation import Interpretation, Resolver
from derivations.notes.reading.ledger import FOREVER, Entry, Hypothesis, Law, Ledger, Objective, before, enter
from derivations.notes.reading.models import own_names
from derivations.notes.reading.regressions import ERROR_LETTERS
from derivations.notes.reading.statements import EQUALS, Link, Side, Statement
from derivations.notes.reading.symbols import (
    EXTREMA,
    TWO,
    has_moments,
    has_value,
    is_head,
    is_number,
    key_of,
    member,
    parts,
    unhatted,
    variable_in,
    whole,
)
from derivations.terms.givens import assume
from derivations.terms.setting import Assumption, Setting
from derivations.terms.term import MOMENTS, ONE, ZERO, Term, equal, node

_ROOTS = ("s", "S", "R", "r", "SE", "se", r"\sigma", r"\tau")
# The mean and variance of a law, from its parameters.
_LAWS = {
    ("N", 2): lambda m, v: (m, v),
    ("Bernoulli", 1): lambda p: (p, p * (1 - p)),
    ("Poisson", 1): lambda rate: (rate, rate),
    ("Binomial", 2): lambda n, p: (n * p, n * p * (1 - p)),
}


def head_of(left: Term | None, right: Term | None) -> tuple[Term, Term | None] | None:
    """The symbol or function that `left = right` could define, and its body. s² = ... defines s as a root."""
    if left is None:
        return None
    root = left.args[0] if left.op == "pow" and left.args[1] is TWO else ONE
    if root.op in ("sym", "call") and parts(root.data).letter in _ROOTS:
        left, right = left.args[0], right and node("sqrt", right)
    is_function = left.op == "call" and left.data not in EXTREMA and len(set(left.args)) == len(left.args)
    is_function = is_function and all(is_head(arg.args[0] if arg.op == "pow" else arg) for arg in left.args)
    if not (is_head(left) or is_function):
        return None
    return None if right and (left.data in right.names or not right.free <= left.free) else (left, right)


def is_explicit(link: Link) -> bool:
    """Whether the sign or the words say that this is a definition."""
    is_marked = link.sign in (":=", "=:", "≡") or link.label.lower().strip(". ") in ("def", r"\Delta", r"\triangle")
    return is_marked or "by definition" in link.statement.cues


def _is_about_indices(link: Link) -> bool:
    """i = 1, ..., n and i ≠ j."""
    left, right = link.left.term, link.right.term
    is_range = right is not None and (right.op == "list" or "dots" in right.ops) and left is not None and not left.args
    return is_range or (left is not None and left.op == "index") or (link.statement.joint == "aside" and not left)


class Roles:
    """Everything that can be told without the prover. Formulas for symbols that have a meaning wait in `formulas`."""

    def __init__(self, ledger: Ledger) -> None:
        self.ledger = ledger
        self.formulas: list[tuple[Link, Entry]] = []
        self.first: dict[str, Entry] = {}
        self.explicit: defaultdict[str, list[int]] = defaultdict(list)

    def assign(self) -> None:
        for statement in self.ledger.statements:
            for link in statement.links[:1]:
                if (head := head_of(link.left.term, None)) and link.is_first and is_explicit(link):
                    self.explicit[head[0].data].append(link.position)
        for statement in self.ledger.statements:
            self._objectives(statement)
            self._labels(statement)
            for link in statement.links:
                self._assign(link)
            self._open_rows(statement)

    def _resolver(self, at: Statement) -> Resolver:
        return Resolver(self.ledger, at, {}, at.terms[:2], Interpretation())

    def _assign(self, link: Link) -> None:
        cues = link.statement.cues
        if link.role == "model":
            self._model(link)
        elif _is_about_indices(link):
            self._suppose(link, link.statement.sentence.start, link.statement.sentence.end)
        elif link.sign == "~":
            self._distribution(link)
        elif self._equation(link) or self._law(link) or self._definition(link):
            pass
        elif link.relation and (link.is_first or self._is_repeated(link)) and self._is_supposed(link):
            is_case = "case" in cues and "supposing" not in cues
            at = link.statement
            self._suppose(
                link, at.sentence.start, at.paragraph.end if is_case or "hypothesis" in cues else at.block.end
            )
        elif self._is_value(link):
            at, is_small = link.statement, ZERO in (link.left.term, link.right.term) or link.right.term is ONE
            link.role = "value"
            if is_small and not at.sentence.cues.isdisjoint({"case", "supposing", "centred", "hypothesis"}):
                self._suppose(link, at.position, at.paragraph.end)

    def _is_repeated(self, link: Link) -> bool:
        """In "if x̄ = ȳ = 0", each sign is supposed."""
        return link.statement.links[0].role == "hypothesis" and (
            len(link.statement.chain) == 3 or not link.statement.maths.display
        )

    def _is_supposed(self, link: Link) -> bool:
        at = link.statement
        is_labelled = at.joint in ("colon", "aside") and (at.joint == "aside" or "H" in at.clause[-12:])
        return is_labelled or not at.cues.isdisjoint({"case", "supposing", "hypothesis", "by definition"})

    def _is_value(self, link: Link) -> bool:
        """A number given for a symbol, or numbers put into a formula."""
        left, right = link.left.term, link.right.term
        if left is None or right is None or is_number(left) == is_number(right) or link.sign not in EQUALS:
            return False
        number, other = (left, right) if is_number(left) else (right, left)
        is_small = number.op == "num" and number.data in (0, 1)
        return (
            other.op in ("sym", "mean", "call") and link.stands_alone
            if is_small
            else "num" in number.ops
            and not (
                number.ops <= {"num", "neg", "mul", "add"}
                and all(part.data in (0, 1, 2) for part in number.walk() if part.op == "num")
            )
        )

    def _suppose(self, link: Link, start: int, end: int) -> None:
        link.role = "hypothesis"
        relation, at = link.relation, link.statement
        if relation is None:
            return
        if relation.args[0].op == "index" and relation.op == "=" and relation.args[1].op != "index":
            return
        enter(self.ledger.hypotheses[at.section], Hypothesis(relation, start, end, link.place, link))

    def _model(self, link: Link) -> None:
        """A model of a form that is not known still says how its response is made."""
        stated = before(self.ledger.stated, link.position)[0].model
        if not stated.regressors and (head := head_of(link.left.term, link.right.term)) and head[1]:
            enter(self.ledger.entries[head[0].data], Entry(*head, link.position, link.place, link, standing="doubted"))

    def _objectives(self, at: Statement) -> None:
        for term in (side.term for side in at.sides if side.term and not side.term.ops.isdisjoint(("diff", "call"))):
            pairs = [(term.args[0], term.args[1])] if term.op == "diff" and "diff" not in term.args[0].ops else []
            pairs += (
                [(term.args[0], each) for each in term.args[1:]] if term.op == "call" and term.data in EXTREMA else []
            )
            for function, variable in pairs:
                enter(self.ledger.objectives[at.section], Objective(function, variable, at.position))

    def _labels(self, at: Statement) -> None:
        """A new symbol under a brace names what is above it."""
        for side in at.sides:
            for body, label in side.labels:
                if (head := head_of(label, body)) and label.op == "sym" and not self._has_meaning(label.data, at):
                    entry = Entry(
                        *head, at.position, side.maths.place(side.start, side.end), at.links[0] if at.links else None
                    )
                    enter(self.ledger.entries[label.data], entry)
                    self.first.setdefault(label.data, entry)

    def _has_meaning(self, name: str, at: Statement) -> bool:
        resolver = self._resolver(at)
        convention = resolver.convention(name)
        return bool(convention and convention.firm) or self._is_data(name, resolver)

    def _is_data(self, name: str, resolver: Resolver) -> bool:
        """Data, parameters and sizes are what they are: an equation for one defines nothing."""
        if name in (resolver.columns or resolver.size).names | resolver.size.names | {"n", "N"} or (
            resolver.imposed and name in resolver.imposed.setting.fixed
        ):
            return True
        stated = [each.model for each in before(self.ledger.stated, resolver.at.position)[:2]]
        is_stated = resolver.model in stated
        for model in filter(None, [resolver.model, *stated]):
            if name in own_names(model) and not (
                model.is_matrix and name in (*model.parameters, *model.regressor_names)
            ):
                return (
                    is_stated
                    or model is not resolver.model
                    or name not in model.parameters
                    or not resolver.has_matrices
                )
        return name == r"\sigma" and resolver.model is not None

    def _is_coordinate(self, name: str, resolver: Resolver) -> bool:
        """In the equation of a line, x, y and ŷ are the coordinates of any point."""
        is_line = not resolver.has_matrices and not resolver.at.section.has_matrices and bool(self.ledger.assumed)
        return is_line and unhatted(name) in ("x", "X", "y", "Y") and not any(map(has_moments, resolver.at.terms))

    def _equation(self, link: Link) -> bool:
        """A derivative that is set to zero."""
        at, relation = link.statement, link.relation
        if relation is None or relation.op != "=":
            return False
        slopes = [term for term in at.terms if term.op == "diff" and "diff" not in term.args[0].ops]
        is_set = link.label.lower() in ("set", "!") and ZERO in relation.args
        is_opening = not slopes and link.stands_alone and "solving" in at.cues and ZERO in relation.args
        if not (is_set or is_opening or (slopes and ZERO in relation.args)):
            return False
        stated = equal(slopes[0], ZERO) if slopes else relation
        link.role = "equation" if slopes or is_set else "premise"
        enter(self.ledger.hypotheses[at.section], Hypothesis(stated, at.position, at.section.end, link.place, link))
        return True

    def _open_rows(self, at: Statement) -> None:
        """The first of some rows joined by arrows is what the others follow from; so is a derivative written out."""
        earlier = self.ledger.statements[at.position - 1]
        if not at.position or at.joint not in ("implies", "iff") or not earlier.links or not at.links:
            return
        is_written_out = earlier.links[-1].role == "equation" and len(earlier.chain) == 2
        link = at.links[0] if is_written_out else earlier.links[-1]
        is_opening = is_written_out or earlier.joint not in ("implies", "iff")
        if is_opening and link.role == "claim" and link.relation and link.stands_alone:
            link.role = "premise"
            hypothesis = Hypothesis(link.relation, link.position, at.block.end, link.place, link)
            enter(self.ledger.hypotheses[at.section], hypothesis)

    def _is_primitive(self, subject: Term, at: Statement) -> bool:
        """Whether nothing but an assumption could give its law."""
        resolver = self._resolver(at)
        convention = resolver.convention(subject.data)
        is_defined = any(
            each.standing != "doubted" for each in before(self.ledger.entries.get(subject.data, ()), at.position)
        )
        is_error = resolver.model is not None and whole(subject.data) == resolver.model.error
        is_response = resolver.model is not None and whole(subject.data) == resolver.model.response
        if is_response and resolver.model and resolver.model.regressors and r"\mu" not in at.names:
            return False
        return is_head(subject) and not is_defined and (is_error or not convention or convention.readings[0] is None)

    def _enter_law(self, link: Link, fact: Assumption) -> None:
        at = link.statement
        is_case = "case" in at.cues and "supposing" not in at.cues
        start = at.sentence.start if at.position == 0 or not at.cues.isdisjoint({"case", "defining"}) else at.position
        self.ledger.add_law(Law(fact, start, at.paragraph.end if is_case else FOREVER, link.place))
        link.role = "assumption"

    def _distribution(self, link: Link) -> None:
        subject, law = link.left.term, link.right.term
        subject = variable_in(subject) if subject and subject.op == "list" else subject
        if not subject or not is_head(subject) or not self._is_primitive(subject, link.statement):
            return
        link.role = "assumption"
        moments = _LAWS.get((law.data, len(law.args))) if law and law.op == "call" else None
        if law is None or moments is None or not law.free <= subject.free:
            return
        if law.args[0] is not ZERO and parts(subject.data).accent:
            link.role = "claim"
            return
        for kind, value in zip(("mean", "variance"), moments(*law.args), strict=True):
            self._enter_law(link, Assumption("mean" if kind == "mean" else "variance", (subject,), value))
        if is_normal(law):
            self._enter_law(link, Assumption("normal", (subject,)))

    def _law(self, link: Link) -> bool:
        """E[u_i] = 0, σ² = Var(X), or Var(u | X) = E[uu' | X] = D."""
        at, left, right = link.statement, link.left.term, link.right.term
        if link.sign not in EQUALS or left is None or right is None or has_moments(left) == has_moments(right):
            return False
        moment, value = (at.chain[0].term, right) if has_moments(left) else (right, left)
        if moment is None or moment.op not in MOMENTS or (moment is right and not link.is_first):
            return False
        if moment is right and not is_head(value.args[0] if value.op == "pow" else value):
            return False
        resolver = self._resolver(at)
        moment = self._of_error(moment, value, resolver)
        subject = next((part for part in moment.args[0].walk() if part.op == "sym"), ONE)
        if subject is ONE or not self._is_primitive(subject, at) or value.names & moment.args[0].names:
            return False
        laws = before(self.ledger.laws.get(subject.data, ()), at.position)
        is_centred = parts(subject.data).letter in ERROR_LETTERS or any(law.fact.value is ZERO for law in laws)
        base = Setting()
        if is_centred and moment.args[0] is not subject and moment.op == "E":
            base = base.assuming(Assumption("mean", (subject,), ZERO, moment.args[1:], "earlier"))
        fact = assume(base, equal(moment, value)).assumptions[-1]
        is_error = resolver.model is not None and whole(subject.data) == resolver.model.error
        familiar = frozenset().union(*[law.fact.value.names for law in laws if law.fact.value], [r"\sigma"] * is_error)
        is_known = is_error or any(law.fact.kind == fact.kind for law in laws)
        is_restated = is_known and value.names <= familiar and (not link.stands_alone or moment.args[0] is not subject)
        if fact.kind == "constraint" or (is_restated and not is_explicit(link) and "supposing" not in at.cues):
            return False
        if subject.data in value.names or (value is ZERO and fact.kind == "variance"):
            return False
        self._enter_law(link, fact)
        return True

    def _of_error(self, moment: Term, value: Term, resolver: Resolver) -> Term:
        """To assume something new of the variance of the response is to assume it of the error."""
        model, subject = resolver.model, moment.args[0]
        if model is None or moment.op != "Var" or not is_head(subject) or whole(subject.data) != model.response:
            return moment
        if value.names <= {r"\sigma", *model.parameters, *resolver.size.names} or not self._is_supposed(
            resolver.at.links[0]
        ):
            return moment
        return moment.with_args(
            [Term("sym", subject.args, member(model.error) if subject.args else model.error), *moment.args[1:]]
        )

    def _definition(self, link: Link) -> bool:
        at = link.statement
        if link.sign not in EQUALS:
            return False
        if link.is_first and link.sign != "=:" and (head := head_of(link.left.term, link.right.term)):
            if self._define(link, *self._with_parameters(head, link), link.right):
                return True
        if link.right is at.chain[-1] and link.left.term and (head := head_of(link.right.term, link.left.term)):
            name, resolver = head[0].data, self._resolver(at)
            is_new = name not in self.first and name not in self.explicit and resolver.convention(name) is None
            is_new = is_new and not any(name in term.names for term in at.terms[:-1]) and link.left.term.op != "sym"
            if link.sign in ("=:", "≡") or (
                is_new
                and not has_moments(link.left.term)
                and self.ledger.census[name] > 1
                and self._is_first_use(name, at)
            ):
                return self._define(link, *head, link.left)
        return False

    def _is_first_use(self, name: str, at: Statement) -> bool:
        return not any(
            name in each.names for each in self.ledger.statements[max(0, at.position - 30) : at.position] if each.links
        )

    def _with_parameters(self, head: tuple[Term, Term | None], link: Link) -> tuple[Term, Term | None]:
        """In Q(b) = Σ e_i² = Σ (y_i - b x_i)², the body is the first side that shows the parameters."""
        showing = [term for term in link.statement.terms[1:] if head[0].names <= term.names]
        is_plain = head[0].op != "call" or head[1] is None or head[0].names <= head[1].names or not showing
        return head if is_plain or self._resolver(link.statement).model else (head[0], showing[0])

    def _define(self, link: Link, head: Term, body: Term | None, side: Side) -> bool:
        at, name = link.statement, key_of(head)
        resolver = self._resolver(at)
        if body and is_number(body):
            return False
        if body and any(part.op == "num" and part.data.denominator > 4 for part in body.walk()):
            link.role = "value"  # A formula with measured numbers in it belongs to its example.
            return True
        if head.op == "sym" and self._is_coordinate(name, resolver):
            self._suppose(link, at.position, at.sentence.end)
            return True
        if head.op == "sym" and self._is_data(name, resolver):
            return False
        if (
            at.joint in ("implies", "iff")
            and name in self.ledger.statements[at.position - 1].names
            and name not in self.first
        ):
            if not resolver.convention(name) and not self.ledger.objectives.get(at.section):
                return False  # It is being solved for.
        if body and "case" in at.cues and "by definition" not in at.cues and name in self.first:
            return False
        if body and not has_value(body):
            link.role, body = "definition", None
            if resolver.convention(name):
                return True
        is_led = "defining" in at.cues or is_explicit(link)
        entry = Entry(head, body, at.sentence.start if is_led else at.position, link.place, link, side)
        convention = resolver.convention(name) if head.op == "sym" else of_function(head.data, head.args, None)
        is_announced = not is_led and any(at.position < later < at.passage.end for later in self.explicit[name][-3:])
        is_unknown = any(
            name in each.variable.names for each in before(self.ledger.objectives.get(at.section, ()), at.position)
        )
        is_new = name not in self.first and not (
            convention and (convention.firm or (convention.readings[0] and not is_led))
        )
        if is_announced and is_new:
            return False
        if body is None:
            if is_new or is_led:
                enter(self.ledger.entries[name], entry if is_new else replace(entry, standing="doubted"))
        elif is_new and not is_unknown:
            enter(self.ledger.entries[name], entry)
            self.first[name], link.role = entry, "definition"
            for later in at.links[1:2]:
                # If the next link is false, the slip may be in this one, and the author means what follows it.
                if (
                    (other := head_of(link.left.term, later.right.term))
                    and other[1]
                    and has_value(other[1])
                    and side is link.right
                ):
                    enter(self.ledger.entries[name], Entry(*other, entry.start, later.place, later, standing="doubted"))
        else:
            self.formulas.append((link, entry))
        return True
