"""What a rule may ask: which lemmas and assumptions it may cite, and whether the kernel proves a step."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from itertools import product
from typing import Any

from derivations import prover
from derivations.steps.algebra.randomness import Randomness, parts_of_moment
from derivations.steps.algebra.residuals import as_residual
from derivations.steps.derivation import ABOVE, Lemma, Reason, listed
from derivations.terms.limits import setting_for_limits
from derivations.terms.operators import LAW_RELATIONS, MOMENTS, Op
from derivations.terms.sampling import has_limits
from derivations.terms.setting import Assumption, Setting
from derivations.terms.term import ZERO, Term, equal, node, rename, rewrite, sorted_by_key, substitute

# A longer statement is cited by its number alone.
_QUOTED = 16


def setting_for(claim: Term, setting: Setting) -> Setting:
    """Return the setting in which to prove the claim: `setting` itself, unless the claim has a large-sample limit.

    Then the observations are also assumed to be a random sample.
    """
    return setting_for_limits(setting, claim) if has_limits(claim) else setting


class RuleContext(Randomness):
    """What the rewriting rules of a derivation consult: the setting, what is random, and the results they may cite.

    `lemmas` are those earlier results. `avoid` names rules and results that must not be used. `holds(claim)` is true if
    the kernel proves the claim in this setting.
    """

    def __init__(self, setting: Setting, lemmas: Iterable[Lemma] = (), avoid: Iterable[str] = ()) -> None:
        super().__init__(setting)
        self.avoid = frozenset(avoid)
        self.holds = cache(lambda claim: prover.holds(claim, setting_for(claim, setting)))
        lemmas = list(lemmas)
        # The earlier results that give a statistic's law.
        self.laws = [lemma for lemma in lemmas if lemma.statement.op in LAW_RELATIONS]
        self.lemmas = [lemma for lemma in lemmas if lemma.statement.op == Op.EQ and lemma.source not in self.avoid]
        self.lemmas = [lemma for lemma in self.lemmas if not self._means_something_else(lemma)]
        self.known_values = cache(self._known_values)
        # The parts that are being worked out on their own.
        self.in_side_calculation: set[Term] = set()
        # How many signs have been written in working them out.
        self.side_calculation_size = 0
        # Whether a question speaks of the errors, so that the model's equation may be of use.
        self.has_errors = False
        # The names that the questions use, and the sides of the claim, which no rule may simply assert.
        self.question_names: frozenset[str] = frozenset()
        self.claimed: tuple[Term, ...] = ()
        self.residual = cache(lambda name: as_residual(name, self, self.holds))
        sums = [
            meaning for meaning in setting.definitions.values() if meaning.body.op == Op.SUM and not meaning.head.args
        ]
        self.named_sums = {self.canonical(meaning.body): meaning.head for meaning in reversed(sums)}
        # What each rule has made of each subterm.
        self.tried: dict[object, dict[Term, Any]] = {}
        self._equations: dict[tuple[str, frozenset[str]], list[tuple[Term, Term, Lemma | Assumption]]] = {}
        for fact in setting.assumptions:
            if fact.kind == "constraint" and fact.value is not None and fact.value.op == Op.EQ:
                self._learn(fact.value, fact)
                self._learn_centred_sums(fact.value, fact)
        self._sequences = {name for name in setting.names - setting.definitions.keys() if name.count("#") == 1}
        for lemma in self.lemmas:
            self._learn_lemma(lemma)

    def _means_something_else(self, lemma: Lemma) -> bool:
        """True if a symbol that is defined where the lemma was shown stands for something else here."""
        there, here = lemma.home.definitions if lemma.home else {}, self.setting.definitions

        def differs(name: str) -> bool:
            if name not in here:
                return name in self.setting.random
            is_restated = here[name].origin == "given" and there[name].origin != "given" and not here[name].head.args
            return there[name] != here[name] and not (
                is_restated and self.holds(equal(here[name].head, there[name].body))
            )

        return any(map(differs, lemma.statement.names & there.keys()))

    def _learn(self, equation: Term, source: Lemma | Assumption) -> None:
        """File an equation under its left side, for `known_values` to find."""
        left, right = equation.args
        # A sum that turns out to have a name is worth knowing in both directions.
        both_ways = left.op in (Op.SYM, Op.SUM) and right.op == Op.SUM
        for old, new in [(left, right), (right, left)] if both_ways else [(left, right)]:
            self._equations.setdefault((old.op, old.names), []).append((old, new, source))

    def _learn_centred_sums(self, equation: Term, fact: Assumption) -> None:
        """Where the equation says that a mean is zero, file what that makes of each named sum: Sxx = Σ xᵢ²."""
        centre, value = equation.args
        for name in self.named_sums.values() if centre.op == Op.MEAN and value is ZERO else ():
            body = self.setting.definitions[name.data].body
            plain = self.replaced(body, lambda part: ZERO if self.alike(part, centre) else None)
            if plain is not body and Op.MEAN not in plain.ops:
                self._learn(equal(name, plain), fact)

    def in_own_names(self, term: Term) -> Term:
        """Return the term with each named sum, such as Sxx, replaced by the setting's own symbol for that sum.

        A sum for which the setting has no symbol is left, and so is one that is written out with Σ.
        """

        def own(part: Term) -> Term:
            name = self.named_sums.get(self.canonical(part.args[0])) if part.op == Op.NAMED else None
            return name if name and name.op == Op.SYM else part

        return rewrite(term, own) if Op.NAMED in term.ops else term

    def _learn_lemma(self, lemma: Lemma, new: Iterable[str] = ()) -> None:
        """File a lemma. A general one is filed for every choice of sequences, or for those that use a `new` one."""
        own = sorted(name for name in lemma.statement.names if "#" in name)
        if not new:
            self._learn(self.in_own_names(lemma.statement), lemma)
        if lemma.general:
            for others in product(sorted(self._sequences), repeat=len(own)):
                if list(others) != own and (not new or not set(new).isdisjoint(others)):
                    self._learn(rename(lemma.statement, dict(zip(own, others, strict=True))), lemma)

    def register(self, *terms: Term) -> None:
        """Record the symbols and named sums of the terms that are about to be derived.

        A lemma that holds of any sequences, such as Σ(xᵢ - x̄) = 0, can then be cited for these terms' sequences too.
        """
        # A given value of a centred sum is of use only if that sum gets its name.
        terms += tuple(each.args[0] for each in self.setting.constraints if each.args[0].op in (Op.SYM, Op.NAMED))
        self.question_names |= self.setting.names_used_by(*terms)
        self._prefer_names()
        meanings = list(filter(None, map(self.setting.definitions.get, sorted(self.setting.names_used_by(*terms)))))
        self.learn_names(*[meaning.body for meaning in meanings], *terms)
        equations = [fact for fact in self.setting.assumptions if fact.kind == "equation"]
        self.has_errors |= any(
            not MOMENTS.isdisjoint(term.ops) for term in terms
        ) or not self.setting.random.isdisjoint(self.setting.without(*equations).names_used_by(*terms))
        given = [each.head for each in meanings if each.origin == "given"]
        new = {name for term in (*terms, *given) for name in term.names if name.count("#") == 1} - self._sequences
        self._sequences |= new
        for lemma in self.lemmas if new else []:
            self._learn_lemma(lemma, new)

    def _prefer_names(self) -> None:
        """Where one sum has two names, such as Syy and SST, use the one that the questions do."""
        for name in sorted(self.question_names & self.setting.definitions.keys()):
            meaning = self.setting.definitions[name]
            old = self.named_sums.get(self.canonical(meaning.body)) if not meaning.head.args else None
            if old and old.op == Op.SYM and old.data not in self.question_names:
                self.named_sums[self.canonical(meaning.body)] = meaning.head

    def claim(self, *sides: Term) -> None:
        """Record these terms as the sides of the equation that is now being derived, in place of any earlier ones.

        Rules ask `is_claimed`, so that they do not rewrite a side by quoting the very fact that is to be shown. The
        cache of rules' results is cleared.
        """
        self.claimed = sides
        self.tried.clear()

    def is_claimed(self, term: Term) -> bool:
        """True if the term is one of the sides that `claim` recorded for the equation that is being derived.

        The order of summands and factors, and the letter of a summation index, do not matter.
        """
        return any(self.alike(term, side) for side in self.claimed)

    def learn_names(self, *terms: Term) -> None:
        """Record each named sum in the terms, such as Sxz, so that a rule can give that sum its name."""
        new = {
            self.canonical(p.args[0]): p
            for term in terms
            for p in term.walk()
            if p.op == Op.NAMED and p.args[0].op == Op.SUM
        }
        if not new.keys() <= self.named_sums.keys():
            self.named_sums = new | self.named_sums
            self.tried.clear()

    def add(self, lemma: Lemma) -> None:
        """Let later steps cite the lemma, if it is an equation."""
        if lemma.statement.op == Op.EQ:
            self.lemmas.append(lemma)
            self._learn_lemma(lemma)
            self.known_values.cache_clear()
            self.tried.clear()

    def _known_values(self, term: Term) -> tuple[tuple[Term, Reason], ...]:
        """Return each value that a lemma or a constraint gives for the term, with the reason to print."""
        conditions = parts_of_moment(term)[1] if term.op in MOMENTS else ()
        bare = term.with_args(parts_of_moment(term)[0]) if conditions else term
        found = []
        for old, new, source in self._equations.get((bare.op, bare.names), ()):
            for at in self._instances(old, bare):
                instance = substitute(old, at)
                # A sum that is zero is zero with the other sign too.
                opposite = (
                    new is ZERO and old.op == Op.SUM and instance.with_args([-instance.args[0], *instance.args[1:]])
                )
                fits = self.alike(instance, bare) or (opposite and self.fingerprint(opposite) == self.fingerprint(bare))
                outside = ZERO in at.values()
                # A leverage is no way to speak of a point outside the sample.
                if not fits or (outside and (old.op in MOMENTS or any(name.slots > 1 for name in new.names))):
                    continue
                value, cited = self.with_powers(substitute(new, at)), source
                if any(map(self.random_parts, conditions)):
                    if (conditional := self._given_the_regressors(source, conditions)) is None:
                        continue
                    cited, old = conditional, conditional.statement.args[0]
                if (not conditions and not outside and self._carries_over(source)) or self.holds(equal(term, value)):
                    found.append((value, self.citation(equal(old, new), cited)))
                    break
        return tuple(found)

    def plain_equations(self) -> Iterator[tuple[Term, Term, Lemma | Assumption]]:
        """Yield (left, right, source) for each known equation whose left side is a symbol or a power, as R² is.

        The source is the constraint or the lemma that states it.
        """
        for (op, _), equations in self._equations.items():
            if op in (Op.SYM, Op.POW):
                yield from equations

    def _given_the_regressors(self, source: Lemma | Assumption, conditions: tuple[Term, ...]) -> Lemma | None:
        """Return a lemma on fixed regressors as one conditional on them; None if that is assumed, or not proved."""
        if isinstance(source, Assumption) or source.source == ABOVE:
            return None
        moment, value = source.statement.args
        statement = equal(moment.with_args([*moment.args, *conditions]), value)
        facts = [fact for fact in self.setting.assumptions if fact.given == conditions]
        fits = facts and all(stated(fact) is not statement for fact in facts if fact.subjects) and self.holds(statement)
        return replace(source, statement=statement) if fits else None

    def citation(self, said: Term, source: Lemma | Assumption | None = None) -> Reason:
        """Return the justification to print beside a step that uses the relation `said`.

        `source` is the lemma or assumption that states it; with None, it is cited as shown above in the same
        derivation. The result is (said, source) if the relation is short enough to quote, and otherwise ("by", source).
        """
        source = source or Lemma(ABOVE, said)
        return (said, source) if self.size(said) <= _QUOTED else ("by", source)

    def _carries_over(self, source: Lemma | Assumption) -> bool:
        """True if all that the lemma rests on is the same in this setting, so that the kernel need not be asked."""
        if isinstance(source, Assumption) or source.home is None:
            return isinstance(source, Assumption)
        home, here, statement = source.home, self.setting, source.statement
        laws = not MOMENTS.isdisjoint(statement.ops) or not statement.names.isdisjoint(home.random)
        return all(
            home.definitions.get(name) == here.definitions.get(name) for name in home.names_used_by(statement)
        ) and all(fact in here.assumptions for fact in home.assumptions if laws or fact.kind == "constraint")

    def _instances(self, pattern: Term, term: Term) -> Iterator[dict[Term, Term]]:
        """Yield each way to give the pattern's free indices values that occur in the term."""
        places = {arg for part in term.walk() if part.op == Op.SYM for arg in part.args if arg.free <= term.free}
        for values in product(sorted_by_key(places), repeat=len(pattern.free)):
            yield dict(zip(sorted_by_key(pattern.free), values, strict=True))

    def needed(self, facts: list[Assumption], claim: Term) -> list[Assumption]:
        """Return those of the assumptions `facts` that the prover needs in order to prove the claim.

        Each is tried in turn, and is dropped if the claim is still proved without it and those dropped before. The last
        one left is never dropped.
        """
        idle: list[Assumption] = []
        for fact in facts:
            if len(idle) + 1 < len(facts) and prover.holds(claim, self.setting.without(fact, *idle)):
                idle.append(fact)
        return [fact for fact in facts if fact not in idle]

    def explained(self, fact: Assumption) -> Reason:
        """Return the words and the citation to print beside a step that uses the assumption `fact`.

        The result is a tuple. It starts with words such as "the errors have mean zero", or with the assumption's
        formula. It ends with `fact` itself, which is printed as its label, such as (A1).
        """
        subject = fact.subjects[0] if fact.subjects else ZERO
        errors = any(subject.data in meaning.body.names for meaning in self.setting.equations.values())
        errors = errors and len(fact.subjects) == 1 and len(self.setting.random) == 1
        who: Reason = ("the errors",) if errors else listed(("the ", s) if s.args else (s,) for s in fact.subjects)
        match fact:
            case Assumption("mean", value=value) if errors and value is ZERO:
                return (*who, " have mean zero", fact)
            case Assumption("variance", value=Term() as value) if errors and subject.free and not value.free:
                return (*who, " have constant variance", fact)
            case Assumption("mean" | "variance" | "equation" | "constraint"):
                return stated(fact), fact
        return (*who, f" are {LAWS[fact.kind]}", fact)


LAWS = {
    "uncorrelated": "uncorrelated",
    "independent": "independent",
    "identical": "identically distributed",
    "normal": "jointly normal",
    "unrelated": "independent of each other",
}


def given_facts(setting: Setting) -> list[Assumption]:
    """Return the user's assumptions, without any about numbers alone, such as the 2 > 0 that σ = 2 brings."""
    return [f for f in setting.assumptions if f.origin == "given" and any(term.names or term.free for term in f.terms)]


def stated(fact: Assumption) -> Term:
    """Return the assumption written as a formula, such as E[εᵢ] = 0.

    `fact` must be of the kind "mean", "variance", "equation" (a model's equation) or "constraint" (any other relation).
    Kinds such as "normal" have no such formula.
    """
    value = fact.value or ZERO
    if fact.kind == "constraint":
        return value
    moment = {"mean": Op.E, "variance": Op.VAR}.get(fact.kind)
    return equal(node(moment, fact.subjects[0], *fact.given) if moment else fact.subjects[0], value)
