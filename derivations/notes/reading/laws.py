"""What is random at a statement, and what is known of its law: as stated, or else as is customary."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import product

from derivations.notes.reading.forecasts import new_observations
from derivations.notes.reading.ledger import Law, after, before
from derivations.notes.reading.models import fit_of, own_names
from derivations.notes.reading.regressions import ERROR_LETTERS, Model
from derivations.notes.reading.resolver import Resolver
from derivations.notes.reading.symbols import (
    bare,
    conditions,
    has_moments,
    member,
    moments_in,
    operands,
    other_case,
    outside_moments,
    parts,
    whole,
)
from derivations.terms.models import i, mu, sigma
from derivations.terms.randomness import guess_random
from derivations.terms.setting import Assumption, Definition, Kind, Setting
from derivations.terms.term import MOMENTS, ONE, ZERO, Term, equal, node, rewrite, sym

_PLAIN_CONSTANT = re.compile(r"[abcknN]([_^].*)?")
_MATRIX = re.compile(r"[A-EG-MO-RU-Z](_\{\w\})?|\\(Sigma|Omega|Lambda)")
_PARAMETER = re.compile(r"\\(alpha|beta|gamma|delta|theta|lambda|mu|sigma|rho|tau|phi|pi|Sigma|Omega)([_^].*)?")


def unindexed(term: Term) -> Term:
    """A model's equation for one draw from the population."""
    return rewrite(term, lambda part: sym(whole(part.data)) if part.op == "sym" and part.args else part)


class Laws:
    """Completes what a resolver has read into a setting."""

    def __init__(self, resolver: Resolver, terms: Sequence[Term]) -> None:
        self.resolver, self.terms = resolver, list(terms)
        self.ledger, self.at, self.found, self.model = resolver.ledger, resolver.at, resolver.found, resolver.model
        self.facts: list[Assumption] = []
        self.random: set[str] = set()
        self.fixed: set[str] = set()
        self.regressors: frozenset[str] = frozenset()
        self.given: dict[bool, tuple[Term, ...]] = {True: (), False: ()}
        self.forecasts = new_observations(self.model, resolver) if self.model else []
        self.new_errors = [form.args[1].args[-1].data for form in self.forecasts]
        self.new_points = {name for form in self.forecasts for name in form.args[1].args[0].names}
        self.new_points -= set(self.model.parameters if self.model else ())

    def setting(self) -> Setting:
        definitions = self.resolver.definitions
        self.moments = moments_in(*self.terms, *[each.body for each in definitions.values()])
        imposed = self.resolver.imposed
        base = imposed.setting if imposed and imposed.has_model else Setting()
        self.found.known |= {
            name
            for side in self.at.sides[:1]
            if side.vocabulary
            for size in side.vocabulary.sizes.values()
            for name in size.names
        }
        self.found.known |= base.names | self.resolver.size.names | (self.ledger.variances & self.resolver.seen)
        for line in self.ledger.assumed[:1] if not self.moments else ():
            self.found.known |= {member(line.response), *line.regressor_names}
        if self.model:
            self.found.known |= own_names(self.model) | self.model.scale.names | (self.resolver.columns or ONE).names
            self.found.known.update(*[form.names for form in self.forecasts])
            self._generate(self.model) if self.moments else self._define_error(self.model)
        if self.model and self.model.is_matrix and len(self.model.regressors) == 1:
            self._intercept(self.model)
        dummy = self.model and self.model.regressor
        if dummy and self._is_primitive(dummy.data) and self.resolver.has_groups:
            self._add(Assumption("constraint", value=equal(dummy**2, dummy)))
        self._properties()
        if self.moments:
            self.facts += base.assumptions
            self.random |= base.random
            self.fixed |= base.fixed
            self._randomise()
        else:
            self.facts += [fact for fact in base.assumptions if fact.kind == "equation"]
        return Setting(
            dict(definitions),
            tuple(self.facts),
            frozenset(self.random),
            frozenset(self.fixed - self.random),
            frozenset(
                name for name in self.resolver.seen if parts(name)[:2] == ("", r"\sigma") and name not in definitions
            )
            - {name for name in self.resolver.seen if len(parts(name).below.replace(",", "")) == 2},
            {**base.shapes, **self._shapes()},
            self.resolver.size,
        )

    def _shapes(self) -> dict[str, tuple[Term, Term]]:
        model, size, columns = self.model, self.resolver.size, self.resolver.columns
        if not model or not columns or len(model.regressors) != 1:
            # With a shape in the setting, capitals are matrices, and AB = BA is not proved of numbers.
            capitals = [name for name in self.resolver.seen if "#" not in name and _MATRIX.fullmatch(name)]
            is_algebra = self.at.section.has_matrices and not self.moments and not self.resolver.has_matrices
            return {"": (size, size)} if is_algebra and len(capitals) > 1 else {}
        shapes = {model.response: (size, ONE), model.error: (size, ONE)}
        if model.regressors[0].data not in self.resolver.definitions:
            shapes |= {model.regressors[0].data: (size, columns), model.parameters[0]: (columns, ONE)}
        shapes |= dict.fromkeys([*self.new_errors, *[form.args[0].data for form in self.forecasts]], (ONE, ONE))
        return {name: shape for name, shape in shapes.items() if name not in self.resolver.definitions}

    def _intercept(self, model: Model) -> None:
        """Means and sums of residuals behave as they do because a column of X is constant."""
        bodies = [*self.terms, *[each.body for each in self.resolver.definitions.values()]]
        design, ones = model.regressors[0], node("ones", self.resolver.size)
        if design.data in self.resolver.seen and any(
            not each.ops.isdisjoint(("mean", "ones", "sum")) for each in bodies
        ):
            has_one = "intercept" in self.ledger.cues or any(
                self.ledger.census[name] for name in (r"\beta_{0}", "mean")
            )
            if design.data not in self.resolver.definitions and self.resolver.ask(
                "intercept", [has_one], [not has_one]
            ):
                hat = fit_of(model, self.resolver.size).hat
                self._add(Assumption("constraint", value=equal(hat * ones, ones)))

    def _properties(self) -> None:
        """A matrix that the words call symmetric or idempotent is so; and so is a variance."""
        if not self.resolver.has_matrices and not self.at.section.has_matrices:
            return
        for name in filter(self._is_primitive, sorted(self.resolver.seen)):
            matrix, position = sym(name), self.at.position
            if _MATRIX.fullmatch(name) and (
                self.ledger.said("symmetric", bare(name), position) or name in self.ledger.variances
            ):
                self._add(Assumption("constraint", value=equal(node("transpose", matrix), matrix)))
            if _MATRIX.fullmatch(name) and self.ledger.said("idempotent", bare(name), position):
                self._add(Assumption("constraint", value=equal(matrix * matrix, matrix)))

    def _forms(self, model: Model) -> list[Term]:
        """The model's equation for each observation and, if its letters stand bare, for the population."""
        if not model.regressors:
            return []
        forms = [model.equation] if model.is_matrix else [model.equation, unindexed(model.equation)]
        forms += self.forecasts
        defined = self.resolver.definitions.keys()
        return [form for form in forms if defined.isdisjoint([form.args[0].data, *form.args[1].args[-1].names])]

    def _define_error(self, model: Model) -> None:
        """With no moment at hand the data are arbitrary, and the error is what is left of them."""
        for form in self._forms(model):
            response, (*systematic, noise) = form.args[0], form.args[1].args
            error = noise.args[-1] if noise.op == "mul" else noise
            if error.data in self.resolver.seen:
                gap = self.resolver.read(
                    response - node("add", *systematic) if systematic[1:] else response - systematic[0]
                )
                if error.data not in Setting(self.resolver.definitions).reach(gap):
                    body = gap if noise is error else gap / model.scale
                    self.resolver.definitions[error.data] = Definition(error, body, "model")

    def _generate(self, model: Model) -> None:
        self.fixed |= {*model.all_parameters, sigma.data}
        for form in self._forms(model):
            response, body = form.args
            if response.data in self.resolver.seen:
                body = self.resolver.read(body)
                if response.data not in Setting(self.resolver.definitions).reach(body):
                    self._add(Assumption("equation", (response,), body))
        self.random.update(filter(self._is_primitive, (model.error, member(model.error), *self.new_errors)))
        self.fixed |= self.new_points
        if not model.regressors:
            self.random |= {name for name in (model.response, member(model.response)) if self._is_primitive(name)}
        names = model.regressor_names | {whole(name) for name in model.regressor_names}
        self.regressors = names | {other_case(name) for name in names} | {"X", "x"}
        # In E[Y | X = x], x is a value that X may take.
        events = [
            c
            for moment in self.moments
            for c in conditions(moment)
            if c.op == "=" and c.args[0].names <= self.regressors
        ]
        values = (
            frozenset().union(*[event.args[1].names for event in events])
            - names
            - set(map(other_case, model.regressor_names))
        )
        values |= {each.args[1].data for each in events if each.args[1].op == "sym" and not each.args[1].args}
        self.regressors -= values
        self.fixed |= values
        if (values and not model.is_matrix) or self._regressors_are_random():
            self.random |= {name for name in self.regressors if self._is_primitive(name)}
            self.given = {
                True: tuple(Term("all", (), name) for name in sorted(self.random & names) if "#" in name),
                False: tuple(sym(name) for name in sorted(self.random & names) if "#" not in name),
            }
        else:
            self.fixed |= self.regressors
        self.terms = [self._conditioned(term) for term in self.terms]
        for name, definition in self.resolver.definitions.items():
            self.resolver.definitions[name] = replace(definition, body=self._conditioned(definition.body))

    def _is_primitive(self, name: str) -> bool:
        is_generated = any(fact.kind == "equation" and fact.subjects[0].data == name for fact in self.facts)
        return name in self.resolver.seen and name not in self.resolver.definitions and not is_generated

    def _reach(self, *terms: Term) -> frozenset[str]:
        return Setting(self.resolver.definitions, tuple(self.facts)).reach(*terms)

    def _regressors_are_random(self) -> bool:
        """Cov(x, u) and Var(x) say that x is random, and would be 0 = 0 if it were not."""
        data = self.regressors | self.resolver.size.names

        def is_of_regressors(operand: Term) -> bool:
            primitives = {name for name in self._reach(operand) if name not in self.resolver.definitions}
            return bool(primitives & self.regressors) and primitives <= data

        moments = moments_in(*self.at.terms) + self.moments
        kinds = {
            moment.op for moment in moments if not conditions(moment) and any(map(is_of_regressors, operands(moment)))
        }
        is_declared = any(
            self.ledger.said("constant", bare(name), self.at.position) for name in sorted(self.regressors)
        )
        is_population = self.model and not self.model.is_matrix and self._is_primitive(whole(self.model.error))
        if kinds - {"E"} and not (is_declared and "constant" in self.at.sentence.cues):
            return self.resolver.ask("random regressors", [True], [False])
        if (kinds or is_population) and not is_declared:
            return self.resolver.ask("random regressors", [True, False])
        return self.resolver.ask("random regressors", [False], [True]) if kinds else False

    def _conditioned(self, term: Term) -> Term:
        """To condition on fixed regressors says nothing. On random ones, "given X" is given them all."""

        def conditioned(part: Term) -> Term:
            if part.op not in MOMENTS:
                return part
            kept: list[Term] = []
            for condition in conditions(part):
                subject = condition.args[0] if condition.op == "=" else condition
                items = subject.args if subject.op == "list" else (subject,)
                items = tuple(item for item in items if item.op != "sym" or item.data not in self.new_points)
                if not items:
                    continue
                if not all(item.names <= self.regressors for item in items):
                    kept.append(condition)
                elif self.given[True] and not subject.free and any(each.free for each in self._members(part)):
                    kept += self.given[True]
                elif self.random & self.regressors:
                    kept.append(condition)
            return part.with_args([*operands(part), *kept])

        return rewrite(term, conditioned) if not MOMENTS.isdisjoint(term.ops) else term

    def _members(self, moment: Term) -> list[Term]:
        return [sym(name, i) for name in self._reach(*operands(moment)) if name.count("#") == 1]

    def _add(self, fact: Assumption, law: Law | None = None) -> None:
        if fact not in self.facts:
            self.facts.append(fact)
            self.found.sources[fact] = law.place if law else None

    def _randomise(self) -> None:
        position, seen = self.at.position, sorted(self.resolver.seen)
        for name in filter(self._is_primitive, seen):
            said = {
                cue: each.start
                for cue in ("constant", "random")
                if (each := self.ledger.said(cue, bare(name), position))
            }
            if said and (laws := self._stated(name)):
                said["random"] = max(said.get("random", -1), laws[0].start)
            is_free = name not in self.fixed and name not in self.random
            if is_free and (self._stated(name) or said) and not ("constant" not in said and _PARAMETER.fullmatch(name)):
                is_random = max(said, key=said.__getitem__) == "random" if said else True
                (self.random if is_random else self.fixed).add(name)
                self.found.known.add(name)
        values = [law.fact.value for name in sorted(self.random) for law in self._stated(name) if law.fact.value]
        self.fixed |= frozenset().union(*[value.names for value in values]) - self.random
        self._guess()
        for name in sorted(self.random):
            self._assume_law(name)
        self._relate()
        self._unify_deviations()

    def _guess(self) -> None:
        """An undeclared letter is random, unless custom fixes it; and custom never leaves a variance of nothing."""
        setting = Setting(self.resolver.definitions, tuple(self.facts), frozenset(self.random), frozenset(self.fixed))
        setting = replace(setting, shapes=self._shapes(), size=self.resolver.size)
        guessed = set(guess_random(setting, *self.terms, widely=not self.model and not self.facts).random - self.random)
        for moment in moments_in(*self.terms):
            for operand in operands(moment):
                names = self._reach(operand)
                if names.isdisjoint(self.random | guessed) and (moment.op != "E" or operand.op == "sym"):
                    free = [name for name in names - self.fixed if self._is_primitive(name)]
                    free = [name for name in free if not _PLAIN_CONSTANT.fullmatch(name) or parts(name).below.isdigit()]
                    is_all = not self.random and not guessed and ZERO not in self.terms and moment.op != "E"
                    guessed.update(name for name in free if is_all or not _PARAMETER.fullmatch(name))
        if len(guessed | self.random) > 1:
            outside = {part.data for term in self.terms for part in outside_moments(term) if part.op == "sym"}
            guessed.discard(self.resolver.ask("fixed letter", [""], sorted(guessed & outside)[:4]))
        if self.model and (
            others := sorted(filter(self._is_primitive, self._reach(*self.moments) - self.fixed - guessed))
        ):
            guessed.add(self.resolver.ask("random letter", [""], [name for name in others if "#" in name][:3]))
        self.random |= guessed - {""}
        self.random |= {
            name
            for name, call in self.found.functions.items()
            if self._reach(call) & self.random or any(parts(each).accent for each in call.names)
        }

    def _stated(self, name: str, kind: Kind | None = None) -> list[Law]:
        """The laws stated of a name, the one in force first."""
        laws, position = self.ledger.laws.get(name, ()), self.at.position
        near = [law for law in before(laws, position) if position < law.end]
        near += [law for law in after(laws, position) if law.start in self.at.passage and law.end > self.at.passage.end]
        distinct = {law.fact: law for law in reversed(near) if kind in (None, law.fact.kind)}
        return sorted(distinct.values(), key=near.index)[:3]

    def _assume_law(self, name: str) -> None:
        subject = sym(name, *[i] * name.count("#"))
        if len(subject.args) > 1:
            return
        is_error = self.model is not None and (whole(name) == self.model.error or name in self.new_errors)
        customary = self._of_error(self.model, subject) if self.model and is_error else self._of_sample(subject)
        for kind in ("mean", "variance", "uncorrelated", "normal"):
            usual: list[Law | Assumption | None] = [fact for fact in customary if fact.kind == kind]
            answers = [*self._stated(name, kind), *usual]
            if kind == "uncorrelated" and usual and self._is_denied(name):
                answers = [*self._stated(name, kind), None, *usual]
            if answer := answers and self.resolver.ask(f"{kind} of {name}", answers):
                fact = answer.fact if isinstance(answer, Law) else answer
                value = fact.value and self.resolver.read(fact.value)
                given = self._given(subject) if is_error else tuple(c for c in fact.given if c.names <= self.random)
                fact = replace(fact, value=value, given=given)
                self._add(fact, answer if isinstance(answer, Law) else None)
                if not isinstance(answer, Law) and not self._is_implied(fact):
                    self.found.customary.add(fact)
                if value:
                    self.found.known |= {name, *value.names}
                    self.fixed |= {each for each in value.names - self.random if self._is_primitive(each)}

    def _given(self, error: Term) -> tuple[Term, ...]:
        """The error's law holds given the regressors, unless the passage is about their being endogenous."""
        is_exogenous = "endogenous" not in self.at.passage.cues or self.resolver.ask("exogenous", [False], [True])
        return self.given[bool(error.args)] if is_exogenous or not self.given[bool(error.args)] else ()

    def _is_implied(self, fact: Assumption) -> bool:
        """Whether the document says as much, in words or of the variable in its other form."""
        name = fact.subjects[0].data
        cues = {
            "uncorrelated": ("uncorrelated", "independent"),
            "normal": ("normal",),
        }
        other = whole(name) if "#" in name else member(name)
        said = [(f"once {cue}", each) for cue in cues.get(fact.kind, ()) for each in (bare(name), "errors")]
        is_said = any(map(self.ledger.properties.get, said)) or (
            fact.kind == "variance" and "equal variances" in self.ledger.cues
        )
        return is_said or bool(self._stated(other, "variance" if fact.kind == "uncorrelated" else fact.kind))

    def _is_denied(self, name: str) -> bool:
        return any(self.ledger.said("correlated", each, self.at.position) for each in (bare(name), ""))

    def _of_error(self, model: Model, error: Term) -> list[Assumption]:
        """The classical assumptions, but for what the document says of the errors in their other form."""
        is_new = error.data in self.new_errors
        other = model.error if error.args or (is_new and model.is_matrix) else member(model.error)
        said = next((law.fact.value for law in self._stated(other, "variance")), None)
        is_spherical = said is None or all(
            parts(name).letter in (r"\sigma", "n", "N") and "#" not in name for name in said.names
        )
        spread = sigma**2 if model.scale.op == "num" else ONE
        spreads = [spread]
        unequal = sym(r"\sigma_{#}", i)
        if error.args and unequal.data in self.resolver.names and model.scale.op == "num":
            spreads.insert(sigma.data in self.resolver.names, unequal**2)
        if model.is_matrix and not is_new:
            spreads = [spread * node("identity", self.resolver.size)]
            if said is not None and said.free:
                spreads.insert(0, node("diag", said, next(iter(said.free)), self.resolver.size))
        elif not is_spherical and (error.args or is_new) and not self._stated(error.data, "variance"):
            self.found.opaque.add(error.data)
        facts = [Assumption("mean", (error,), ZERO), *[Assumption("variance", (error,), each) for each in spreads]]
        if self._stated(other, "normal") or self._is_said("normal", error.data):
            facts.append(Assumption("normal", (error,)))
        return facts + [Assumption("uncorrelated", (error,))] * bool(error.args)

    def _of_sample(self, variable: Term) -> list[Assumption]:
        """Where one variable is random, μ is its mean and σ² its variance; a proportion has mean p."""
        names, letter = self.resolver.names, parts(variable.data).letter
        facts = [replace(law.fact, subjects=(variable,)) for law in self._stated(whole(variable.data))] * bool(
            variable.args
        )
        facts = [fact for fact in facts if not self.resolver.has_matrices]
        is_only = len({bare(name) for name in self.random}) == 1 and not self.resolver.has_matrices
        is_only = is_only and not parts(variable.data).accent
        for kind, symbol, power in (("mean", mu, 1), ("variance", sigma, 2)):
            own = [f"{symbol.data}_{{{each}}}" for each in (letter, letter.swapcase())] + [symbol.data] * is_only
            own = [name for name in own if name not in self.resolver.definitions and not self._is_moment(name)]
            found = next((sym(name) for name in own if name in names or self.at.passage.census[name]), None)
            if found and (kind == "variance" or letter not in ERROR_LETTERS or found.data in names):
                facts.append(
                    Assumption("mean" if kind == "mean" else "variance", (variable,), found if power == 1 else found**2)
                )
        share = next((sym(name) for name in ("p", r"\pi") if name in names and name not in self.random), None)
        if share and is_only and "binary" in self.at.passage.cues:
            facts = [
                Assumption("mean", (variable,), share),
                Assumption("variance", (variable,), share * (1 - share)),
                *facts,
            ]
        if self._is_said("normal", variable.data):
            facts.append(Assumption("normal", (variable,)))
        return facts

    def _is_moment(self, name: str) -> bool:
        """Whether it is defined as a moment, which cannot then be defined by it."""
        convention = self.resolver.convention(name)
        bodies = [each.body for each in self.ledger.definitions(name, self.at.position)]
        return any(body and has_moments(body) for body in (*bodies, *(convention.readings if convention else ())))

    def _is_said(self, cue: str, name: str) -> bool:
        """Whether the prose says this of a variable. Of a sample, once is enough."""
        position = self.at.position
        if any(self.ledger.said(cue, each, position) for each in (bare(name), "")):
            return not self._is_denied(name) or cue in self.at.sentence.cues
        lasting = [self.ledger.said(f"once {cue}", bare(name), position)] + [
            self.ledger.said("once identical", "", position)
        ] * (cue != "normal")
        return "#" in name and any(lasting) and not self._is_denied(name)

    def _relate(self) -> None:
        """Independence and the like, where words say so."""
        sequences = [name for name in sorted(self.random) if name.count("#") == 1]
        for name in sequences:
            given = self.given[True] if self.model and whole(name) == self.model.error else ()
            for kind in ("independent", "uncorrelated", "identical"):
                has_varying_law = any(
                    fact.value and fact.value.free and fact.subjects == (sym(name, i),) for fact in self.facts
                )
                if (
                    self._is_said(kind, name)
                    and not (kind == "identical" and has_varying_law)
                    and name not in self.regressors
                ):
                    self._add(Assumption(kind, (sym(name, i),), given=given))
        errors = [name for name in sorted(self.random) if self.model and whole(name) == self.model.error]
        for new, name in product(sorted(self.random.intersection(self.new_errors)), errors):
            self._add(Assumption("unrelated", (sym(new), sym(name, *[i] * name.count("#")))))
        drawn = tuple(sym(name, i) for name in sequences if name in self.regressors)
        if drawn:
            self._add(Assumption("identical", drawn))
        plain = [name for name in sorted(self.random) if "#" not in name and self._is_said("independent", name)]
        plain += [name for name in sequences if self.ledger.said("independent", bare(name), self.at.position)]
        if len(plain) > 1 and not self.model:
            self._add(Assumption("unrelated", tuple(sym(name, *[i] * name.count("#")) for name in plain)))
        plain = [name for name in sorted(self.random) if "#" not in name and self._is_said("uncorrelated", name)]
        for k, a in enumerate(plain):
            for b in plain[:k]:
                self._add(Assumption("constraint", value=node("=", node("Cov", sym(b), sym(a)), 0)))

    def _unify_deviations(self) -> None:
        """σ and σ_ε are one number."""
        names = [sigma.data, *[rf"\sigma_{{{letter}}}" for letter in ERROR_LETTERS[:4]]]
        stated = [name for name in names if any(fact.value and name in fact.value.names for fact in self.facts)]
        if self.model and len(stated) == 1:
            for name in filter(self._is_primitive, names):
                if name != stated[0]:
                    self.resolver.definitions[name] = Definition(sym(name), sym(stated[0]), "convention")
