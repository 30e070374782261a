"""Following the symbols of a statement to their meanings: the document's own first, and then convention."""

from __future__ import annotations

import re
from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import TypeVar

from derivations.notes.reading import conventions, samples
from derivations.notes.reading.conventions import Convention
from derivations.notes.reading.interpretation import Choices, Interpretation
from derivations.notes.reading.ledger import Entry, Ledger, before
from derivations.notes.reading.models import convention_in, fit_of, is_remote, models_for, own_names
from derivations.notes.reading.regressions import Model
from derivations.notes.reading.statements import Statement
from derivations.notes.reading.symbols import (
    bare,
    has_matrices,
    has_moments,
    has_value,
    hatted,
    key_of,
    member,
    moments_in,
    operands,
    other_case,
    parts,
    unhatted,
    whole,
)
from derivations.terms.models import i, j
from derivations.terms.printing import to_latex
from derivations.terms.setting import Definition, Setting
from derivations.terms.term import ONE, Term, add, index, node, rewrite, substitute, sym

_Answer = TypeVar("_Answer", bound=Hashable)
_MAX_NAMES = 200
_COLUMNS = ("p", "k", "K", "d")


class Resolver:
    """Follows symbols to their meanings, as they stand at one statement."""

    def __init__(
        self, ledger: Ledger, at: Statement, choices: Choices, terms: Sequence[Term], found: Interpretation
    ) -> None:
        self.ledger, self.at, self.choices, self.found = ledger, at, choices, found
        self.definitions: dict[str, Definition] = {}
        self.seen: set[str] = set()
        self.size = (at.sides[0].vocabulary.size if at.sides and at.sides[0].vocabulary else None) or ledger.size
        self.imposed = next(iter(before(ledger.imposed, at.position)), None)
        written = self._written([*terms, *at.terms[:40]])
        self.names = frozenset().union(*[term.names for term in written])
        self.has_matrices = any(map(has_matrices, written)) or (at.section.has_matrices and at.has_bold_capitals)
        # X'X written out by its sums shows that X is the design of a line.
        is_written_out = any(
            "matrix" in term.ops and not term.ops.isdisjoint(("sum", "mean")) for term in at.terms[:40]
        )
        self.shows_design = is_written_out and "X" in self.names and not ledger.entries.get("X")
        self.model = self.found.model = self._model(any(map(has_moments, written)))
        self.has_matrices |= self.model is not None and self.model.is_matrix
        self.columns = self._columns() if self.model and self.model.is_matrix else None

    def ask(self, key: str, answers: Sequence[_Answer], excuses: Sequence[_Answer] = ()) -> _Answer:
        return self.found.ask(self.choices, key, answers, excuses)

    def _written(self, terms: list[Term]) -> list[Term]:
        """The terms, and the bodies of the document's definitions behind them."""
        seen: set[str] = set()
        for term in terms:
            for name in sorted(term.names | _functions(term)):
                if name not in seen and len(seen) < _MAX_NAMES:
                    seen.add(name)
                    entries = self.ledger.definitions(name, self.at.position)
                    entry = next((each for each in entries if each.standing != "doubted"), None)
                    # A definition in a later section says nothing of which model is meant here.
                    entry = entry if entry and entry.start < self.at.section.end else None
                    terms += [entry.body] if entry and entry.body else []
        return terms

    def _model(self, has_moments: bool) -> Model | None:
        if self.imposed and self.imposed.has_model:
            return None
        models = models_for(self.ledger, self.at, self.names, self.has_matrices)
        if self.shows_design and (line := next((each for each in models if each and each.regressor), None)):
            models = [line, *[each for each in models if each is not line]]
        if models[0] is None and any(self._group(name, models[-1]) for name in self.names):
            models.reverse()
        first = models[0]
        if first and self._is_of_one_sample(first, has_moments):
            return self.ask("model", [None], models[:-1])
        is_fitted = first is not None and not self.names.isdisjoint([*first.estimates, member(hatted(first.response))])
        # With no model, a step about a regression would only lose its meaning.
        models = (
            models if not first or ((has_moments or self.has_matrices) and not is_fitted) else models[:-1] or models
        )
        remote = [
            each for each in models[1:] if first and each and is_remote(self.ledger, self.at, self.names, first, each)
        ]
        return self.ask("model", [each for each in models if each not in remote], remote)

    def _is_of_one_sample(self, model: Model, has_moments: bool) -> bool:
        """Whether the text has turned from its regression to a sample with a law of its own."""
        telling = {parts(each).letter for each in (*model.parameters, *model.estimates, model.error)}
        if any(parts(name).letter in telling or name == member(hatted(model.response)) for name in self.names):
            return False
        position = self.at.position
        since = max([each.start for each in before(self.ledger.stated, position)[:1]], default=-1)
        variables = [member(model.response), *sorted(model.regressor_names)]
        laws = [law for name in variables for law in before(self.ledger.laws.get(name, ()), position)[:1]]
        has_law = any(law.start > since and law.fact.subjects[0].data in self.names for law in laws)
        is_alone = sum(name in self.names for name in variables) < 2
        is_early = since < 0 and bool(self.ledger.stated) and self.ledger.stated[0].section is not self.at.section
        is_early = is_early and has_moments and "regression" not in self.at.passage.cues
        return is_early or (is_alone and (has_law or (has_moments and r"\mu" in self.names)))

    def _columns(self) -> Term:
        if stated := before(self.ledger.columns, self.at.position) or self.ledger.columns[:1]:
            size = stated[0].size
            if not self.names.isdisjoint(size.names) or self.names.isdisjoint(set(_COLUMNS) - self.ledger.bold):
                return size
        counts = [name for name in _COLUMNS if name not in self.ledger.bold]
        letters = [sym(name) for name in counts if self.at.section.census[name] or name in self.names]
        letters = letters or [sym(name) for name in counts if self.ledger.census[name]] or [sym("p")]
        letters.sort(key=lambda letter: letter.data not in self.names)
        return self.ask("columns", [letters[0], add(letters[0], ONE)])

    def read(self, term: Term) -> Term:
        """The term with its functions written out. Its symbols are given their meanings on the way."""
        if not term.ops.isdisjoint(("call", "diff")) or not term.names.isdisjoint(("n", "N")) or self.has_matrices:
            term = rewrite(term, self._part)
        if has_moments(term) and (lost := self._sample_divisor(term)) is not None:
            term = samples.sampled(term, self.ledger.census, self.size, lost)
        for name in sorted(term.names):
            self._define(name)
        return term

    def _sample_divisor(self, term: Term) -> int | None:
        """How far short of n the divisor is, if its moments are those of the sample."""
        if self.has_matrices or not samples.could_be_sampled(term, self.ledger.census):
            return None
        variables = [each for moment in moments_in(term) for each in operands(moment)]
        is_descriptive = all(not each.free and not any(map(str.isupper, each.names)) for each in variables)
        if is_descriptive and "sample moments" in self.ledger.named:
            return self.ask("sample moments", [self.ledger.named["sample moments"]], [None])
        has_statistic = any(map(samples.has_statistic, self.at.terms))
        of_regressor = any(parts(each.data).letter in "xX" for each in variables if each.op == "sym")
        answers = [1, 0, None] if has_statistic and of_regressor and self.model else [None, 1, 0]
        return self.ask("sample moments", answers) if self.model or has_statistic else None

    def _part(self, term: Term) -> Term:
        if term.op == "call":
            return self._applied(term)
        if term.op == "add" and self.has_matrices:
            return self._broadcast(term)
        if term.op == "diff":
            return self._derivative(term)
        if term.op == "sym" and term.data in ("n", "N") and term is not self.size and self.size.data in ("n", "N", "T"):
            is_other = "correlated" in self.at.passage.cues or any(map(_compares_sizes, self.at.terms))
            is_other = is_other or self.size.data == "T"
            same = (term, self.size) if is_other else (self.size, term)
            return self.ask("size", same)
        return term

    def _broadcast(self, term: Term) -> Term:
        """In y - ȳ the mean is taken from every entry."""
        plain = [arg.args[0] if arg.op == "neg" else arg for arg in term.args]
        if not any(each.op == "sym" and not each.args and parts(each.data).letter in "xyY" for each in plain):
            return term
        ones = node("ones", self.size)
        return term.with_args(
            [arg * ones if each.op == "mean" else arg for arg, each in zip(term.args, plain, strict=True)]
        )

    def _derivative(self, term: Term) -> Term:
        """In ∂Q(b̂)/∂b the hat only says where the derivative is taken."""
        body, variable = term.args
        body = self.read(body)
        symbol = variable.args[0] if variable.op == "pow" else variable
        reach = Setting(self.definitions).reach(body)
        if not reach.isdisjoint(self.found.functions):
            return self._unknown(Term("call", term.args, r"\partial"))
        if symbol.data in reach or (self.model and whole(self.model.error) in map(whole, reach)):
            return term
        for twin in (hatted(symbol.data), unhatted(symbol.data)):
            if twin in reach:
                return term.with_args([body, substitute(variable, {symbol: Term("sym", symbol.args, twin)})])
        # A bare Q that is not known to depend on the variable is a function, and its derivative is not simply 0.
        return (
            self._unknown(Term("call", term.args, r"\partial")) if body.op in ("sym", "log") and not body.free else term
        )

    def _applied(self, call: Term) -> Term:
        name = key_of(call)
        defined = self.ledger.definitions(name, self.at.position)
        defined = [each for each in defined if each.head.op == "call" and len(each.head.args) == len(call.args)]
        entries = [each for each in defined if each.standing != "doubted"]
        entries = [each for each in entries if each.start <= self.at.position] or entries
        if entries and name not in self.seen - self.definitions.keys():
            entry = self.found.entries[name] = self.ask(
                name, entries, [each for each in defined if each not in entries]
            )
            if entry.body is not None and name not in _functions(entry.body):
                self.seen.add(name)
                body = self._opened(entry.body, entry.head.args, call.args)
                self.seen.discard(name)
                return body
        elif call.args and (convention := conventions.of_function(call.data, call.args, self._fit())):
            self.found.conventional[name] = convention
            return convention.readings[self.ask(f"{name}()", range(len(convention.readings)))] or self._unknown(call)
        return self._unknown(call)

    def _unknown(self, call: Term) -> Term:
        """The value of a function of which nothing is known is a quantity like any other."""
        name = call.data
        slots = sorted(call.free, key=lambda each: each.data)
        blank = dict.fromkeys(slots, index("·")) if len(slots) == 1 else {}
        arguments = [to_latex(substitute(arg, blank)) if has_value(arg) else "" for arg in call.args]
        label = f"{name}({', '.join(arguments)})".replace("#", "")
        unknown = sym(label + "_{" + "#" * len(slots) + "}" if slots else label, *slots)
        self.found.opaque.add(unknown.data)
        self.found.functions[unknown.data] = call
        return unknown

    def _opened(self, body: Term, parameters: tuple[Term, ...], arguments: tuple[Term, ...]) -> Term:
        """A function's body at these arguments. They reach into the definitions that it uses."""
        body = self.read(body)
        changed = {old: new for old, new in zip(parameters, arguments, strict=True) if old is not new}
        moved = frozenset().union(*[old.names for old in changed])

        def unfolded(part: Term) -> Term:
            definition = self.definitions.get(part.data) if part.op == "sym" and part.data not in moved else None
            if definition and Setting(self.definitions).reach(part) & moved:
                return rewrite(definition.at(part.args), unfolded)
            return part

        return rewrite(substitute(rewrite(body, unfolded), changed), _at_itself) if changed else body

    def _fit(self) -> conventions.Fit | None:
        return fit_of(self.model, self.size, self.columns) if self.model else None

    def _define(self, name: str) -> None:
        if name in self.seen:
            return
        self.seen.add(name)
        if len(self.seen) > _MAX_NAMES:
            self.found.opaque.add(name)
        elif definition := self._meaning(name):
            body = self.read(definition.body)
            if name in Setting(self.definitions).reach(body):
                self.found.opaque.add(name)
            else:
                self.definitions[name] = replace(definition, body=body)

    def _known(self, name: str) -> Term | None:
        """A passage that solves for the slope in terms of β0, and never estimates that, takes β0 as known."""
        model, passage = self.model, self.at.passage
        if model is None or model.is_matrix or name not in model.estimates or passage.census[name]:
            return None
        parameter = model.parameters[model.estimates.index(name)]
        latest = [
            each
            for other in model.estimates
            for each in before(self.ledger.entries.get(other, ()), self.at.position)[:1]
        ]
        solved = [each.body for each in latest if each.body and each.start in passage and each.standing != "doubted"]
        return sym(parameter) if any(parameter in body.names for body in solved) else None

    def _meaning(self, name: str) -> Definition | None:
        if known := self._known(name):
            return Definition(sym(name), known, "convention")
        convention = self.convention(name)
        entries = self.ledger.definitions(name, self.at.position)
        if (convention and convention.readings[0] is not None) or (self.model and name in own_names(self.model)):
            # What has a meaning is not changed in arrears, unless by the same paragraph.
            entries = [each for each in entries if each.start < self.at.paragraph.end]
            entries = [each for each in entries if each.start <= self.at.position or each.standing == "stated"]
        is_other_fit = (
            self.model and name in self.model.estimates and self.ledger.departure("least squares", self.at.position)
        )
        if convention and convention.firm and not is_other_fit:
            self.found.firm.add(name)
        if not entries and convention is None:
            return None
        readings: list[int | None] = list(range(len(convention.readings))) if convention else []
        if is_other_fit:
            readings.insert(0, None)
        if convention and convention.key in self.ledger.named:
            readings = [self.ledger.named[convention.key], *readings[2:]]
        if convention and (self._has_deviations() if convention.key == "case" else self._is_constrained(name)):
            readings.reverse()
        key = name if entries or convention is None else convention.key
        answer = self.ask(key, *self._answers(entries, readings, convention))
        if isinstance(answer, Entry):
            self.found.entries[name] = answer
            if answer.body is None:
                self.found.opaque.add(name)
            head = answer.head if answer.head.op == "sym" else sym(name)
            return Definition(head, answer.body) if answer.body else None
        body = convention.readings[answer] if convention and answer is not None else None
        if convention is None or body is None:
            return None
        self.found.conventional[name] = convention
        return Definition(sym(name, *(i, j)[: name.count("#")]), body, "convention")

    def _is_constrained(self, name: str) -> bool:
        """In "take P such that P'P = V", P is no projection."""
        near = self.ledger.hypotheses_near(self.at) if name in ("H", "M", "P") else ()
        return any(each.link and each.link.role == "hypothesis" and name in each.relation.names for each in near)

    def _has_deviations(self) -> bool:
        """Beside a line in capitals, small letters whose mean is never taken are deviations from it."""
        model, averaged = self.model, self.ledger.averaged
        is_capital = (
            model is not None
            and model.has_intercept
            and all(name.isupper() for name in (model.response, *model.regressor_names))
        )
        return is_capital and not averaged[member("x")] and not averaged[member("y")]

    def _answers(
        self, entries: list[Entry], readings: list[int | None], convention: Convention | None
    ) -> tuple[list[Entry | int | None], list[Entry | int | None]]:
        """A definition in this passage settles a name. One from elsewhere may have lapsed."""
        sound: list[Entry | int | None] = [each for each in entries if each.standing != "doubted"]
        doubted: list[Entry | int | None] = [
            each for each in entries if each.standing == "doubted" and each.start in self.at.section
        ]
        first = sound[0] if sound else None
        if isinstance(first, Entry) and self._is_later_case(first):
            return [*readings, first] if readings else [None, first], doubted
        if isinstance(first, Entry) and first.standing == "stated":
            if first.link is None:
                return [first], doubted
            if first.start in self.at.passage:
                return [each for each in sound if isinstance(each, Entry) and each.start in self.at.passage], doubted
        if isinstance(first, Entry) and first.standing == "tentative" and self._has_lapsed(first):
            lasting = [each for each in sound if isinstance(each, Entry) and each.standing == "stated"]
            lasting = [each for each in lasting if each.start <= self.at.position]
            usual: list[Entry | int | None] = [*lasting, *readings] or [None]
            return list(dict.fromkeys([*usual, *sound])), doubted
        return [*sound, *readings] or [None], doubted

    def _is_later_case(self, entry: Entry) -> bool:
        """Weights that have been used, and only later and in passing get a formula, were arbitrary until then."""
        at = entry.link.statement if entry.link and entry.start >= self.at.paragraph.end else None
        return at is not None and bool(entry.head.args) and entry.head.op == "sym" and "defining" not in at.cues

    def _has_lapsed(self, entry: Entry) -> bool:
        """A change of meaning lasts through its section if it opens it, and otherwise through its passage.

        It also holds wherever another definition of that passage is used.
        """
        home = entry.link.statement.passage if entry.link else self.at.passage
        opens = home.start == self.at.section.start and not home.is_part
        if entry.start in (self.at.section if opens else self.at.passage):
            return False
        others = (before(self.ledger.entries.get(name, ()), self.at.position)[:1] for name in self.names)
        used = [*self.found.entries.values(), *[each for near in others for each in near if each.standing == "stated"]]
        return not any(each.start in home and each.name != entry.name for each in used)

    def convention(self, name: str) -> Convention | None:
        if self.imposed and (definition := self.imposed.setting.definitions.get(name)):
            return Convention(name, (definition.at((i, j)[: len(definition.head.args)]),), firm=True)
        if self.model and name in own_names(self.model) and (self.model.is_matrix or not self.has_matrices):
            return convention_in(self.model, name, self.size, self.columns) if "#" in name else None
        found = convention_in(self.model, name, self.size, self.columns) if self.model else None
        return found or self._vector(name) or self._statistic(name) or self._group(name, self.model)

    def _group(self, name: str, model: Model | None) -> Convention | None:
        x = model.regressor if model and "binary" in self.ledger.cues else None
        if model is None or x is None or x.op != "sym":
            return None
        position = self.at.position
        is_dummy = any(
            self.ledger.said(cue, each, position) for cue, each in (("binary", ""), ("once binary", bare(x.data)))
        )
        is_dummy = (
            is_dummy or "binary" in self.at.paragraph.cues or (bare(x.data) == "D" and "binary" in self.at.passage.cues)
        )
        return conventions.of_groups(name, fit_of(model, self.size), x) if is_dummy else None

    @property
    def has_groups(self) -> bool:
        """Whether its passage speaks of the two groups of a regressor that is 0 or 1."""
        return "binary" in self.ledger.cues and any(self._group(name, self.model) for name in self.at.passage.census)

    def _vector(self, name: str) -> Convention | None:
        """Among matrices, x is the column of the x_i; with an intercept, ȳ may be the column of that mean."""
        if (
            name == "X"
            and self.shows_design
            and self.model
            and (x := self.model.regressor)
            and self.model.has_intercept
        ):
            return Convention(name, (node("matrix", node("ones", self.size), node("column", x, i, self.size), data=2),))
        if not self.has_matrices or "#" in name or parts(name).letter.isupper() != (name.lower() == "y" != name):
            return None
        sequence = member(name)
        is_known = self.at.section.census[sequence] and parts(name).letter not in (r"\beta", "b")
        if self.model and not self.model.is_matrix:
            is_known = is_known or sequence in own_names(self.model) or sequence == member(hatted(self.model.response))
        if not is_known or parts(name).below:
            return None
        column = node("column", sym(sequence, i), i, self.size)
        return Convention(name, (column,) if sequence in self.names or self.model else (None, column))

    def _statistic(self, name: str) -> Convention | None:
        if self.at.section.census[member("w")] and (weighted := conventions.of_weights(name, self.size)):
            return weighted
        if not re.match(r"[SsLlrT]|\\(hat|mu|sigma|rho)", name):
            return None
        sequences, vocabulary = self._sequences(), self.at.sides[0].vocabulary if self.at.sides else None
        own = vocabulary.sizes.get(sequences.get(parts(name).below[:1], "")) if vocabulary else None
        found = conventions.of_sequences(name, sequences, own or self.size)
        samples = sorted(each for each in self.names if each.endswith("_{#}") and self.ledger.averaged[each])
        samples = samples or [each for each, _ in self.ledger.averaged.most_common(1)]
        if not found and not self.model and len(samples) == 1:
            found = conventions.of_sample(name, samples[0], self.size)
        letters = {each: sym(each) for each in self.names if len(each) == 1 and each != name}
        if found or name in self.ledger.in_laws:
            return found
        if name == r"\rho" and "correlation" in self.ledger.cues:
            capitals = sorted({parts(each).below or each for each in self.names} & set("UVWXYZ"))
            pair = conventions.of_variables(rf"\rho_{{{''.join(capitals)}}}", {each: sym(each) for each in capitals})
            return pair and Convention(name, (*pair.readings, None))
        return conventions.of_variables(name, {**{k.lower(): v for k, v in letters.items()}, **letters})

    def _sequences(self) -> dict[str, str]:
        """The sequence that each letter of a name like S_xy stands for."""
        census = self.ledger.census
        fallback = [model for model in (self.model, *self.ledger.assumed) if model and not model.is_matrix]
        own = [member(fallback[0].response), *sorted(fallback[0].regressor_names)] if fallback else []
        names = [member("x"), member("y")] * (not fallback)
        names += [name for name in map(member, "xyzwuveXYZWUV") if census[name]] + own
        names.sort(key=lambda name: (name in own, self.ledger.averaged[name]))
        return {whole(each): name for name in names for each in (other_case(name), name)}


def resolver_at(ledger: Ledger, at: Statement) -> Resolver:
    """One that takes the first answer to every question."""
    return Resolver(ledger, at, {}, at.terms[:2], Interpretation())


def _functions(term: Term) -> frozenset[str]:
    return frozenset(key_of(part) for part in term.walk() if part.op == "call") if "call" in term.ops else frozenset()


def _at_itself(term: Term) -> Term:
    """E[Y | X = x], at x = X, is E[Y | X]."""
    return term.args[0] if term.op == "=" and term.args[0] is term.args[1] else term


def _compares_sizes(term: Term) -> bool:
    """N - n and n/N are about a population and its sample."""
    pairs = [part for part in term.walk() if part.op in ("add", "div") and part.names == {"n", "N"}]
    return any("sum" not in pair.ops for pair in pairs)
