"""Finding the small edit of a false step, or of a definition that it uses, that restores what its author meant.

Only a side that the chain has not borne out is edited, and never the subject of a formula.
"""

from dataclasses import dataclass, replace

from derivations.latex import FormulaReading, SyntaxNode, readings
from derivations.latex.syntax.sign_labels import as_law
from derivations.notes.facts import DefinitionFact
from derivations.notes.parsing.parsed import ParsedSide
from derivations.notes.parsing.term_forms import (
    as_definition,
    factors,
    has_moments,
    has_value,
    indexed_by_i,
    is_formula_subject,
)
from derivations.notes.phrasing import name_list
from derivations.notes.repair.edits import EditSize
from derivations.notes.repair.quick_filter import QuickFilter
from derivations.notes.repair.search import EditableText, NearbyMaths, search_edits
from derivations.notes.report import Fix
from derivations.notes.scope.interpretation import Interpretation
from derivations.notes.solving import proofs
from derivations.notes.solving.proofs import Budget, Proof
from derivations.notes.solving.step_solver import StepSolver
from derivations.terms.operators import Op, Operator
from derivations.terms.printing import to_latex
from derivations.terms.setting import Definition
from derivations.terms.symbol import HAT
from derivations.terms.term import ZERO, Term, equal, node, num, rewrite, sorted_by_key, sym

_MAX_DEFINITIONS = 2
_NEARBY = 60
_ARITHMETIC = frozenset({Op.NUM, Op.NEG, Op.ADD, Op.MUL, Op.DIV, Op.POW, Op.SQRT})
_WORK_FOR_AN_EDIT = 1_000


@dataclass(frozen=True)
class ProvedRepair:
    """An edit after which a step is proved: the `fix` to report, the edit's size, and the proof."""

    fix: Fix
    size: EditSize
    # The proof of the step with the edit in it.
    proof: Proof
    # The side of the step that it edits, or None if it edits a definition.
    side: ParsedSide | None
    # The definition that it edits, if it edits one.
    definition: DefinitionFact | None
    # Whether all that it does is to put a hat on the subject of a formula.
    restores_a_hat: bool


def repair_step(
    solver: StepSolver, largest: EditSize, tries: int, rejected: set[tuple[int, str]] | None = None
) -> ProvedRepair | None:
    """Return a small edit of a false step, or of a definition that it uses, after which the step is proved; or None.

    Up to `tries` edits are tried, the likeliest first, and none larger than `largest`. `rejected` holds the edits that
    an earlier search on this step found to fail. They are skipped, and new failures are added to it.
    """
    repairer = _StepRepairer(solver, Budget(tries * _WORK_FOR_AN_EDIT))
    limits = [min(largest, each) for each in repairer.largest_edits()]
    sources = [_source(side)._replace(largest=limit) for side, limit in zip(repairer.sides, limits, strict=True)]
    found = search_edits(sources, repairer.accept, tries, repairer.likelier_side(), repairer.around(), rejected)
    if found is None or repairer.proof is None:
        return None
    link, edit = solver.link, repairer.sides[found.source].maths.edit(found.start, found.end, found.new)
    if found.source < 2:
        left, right = (found.tex if k == found.source else " ".join(repairer.sides[k].tex.split()) for k in (0, 1))
        tex, where = f"{left} {link.sign_tex} {right}", ""
    else:
        meaning = repairer.definitions[found.source - 2]
        tex, where = f"{_head_of(meaning).tex} = {found.tex}", f" in the definition of {name_list([meaning.head.data])}"
    return ProvedRepair(
        Fix(tex, f"{found.message}{where}, the step is proved", (edit,)),
        found.size,
        repairer.proof,
        repairer.sides[found.source] if found.source < 2 else None,
        repairer.definitions[found.source - 2] if found.source >= 2 else None,
        found.source == 0 and repairer.has_subject,
    )


def _source(side: ParsedSide) -> EditableText:
    return EditableText(side.maths.text, side.start, side.end)


def _head_of(meaning: DefinitionFact) -> ParsedSide:
    """Return the side of a definition that is not its body."""
    return next(
        side for link in filter(None, [meaning.link]) for side in (link.left, link.right) if side is not meaning.side
    )


class _StepRepairer:
    """Says which edits of one step may be tried, and tests each.

    `sides` has its two sides, then its definitions' bodies.
    """

    def __init__(self, solver: StepSolver, budget: Budget) -> None:
        self.budget = budget
        self.solver, self.link, self.scope, self.reading = solver, solver.link, solver.scope, solver.reading
        self.formula = self.scope.text.formulas[self.link.position]
        meanings = [each.fact for each in self.reading.dependencies.values() if isinstance(each.fact, DefinitionFact)]
        self.definitions = [
            each
            for each in reversed(meanings)
            if each.side and each.link and each.head.op == Op.SYM and each.link.chain is not self.link.chain
            if self.formula.extents.passage.covers(each.link.position)
            # One that is checked itself is reported where it stands, if it is wrong.
            and self.scope.facts.roles[each.link.number] != "announced"
        ][:_MAX_DEFINITIONS]
        self.sides = [self.link.left, self.link.right, *[each.side for each in self.definitions if each.side]]
        self.has_subject = self.link.is_first and (
            is_formula_subject(left := self.link.left.term or ZERO) or left.op == Op.DIFF
        )
        self.quick_filter = QuickFilter(self.budget.for_kernel)
        # The reading of an earlier edit, by its symbols and its operators other than arithmetic.
        self.readings: dict[tuple[frozenset[str], frozenset[Operator]], Interpretation] = {}
        self.proof: Proof | None = None

    def largest_edits(self) -> list[EditSize]:
        """Return, for each of `sides`, the largest edit that could be what was meant."""
        link, solver = self.link, self.solver
        is_left_sound = solver.previous_holds or solver.chain_comes_back
        is_right_sound = solver.next_holds and not link.is_first
        left = (
            EditSize.NONE
            if is_left_sound
            else EditSize.OTHER
            if is_right_sound or solver.earlier_slip
            else EditSize.MARK
        )
        right = EditSize.MARK if left is EditSize.OTHER else EditSize.OTHER
        return [left, right, *[EditSize.FACTOR] * len(self.definitions)]

    def likelier_side(self) -> int:
        """Return 1 for the right side, or 0 if the chain or a symbol with no meaning points to a slip on the left."""
        left, right, *_ = self.largest_edits()
        model, subject = self.reading.model, self.link.left.term
        if self.has_subject and model and subject and subject.data in model.parameters:
            return 0  # A formula for a parameter has likely lost its hat.
        return int(right >= left and self.reading.one_sided_unknowns.isdisjoint(self.link.left.names))

    def around(self) -> NearbyMaths:
        """Return the nearby sides and the known symbols, among which a dropped factor is likely to be found."""
        chain, rank, setting, model = self.link.chain, self.link.chain_index, self.reading.setting, self.reading.model
        nearby = [*chain[rank + 2 : rank + 3], *chain[max(rank - 1, 0) : rank], *self.sides[2:]]
        names = [
            name
            for name in sorted(setting.names_used_by(*self.reading.claims))
            if name.slots < 2 and name not in self.reading.unknown_calls
        ]
        names += [*model.estimates, *model.parameters] if model and len(model.estimates) < 3 else []
        known = [to_latex(indexed_by_i(name)) for name in dict.fromkeys(names)]
        return NearbyMaths([_source(side) for side in nearby if side.tree], known, has_matrices=bool(setting.shapes))

    def accept(self, k: int, tree: SyntaxNode) -> bool:
        """True if the step is proved with this tree for side k. The proof is then kept in `proof`."""
        if self.budget.is_spent:
            return False
        is_law = Op.LAW in (self.sides[k].term or ZERO).ops
        edited = readings(as_law(tree) if is_law else tree, self.formula.section.vocabulary)
        old, new = self.sides[k].term, edited[0].term
        if old is None or not has_value(new) or not self._could_be_meant(k, old, new):
            return False
        reading = self._with_side(k, edited) if k < 2 else self._with_definition(self.definitions[k - 2], new)
        if reading is None or not proofs.holds(reading, self.budget) or proofs.is_vacuous(reading, min(k, 1)):
            return False
        self.proof = proofs.prove(reading, Budget(self.budget.left + 50 * _WORK_FOR_AN_EDIT))
        return self.proof is not None

    def _could_be_meant(self, k: int, old: Term, new: Term) -> bool:
        """True if the edit keeps the subject but for a lost hat, strikes nothing out, and inverts no new matrix."""
        if k == 0 and self.has_subject and not _only_adds_a_hat(old, new):
            return False
        if Op.LAW in old.ops and (new.op, new.data, len(new.args)) != (old.op, old.data, len(old.args)):
            return False
        has_hats = any(name.accent == HAT for side in self.link.chain[:12] for name in side.names)
        if k == 0 and self.has_subject and not has_hats and not self._writes_hats_nearby(new):
            return False
        known = [side.term for side in self.link.chain[:12] if side.term]
        known += [each.body for each in self.reading.setting.definitions.values()]
        inverts_anew = Op.TRANSPOSE in new.ops and not _inverted(new) <= frozenset().union(*map(_inverted, known))
        designs = self.reading.model.regressors if self.reading.model and self.reading.model.is_matrix else ()
        inverts_anew |= any(design * node(Op.TRANSPOSE, design) in _inverted(new) for design in designs)
        loses_moments = has_moments(old) and not has_moments(new)
        other = self.sides[1 - k].term if k < 2 else None
        has_new_sum = other is not None and bool(other.free) and _count_sums(new) > _count_sums(old)
        return not (inverts_anew or loses_moments or has_new_sum) and _cancellations(new) <= _cancellations(old)

    def _writes_hats_nearby(self, subject: Term) -> bool:
        """True if the passage writes this estimate anywhere. Some authors solve for the parameters themselves."""
        passage, formulas = self.formula.extents.passage, self.scope.text.formulas
        start, end = max(passage.start, self.link.position - _NEARBY), min(passage.end, self.link.position + _NEARBY)
        sides = (side for at in range(start, end) if at in formulas for side in formulas[at].sides)
        return any(subject.names <= side.names for side in sides)

    def _with_side(self, k: int, edited: list[FormulaReading]) -> Interpretation | None:
        sides = [edited if at == k else side.readings for at, side in enumerate(self.sides[:2])]
        written = equal(sides[0][0].term, sides[1][0].term)
        if len(set(rewrite(written, _in_order).args)) == 1 or self._is_screened_out(written):
            return None
        # Edits with the same symbols are read alike, so one that fails in another's reading need not be read itself.
        kind = written.names, written.ops - _ARITHMETIC
        if kind in self.readings and not proofs.holds(self.readings[kind].with_claim(written), self.budget):
            return None
        reading = self.scope.read(self.reading.choices, self.reading.suppositions, sides)
        if reading.claims == (written,):
            self.readings[kind] = reading
            self.quick_filter.learn(written, reading.setting)
        is_new_unknown = not reading.unknown_symbols(reading.claims[0]) <= self.reading.unknown_symbols(
            self.reading.claims[0]
        )
        return None if is_new_unknown or self._is_screened_out(written) else reading

    def _is_screened_out(self, claim: Term) -> bool:
        with self.budget.spending(overhead=0):
            return self.quick_filter.rejects(claim)
        return True

    def _with_definition(self, meaning: DefinitionFact, body: Term) -> Interpretation | None:
        definition, setting = as_definition(_head_of(meaning).term, body), self.reading.setting
        if definition is None or definition[1] is None or Op.CALL in body.ops:
            return None
        if not body.names <= setting.names or meaning.head.data in setting.names_used_by(body):
            return None
        return replace(self.reading, setting=setting.defining(Definition(meaning.head, definition[1])))


def _only_adds_a_hat(old: Term, new: Term) -> bool:
    def unhatted(part: Term) -> Term:
        return sym(part.data.with_accent(""), *part.args) if part.op == Op.SYM and part.data.accents == (HAT,) else part

    return rewrite(new, unhatted) is old


def _count_sums(term: Term) -> int:
    return sum(part.op == Op.SUM for part in term.walk())


def _inverted(term: Term) -> frozenset[Term]:
    return frozenset(part.args[0] for part in term.walk() if part.op == Op.POW and part.args[1] is num(-1))


def _cancellations(term: Term) -> int:
    """Return how many parts such as (n - n) or s/s the term has. An edit that makes one only strikes something out."""
    pairs = [(part.op, *part.args) for part in term.walk() if len(part.args) == 2]
    return sum((op == Op.ADD and b is -a) or (op == Op.DIV and b in factors(a)) for op, a, b in pairs)


def _in_order(term: Term) -> Term:
    return (
        term.with_args(sorted_by_key(term.args))
        if term.op in (Op.ADD, Op.MUL) and Op.TRANSPOSE not in term.ops
        else term
    )
