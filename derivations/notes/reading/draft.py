"""A setting in the making: the facts found so far for what a resolver has read."""

from collections.abc import Sequence

from derivations.notes.reading.forecasts import new_observations
from derivations.notes.reading.ledger import Law, after, before
from derivations.notes.reading.resolver import Resolver
from derivations.notes.reading.symbols import is_new_observation, parts
from derivations.terms.lettering import MATRIX
from derivations.terms.setting import Assumption, Kind, Setting
from derivations.terms.shapes import among_matrices
from derivations.terms.term import ONE, Term


class Draft:
    def __init__(self, resolver: Resolver, terms: Sequence[Term]) -> None:
        self.resolver, self.terms = resolver, list(terms)
        self.ledger, self.at, self.found, self.model = resolver.ledger, resolver.at, resolver.found, resolver.model
        self.moments: list[Term] = []
        self.facts: list[Assumption] = []
        self.random: set[str] = set()
        self.fixed: set[str] = set()
        self.regressors: frozenset[str] = frozenset()
        self.given: dict[bool, tuple[Term, ...]] = {True: (), False: ()}
        self.forecasts = new_observations(self.model, resolver) if self.model else []
        self.new_errors = [form.args[1].args[-1].data for form in self.forecasts]
        self.new_points = {name for form in self.forecasts for name in form.args[1].args[0].names}
        if self.model and not self.model.is_matrix:
            self.new_points |= {
                name for name in resolver.seen if is_new_observation(name) and parts(name).letter in "xX"
            }
        self.new_points -= set(self.model.parameters if self.model else ())

    def is_primitive(self, name: str) -> bool:
        is_generated = any(fact.kind == "equation" and fact.subjects[0].data == name for fact in self.facts)
        return name in self.resolver.seen and name not in self.resolver.definitions and not is_generated

    def reach(self, *terms: Term) -> frozenset[str]:
        return Setting(self.resolver.definitions, tuple(self.facts)).reach(*terms)

    def add(self, fact: Assumption, law: Law | None = None) -> None:
        if fact not in self.facts:
            self.facts.append(fact)
            self.found.sources[fact] = law.place if law else None

    def stated(self, name: str, kind: Kind | None = None) -> list[Law]:
        """The laws stated of a name, the one in force first."""
        laws, position = self.ledger.laws.get(name, ()), self.at.position
        near = [law for law in before(laws, position) if position < law.end]
        near += [law for law in after(laws, position) if law.start in self.at.passage and law.end > self.at.passage.end]
        distinct = {law.fact: law for law in reversed(near) if kind in (None, law.fact.kind)}
        return sorted(distinct.values(), key=near.index)[:3]

    def shapes(self) -> dict[str, tuple[Term, Term]]:
        model, size, columns = self.model, self.resolver.size, self.resolver.columns
        if not model or not columns or len(model.regressors) != 1:
            capitals = [name for name in self.resolver.seen if "#" not in name and MATRIX.fullmatch(name)]
            is_meant = self.at.section.has_matrices or "matrices" in self.at.paragraph.cues
            is_algebra = self.at.has_bold_capitals or (is_meant and not self.resolver.has_matrices)
            return among_matrices(size) if is_algebra and not self.moments and len(capitals) > 1 else {}
        shapes = {model.response: (size, ONE), model.error: (size, ONE)}
        if model.regressors[0].data not in self.resolver.definitions:
            shapes |= {model.regressors[0].data: (size, columns), model.parameters[0]: (columns, ONE)}
        shapes |= dict.fromkeys([*self.new_errors, *[form.args[0].data for form in self.forecasts]], (ONE, ONE))
        return {name: shape for name, shape in shapes.items() if name not in self.resolver.definitions}
