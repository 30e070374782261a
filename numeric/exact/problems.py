"""What a search must know of a claim and its setting before it draws a sample: symbols, sizes and constraints."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from fractions import Fraction
from functools import cached_property

from numeric.exact.families import Families, Family, is_plain
from numeric.exact.language import (
    BINDERS,
    MOMENTS,
    RELATIONS,
    ZERO,
    Assumption,
    Node,
    Setting,
    Term,
    conditions,
    subterms,
    symbol,
)
from numeric.exact.limits import Cannot

# Which arguments of an operation are sizes, and which are places in the sample.
_SIZES = {"sum": slice(2, 4), "prod": slice(2, 4), "identity": slice(1), "ones": slice(1)}
_SIZES |= dict.fromkeys(("mean", "coef", "column", "diag"), slice(2, 3))
_PLACES = {"sym": slice(None), "delta": slice(None), "entry": slice(1, 3)}
_LINEAR_IN_FIRST = frozenset({"named", "neg", "div", "sum", "mean", "column", "transpose", "trace", "entry"})


class Problem:
    """Some terms in a setting. `observed` names take the sample's own numbers, whatever defines them."""

    def __init__(self, setting: Setting, terms: Iterable[Term], supplied: Collection[str] | None = None) -> None:
        self.setting, self.goals = setting, list(terms)
        self.meanings = {**setting.equations, **setting.definitions}
        self._reach: dict[str, frozenset[str]] = {}
        self.observed = frozenset(supplied or ())
        # Why a sample may exist though none was found.
        self.doubt = ""
        stated = [fact.value for fact in setting.assumptions if fact.kind == "constraint" and fact.value]
        self.index_rules = [relation for relation in stated if _restricts_indices(relation)]
        self.constraints = [] if supplied is not None else [each for each in stated if each not in self.index_rules]
        self.terms = [*self.goals, *self.constraints, *self.index_rules]
        facts = [fact for fact in setting.assumptions if fact.kind not in ("constraint", "equation")]
        self.random: frozenset[str] = frozenset()
        self.families: dict[str, Family] = {}
        self.promises: list[Term] = []
        self._survey()
        if any(term.op in MOMENTS for term in self.subterms) or (supplied is None and any(map(self._binds, facts))):
            self._take_law(facts, demanding=supplied is None)
        if supplied is None:
            self.observed = frozenset() if self.random else self._free_data()
            self._take_implied(facts)
        self.roots = {
            name for name in self.names - self.observed if name in setting.definitions and self._is_root(name)
        }
        self.forms = self._forms(facts)

    def _survey(self) -> None:
        self.names = self.reach(*self.terms)
        bodies = [self.meanings[name].body for name in sorted(self.names) if name in self.meanings]
        self.subterms = list(subterms([*self.terms, *bodies]))

    def reach(self, *terms: Term) -> frozenset[str]:
        """The names that the terms use, directly or through definitions and equations."""
        return frozenset().union(*[self._reach_of(name) for term in terms for name in term.names])

    def _reach_of(self, name: str) -> frozenset[str]:
        if name not in self._reach:
            self._reach[name] = frozenset([name])
            if name in self.meanings:
                self._reach[name] |= self.reach(self.meanings[name].body)
        return self._reach[name]

    def primitives(self, *terms: Term) -> set[str]:
        return {name for name in self.reach(*terms) if name not in self.meanings}

    def written(self, terms: Iterable[Term], held: Collection[str] | None = None) -> set[str]:
        """As `reach`, but data is not unfolded: all of it, or that which is `held`."""
        found: set[str] = set()
        waiting = [name for term in terms for name in term.names]
        while waiting:
            name = waiting.pop()
            if name not in found:
                found.add(name)
                is_held = name not in self.setting.definitions if held is None else name in held
                if name in self.meanings and not is_held:
                    waiting.extend(self.meanings[name].body.names)
        return found

    def _binds(self, fact: Assumption) -> bool:
        """Whether a fact about a law can restrict the numbers of a sample, so that it cannot be left aside."""
        if fact.kind not in ("mean", "variance") or fact.value is None:
            return False
        subject = fact.subjects[0]
        if subject.data in self.setting.random and subject.data not in self.meanings:
            said = [other for other in self.setting.assumptions if other.kind == fact.kind]
            is_restated = sum(other.subjects[0].data == subject.data for other in said) > 1
            is_bounded = any(subject.data in constraint.names for constraint in self.constraints if constraint.free)
            is_bounded |= subject.data in self.setting.positive or any(
                self.primitives(constraint) == {subject.data} for constraint in self.constraints if not subject.args
            )
            is_constant = fact.kind == "variance" and fact.value.op == "num" and fact.value.data <= 0
            if not (is_restated or is_constant or (is_bounded and self.reach(fact.value) & self.names)):
                return False
        return bool(self.reach(subject, fact.value) & self.names)

    def _take_law(self, facts: list[Assumption], demanding: bool) -> None:
        bearing: list[Assumption] = []
        while more := [
            fact
            for fact in facts
            if not any(fact is taken for taken in bearing)
            and (self.primitives(*fact.subjects) & self.setting.random & self.names or self._binds(fact))
        ]:
            bearing += more
            self.terms += [term for fact in more for term in (*fact.subjects, *fact.given, fact.value or ZERO)]
            self._survey()
        sources = self.primitives(*self.terms) & self.setting.random
        self.random = frozenset(name for name in self.names if self._reach_of(name) & sources)
        families = Families(self, bearing)
        self.families, self.promises = families.by_name, families.promises
        if families.demands and not demanding:
            raise Cannot("its moments need a law that must be searched for")
        self.constraints += families.demands

    def error_of(self, data: Term, besides: Collection[str] = ()) -> Term | None:
        """The ε_i of y_i = … + ε_i, if it is the equation's only random part besides those named."""
        meaning = self.meanings.get(data.data)
        if meaning is None or not is_plain(data):
            return None
        parts = meaning.body.args if meaning.body.op == "add" else (meaning.body,)
        chance = [part for part in parts if (self.primitives(part) & self.setting.random).difference(besides)]
        if len(chance) != 1 or chance[0].op != "sym" or chance[0].data in self.meanings:
            return None
        return Node("sym", *data.args, data=chance[0].data) if chance[0].args == meaning.head.args else None

    def _free_data(self) -> frozenset[str]:
        """The data that can be drawn directly, because its error occurs nowhere else and can make it anything."""
        free: set[str] = set()
        for name in sorted(self.names.intersection(self.setting.equations).difference(self.setting.definitions)):
            meaning = self.meanings[name]
            others = self.written(self.terms, held={*free, name})
            parts = meaning.body.args if meaning.body.op == "add" else (meaning.body,)
            for part in parts:
                is_error = part.op == "sym" and part.args == meaning.head.args and part.data in self.setting.random
                rest = self.reach(*[other for other in parts if other is not part]) | self.setting.positive
                if is_error and part.data not in {*others, *rest, *self.meanings}:
                    free.add(name)
        return frozenset(free)

    def _take_implied(self, facts: list[Assumption]) -> None:
        """Constraints that go without saying: a variance is positive, and the model's inverses exist."""
        names = self.written(self.terms, held=self.observed)
        implied: list[Term] = []
        for fact in facts:
            value = fact.value if fact.kind == "variance" else None
            is_used = any(subject.data in self.families for subject in fact.subjects)
            if value and not is_used and not self._is_positive(value) and self.reach(value) & names:
                implied.append(Node(">", value, ZERO))
        implied += [Node(">", symbol(name), ZERO) for name in sorted(names & self.setting.positive & {*self.meanings})]
        if self.setting.shapes:
            for term in subterms(meaning.body for meaning in self.setting.definitions.values()):
                is_inverse = term.op == "pow" and term.args[1].op == "num" and term.args[1].data < 0
                if (
                    is_inverse
                    and term.names
                    and not term.free
                    and term.names <= names.intersection(self.setting.shapes)
                ):
                    implied.append(Node("!=", Node("det", term.args[0]), ZERO))
        # A condition on what is fixed, such as x_i = 2, is one more thing that the sample must meet.
        given = [each for term in self.subterms if term.op in MOMENTS for each in conditions(term)]
        self.wishes = [each for each in given if each.op in RELATIONS and self.random.isdisjoint(each.names)]
        if implied:
            self.constraints += implied
            self.terms += implied
            self._survey()

    def _is_positive(self, term: Term) -> bool:
        if term.op in ("mul", "div", "pow"):
            return all(map(self._is_positive, term.args[: 1 if term.op == "pow" else None]))
        is_drawn_so = term.op == "sym" and term.data in self.setting.positive and term.data not in self.meanings
        return is_drawn_so or term.op == "identity" or (term.op == "num" and term.data > 0)

    def _is_root(self, name: str) -> bool:
        return any("sqrt" in self.meanings[each].body.ops for each in self._reach_of(name) if each in self.meanings)

    def has_root(self, term: Term) -> bool:
        return "sqrt" in term.ops or not self.roots.isdisjoint(term.names)

    def is_linear(self, term: Term, names: Collection[str]) -> bool:
        """Whether its form shows the term to be a linear function of those symbols, plus a constant."""
        parts = [part for part in term.args if not self.reach(part).isdisjoint(names)]
        if term.op == "sym" and term.data in self.meanings:
            return self.is_linear(self.meanings[term.data].body, names)
        allowed = {"add": parts, "mul": parts[:1], "coef": list(term.args[3:4])}.get(term.op, [])
        allowed = list(term.args[:1]) if term.op in _LINEAR_IN_FIRST else allowed
        return not parts or (parts == allowed and all(self.is_linear(part, names) for part in parts))

    def require_smooth(self, moment: Term, variables: set[str]) -> None:
        """Under a derivative, a moment is a function of the model's parameters. Refuse where that is not plain."""
        if variables & self.random & self.reach(moment):
            raise Cannot("it differentiates a moment with respect to a random variable")
        written = self.written([moment])
        data = [
            self.meanings[name].body
            for name in written
            if name not in self.setting.definitions and name in self.meanings
        ]
        if variables & written & self.reach(*data):
            raise Cannot("under a moment, the variable of differentiation is also a parameter of the data")

    def _forms(self, facts: list[Assumption]) -> dict[str, set[str]]:
        """The properties that a matrix is built to have, since no search would hit on them."""
        forms: dict[str, set[str]] = {}
        matrices = self.names.intersection(self.setting.shapes).difference(self.meanings)
        variances = [fact.value for fact in facts if fact.kind == "variance" and fact.value] if matrices else []
        for name in self.reach(*variances) & matrices | self.setting.positive & matrices:
            height, width = self.setting.shapes[name]
            if height is width:
                forms.setdefault(name, set()).add("positive")
        for constraint in self.constraints:
            if len(constraint.names & matrices) == 1 and (form := _form(constraint)):
                forms.setdefault(min(constraint.names & matrices), set()).update(form)
        return forms

    @cached_property
    def places(self) -> list[Term]:
        """The indices and limits that are written out, such as 2 and n - 1."""
        found = [part for term in self.subterms for part in term.args[_PLACES.get(term.op, slice(0))]]
        return [part for part in dict.fromkeys(found) if not part.free]

    @cached_property
    def extents(self) -> list[Term]:
        """The limits of sums and the like."""
        found = [part for term in self.subterms for part in term.args[_SIZES.get(term.op, slice(0))]]
        free = {index.data for term in self.terms for index in term.free}
        return list(dict.fromkeys([*found, *[size for name, size in self.setting.ranges.items() if name in free]]))

    @cached_property
    def sides(self) -> list[Term]:
        return [side for name in sorted(self.names) for side in self.setting.shapes.get(name, ())]

    @cached_property
    def whole(self) -> set[str]:
        """The symbols that are whole numbers, at least 1."""
        elsewhere = [size for size in self.setting.ranges.values() if size.names & self.names]
        elsewhere += [side for sides in self.setting.shapes.values() for side in sides if side.names & self.names]
        return self.primitives(self.setting.size, *self.extents, *self.sides, *self.places, *elsewhere)

    @cached_property
    def least(self) -> int:
        """The smallest sample that has every member that is named."""
        written = [term.data for term in (*self.places, *self.extents) if term.op == "num"]
        written += [part.data for rule in self.index_rules for part in rule.args if part.op == "num"]
        return int(max([1, *written]))

    @cached_property
    def numbers(self) -> list[Fraction]:
        """The numbers in the claim and the constraints: thresholds near which a search should look."""
        return sorted({abs(term.data) for term in self.subterms if term.op == "num"})


def _restricts_indices(relation: Term) -> bool:
    has_members = any(term.op == "sym" and term.args for term in subterms([relation]))
    return bool(relation.free) and not has_members and relation.ops.isdisjoint({*BINDERS, "entry", "delta"})


def _form(constraint: Term) -> set[str]:
    for one, other, relation in ((*constraint.args, constraint.op), (*constraint.args[::-1], _flipped(constraint.op))):
        factors = [one.args[0]] * 2 if one.op == "pow" and one.args[1].data == 2 else one.args
        is_product = one.op in ("mul", "pow") and len(factors) == 2
        written = sorted(factor.op for factor in factors) if is_product else None
        if one.op == "sym" and relation in (">", ">=") and other.op == "num":
            return {"positive" if relation == ">" else "semidefinite"}
        if relation == "=" and other.op == "sym" and one.op == "transpose" and one.args[0] is other:
            return {"symmetric"}
        if relation == "=" and other.op == "sym" and written in (["sym", "sym"], ["sym", "transpose"]):
            return {"idempotent", "symmetric"} if "transpose" in one.ops else {"idempotent"}
        if relation == "=" and other.op == "identity" and written == ["sym", "transpose"]:
            return {"orthogonal"}
    return set()


def _flipped(relation: str) -> str:
    return relation.translate(str.maketrans("<>", "><"))
