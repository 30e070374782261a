"""What is random in a step, and what is known of its law: as stated or, failing that, as is customary."""

from collections.abc import Iterator
from dataclasses import replace

from derivations.notes.facts import AssumptionFact, FactSource
from derivations.notes.parsing.term_forms import factors, indexed_by_i, moment_operands, moments_in, outside_moments
from derivations.notes.scope.interpretation import InterpretationBuilder
from derivations.notes.scope.regression_data import RegressionData
from derivations.notes.scope.resolver import SymbolResolver
from derivations.terms.operators import Op
from derivations.terms.printing.names import member_name
from derivations.terms.randomness import guess_random
from derivations.terms.regression import ERROR_LETTERS, i
from derivations.terms.setting import Assumption, Definition, Kind, Setting
from derivations.terms.symbol import Symbol
from derivations.terms.term import ONE, ZERO, Term, mul, node, substitute, sym

_SIGMA, _MU = Symbol(r"\sigma"), Symbol(r"\mu")
# The topics that put each kind of assumption in doubt.
_DOUBTED_BY: dict[Kind, tuple[str, ...]] = {
    "mean": ("exogeneity",),
    "variance": ("variance",),
    "uncorrelated": ("correlation",),
    "independent": ("correlation",),
    "identical": ("variance",),
    "normal": (),
    "unrelated": ("correlation",),
    "constraint": ("correlation", "exogeneity"),
}
_OF_ONE_VARIABLE: tuple[Kind, ...] = ("mean", "variance", "uncorrelated", "independent", "identical", "normal")
_PLAIN_CONSTANTS = frozenset("abcknN")


def choose_random(builder: InterpretationBuilder, claims: list[Term], setting: Setting) -> None:
    """A letter under a moment is random, unless the text or a firm custom fixes it."""
    declared: set[str] = set()
    for name in filter(builder.is_primitive, sorted(builder.seen - builder.fixed - builder.random)):
        said, laws = (
            builder.facts.property_of(name.bare, builder.position, "constant", "random"),
            _stated(builder, name),
        )
        is_random = (
            said.word == "random" if said and not (laws and laws[0].span.start > said.span.start) else bool(laws)
        )
        if is_random:
            builder.random.add(name)
        elif said:
            declared.add(name)
            builder.fixed.add(name)
            if name in builder.reach(*moments_in(*claims)):
                builder.depend_on(f"{member_name(name)} is fixed", said.source_at(builder.position) or "guess", said)
    builder.known_symbols |= declared
    values = [
        law.assumption.value
        for name in sorted(builder.random)
        for law in _stated(builder, name)
        if law.assumption.value
    ]
    builder.fixed |= frozenset().union(*[value.names for value in values]) - builder.random
    setting = replace(setting, random=frozenset(builder.random), fixed=frozenset(builder.fixed))
    wide = guess_random(setting, *claims, widely=True).random
    guessed = {name for name in builder.seen - builder.random if name in wide}
    guessed |= {name for name, call in builder.calls.items() if name in builder.reach(*moments_in(*claims))}
    guessed |= _only_letters(builder, claims, guessed)
    outside = {part.data for claim in claims for part in outside_moments(claim) if part.op == Op.SYM}
    could_be_fixed = [name for name in sorted(guessed) if (name in outside or not name.is_capital) and not name.accents]
    if len(guessed | builder.random) > 1 and could_be_fixed:
        groups = dict.fromkeys(
            [
                (),
                *[(name,) for name in could_be_fixed[:3] if name in outside],
                tuple(n for n in could_be_fixed if n in outside or n.slots),
            ]
        )
        for name in builder.choose("fixed letters", list(groups)):
            guessed.discard(name)
            declared.add(name)
            builder.depend_on(f"{member_name(name)} is fixed", "guess")
    builder.random |= guessed
    constants = builder.reach(*moments_in(*claims)) - builder.random - builder.fixed - declared - builder.size.names
    if names := [member_name(name) for name in sorted(constants) if builder.is_primitive(name)]:
        builder.depend_on(f"{', '.join(names)} {'are' if names[1:] else 'is'} fixed", "convention")


def _only_letters(builder: InterpretationBuilder, claims: list[Term], guessed: set[Symbol]) -> set[Symbol]:
    """Custom never leaves a moment with nothing random in it, unless that is plainly a constant."""
    found: set[Symbol] = set()
    for moment in moments_in(*claims):
        for operand in moment_operands(moment):
            names = builder.reach(operand)
            if names.isdisjoint(builder.random | guessed):
                free = [
                    name
                    for name in names - builder.fixed
                    if builder.is_primitive(name) and name not in _PLAIN_CONSTANTS
                ]
                has_other = bool(builder.random or guessed)
                found.update(
                    name for name in free if not (has_other and (name.is_greek or name.letter in _PLAIN_CONSTANTS))
                )
    return found


def _gist(law: AssumptionFact) -> tuple[Kind, tuple[Term, ...], Term | None]:
    return law.assumption.kind, law.assumption.subjects, law.assumption.value


def _stated(builder: InterpretationBuilder, name: Symbol) -> list[AssumptionFact]:
    """The laws that the text gives a variable or its members, the latest first. They may follow in its sentence."""
    timeline = builder.facts.assumptions.get(name.whole)
    laws = [law for law in timeline.applying(builder.position) if law.link is not builder.link] if timeline else []
    directed = {_gist(law) for law in laws if law.is_from_directive}
    laws = [law for law in laws if law.is_from_directive or _gist(law) not in directed]
    in_force = {_gist(law) for law in laws if law.span.covers(builder.position)}

    def adds_nothing(law: AssumptionFact) -> bool:
        """Whether it only lingers, and cannot contradict one that is in force."""
        return not law.span.covers(builder.position) and (law.assumption.value is None or _gist(law) in in_force)

    return sorted(laws, key=adds_nothing)


def _source(builder: InterpretationBuilder, law: AssumptionFact, is_error: bool) -> FactSource:
    """A law is stated within its span, until a word or an unread sentence puts it in doubt."""
    if law.is_from_directive:
        return "stated"
    if not law.span.covers(builder.position):
        return "guess"
    start, value = law.span.start, law.assumption.value
    is_general = law.assumption.kind == "variance" and value is not None and not _is_spherical(value)
    topics = () if is_general else _DOUBTED_BY[law.assumption.kind]
    if is_error and law.assumption.kind == "variance" and value is not None and Op.IDENTITY in value.ops:
        topics = (*topics, "correlation")
    is_doubted = builder.has_topic(*topics, since=start) or builder.has_topic(
        "change", "unread", *["errors"] * is_error, since=start + 1
    )
    return "guess" if is_doubted else "stated"


def _is_spherical(variance: Term) -> bool:
    return not variance.free and all(name.letter in (_SIGMA, "n", "N", "T") for name in variance.names)


def assume_laws(resolver: SymbolResolver, data: RegressionData | None) -> None:
    builder = resolver.builder
    for name in sorted(builder.random):
        if name.slots > 1:
            continue
        is_error = data is not None and (name.whole == data.regression.error or name in data.new_errors)
        found = _of_error(resolver, data, name) if data and is_error else _of_variable(resolver, name)
        for assumption, source, law in found:
            value = assumption.value and resolver.read(assumption.value)
            if value and builder.reach(value) & builder.random - builder.reach(*assumption.given):
                continue
            builder.assume(replace(assumption, value=value), source, law)
            builder.known_symbols |= {name, *(value.names if value else ())}
    _relate(builder, data)
    _unify_deviations(builder, data)


_Found = tuple[Assumption, FactSource, AssumptionFact | None]


def _latest(laws: list[AssumptionFact], kind: Kind) -> AssumptionFact | None:
    return next((law for law in laws if law.assumption.kind == kind), None)


def _of_variable(resolver: SymbolResolver, name: Symbol) -> Iterator[_Found]:
    """The laws of a variable that is no error. That of X is a guess for the X_i, as are μ and σ² for its moments."""
    builder, subject = resolver.builder, indexed_by_i(name)
    laws = _stated(builder, name)
    for kind in _OF_ONE_VARIABLE:
        own = _latest([law for law in laws if law.assumption.subjects[0].data == name], kind)
        if own:
            given = tuple(each for each in own.assumption.given if each.names <= builder.random)
            if given == own.assumption.given or kind == "mean":
                yield replace(own.assumption, given=given), _source(builder, own, is_error=False), own
        elif resolver.has_matrices:
            continue
        elif (other := _latest(laws, kind)) and not (other.assumption.value and other.assumption.value.free):
            if other.assumption.value or subject.args or kind == "normal":
                yield Assumption(kind, (subject,), other.assumption.value), "guess", other
        elif kind in ("mean", "variance") and (parameter := _parameter(resolver, name, kind)):
            yield Assumption(kind, (subject,), parameter), "guess", None


def _parameter(resolver: SymbolResolver, name: Symbol, kind: Kind) -> Term | None:
    """μ_X or σ_X² beside X; or μ or σ², where X is the only variable."""
    builder, letter = resolver.builder, _MU if kind == "mean" else _SIGMA
    is_only = len({each.bare for each in builder.random}) == 1 and not name.accents
    spellings = [letter.with_below(name.letter), letter.with_below(name.letter.swapcase()), *[letter] * is_only]
    found = next((sym(each) for each in spellings if each in resolver.names and each not in builder.definitions), None)
    return found and (found if kind == "mean" else found**2)


def _of_error(resolver: SymbolResolver, data: RegressionData, name: Symbol) -> Iterator[_Found]:
    """What the text says of the errors, in whatever form; and for the rest, the classical assumptions."""
    builder, subject = resolver.builder, indexed_by_i(name)
    laws = _stated(builder, data.regression.error)
    is_vector = data.regression.is_matrix and name not in data.new_errors
    given = data.given[bool(subject.args)]

    def source(*needed: AssumptionFact | None) -> FactSource:
        is_as_conditioned = all(law and (not given or law.assumption.given) for law in needed)
        return (
            "stated"
            if is_as_conditioned and all(law and _source(builder, law, True) == "stated" for law in needed)
            else "guess"
        )

    mean, variance = _latest(laws, "mean"), _latest(laws, "variance")
    apart = next((law for law in laws if law.assumption.kind in ("uncorrelated", "independent")), None)
    value = _at(mean, subject) if mean else None
    yield Assumption("mean", (subject,), value or ZERO, given), source(mean) if value else "guess", mean
    spread = _error_variance(resolver, data, variance, subject, is_vector)
    is_of_vector = variance is not None and _is_of_vector(variance)
    needed = [variance, apart] if is_vector and not is_of_vector else [variance]
    options: list[_Found] = (
        [(Assumption("variance", (subject,), spread, given), source(*needed), variance)] if spread else []
    )
    if not options or options[0][1] == "guess":
        options += [
            (Assumption("variance", (subject,), each, given), "guess", None)
            for each in _usual_variances(resolver, data, subject, is_vector)
            if each is not spread
        ]
    yield builder.choose("variance of the errors", options)
    if subject.args:
        is_diagonal = variance is not None and is_of_vector and Op.IDENTITY in (variance.assumption.value or ONE).ops
        stating = variance if is_diagonal and not apart else apart
        yield Assumption("uncorrelated", (subject,), None, given), source(stating), stating
    for kind in ("independent", "identical", "normal") if subject.args else ("normal",):
        law = _latest(laws, kind)
        if law and not (kind == "identical" and spread and spread.free):
            yield Assumption(law.assumption.kind, (subject,), None, given), source(law), law


def _at(law: AssumptionFact, subject: Term) -> Term | None:
    """The value that a law gives, for this subject's index. None if it is stated for another form of the variable."""
    value, old = law.assumption.value or ZERO, law.assumption.subjects[0]
    if value.free and len(old.args) != len(subject.args):
        return None
    return substitute(value, dict(zip(old.args, subject.args, strict=False))) if value.free else value


def _is_of_vector(law: AssumptionFact) -> bool:
    value = law.assumption.value or ZERO
    has_matrix = (
        Op.IDENTITY in value.ops
        or Op.DIAG in value.ops
        or any(name.is_capital and not name.slots for name in value.names)
    )
    return not law.assumption.subjects[0].args and has_matrix


def _error_variance(
    resolver: SymbolResolver, data: RegressionData, law: AssumptionFact | None, subject: Term, is_vector: bool
) -> Term | None:
    """The stated variance, in the form that the subject needs: σ² for σ²I, and the other way."""
    if law is None or (value := law.assumption.value) is None:
        return None
    size = resolver.builder.size
    if _is_of_vector(law):
        scalars = [each for each in factors(value) if each.op != Op.IDENTITY and each.data != "I"]
        is_spherical = len(scalars) < len(factors(value))
        if is_vector:
            return mul(*scalars, node(Op.IDENTITY, size)) if is_spherical else value
        return mul(*scalars) if is_spherical else None
    if not is_vector:
        return _at(law, subject)
    return node(Op.DIAG, value, next(iter(value.free)), size) if value.free else value * node(Op.IDENTITY, size)


def _usual_variances(resolver: SymbolResolver, data: RegressionData, subject: Term, is_vector: bool) -> list[Term]:
    if data.regression.scale is not ONE:
        return [node(Op.IDENTITY, resolver.builder.size) if is_vector else ONE]
    common, unequal = sym(_SIGMA) ** 2, sym(_SIGMA.member, i) ** 2
    if is_vector:
        matrices = [sym(name) for name in (r"\Omega", r"\Sigma", "V") if name in resolver.names]
        return [common * node(Op.IDENTITY, resolver.builder.size), *matrices, *[common * each for each in matrices]]
    return [unequal, common] if subject.args and _SIGMA.member in resolver.names else [common]


def _relate(builder: InterpretationBuilder, data: RegressionData | None) -> None:
    """What is said of several variables together."""
    for name in sorted(builder.random):
        for law in _stated(builder, name):
            present = tuple(each for each in law.assumption.subjects if each.data in builder.random)
            if law.assumption.kind == "unrelated" and len(present) > 1:
                builder.assume(Assumption("unrelated", present), _source(builder, law, False), law)
            elif law.assumption.kind == "constraint" and len(present) == len(law.assumption.subjects):
                builder.assume(replace(law.assumption, subjects=()), _source(builder, law, False), law)
    if data is None:
        return
    errors = [indexed_by_i(name) for name in sorted(builder.random) if name.whole == data.regression.error]
    for new in sorted(builder.random.intersection(data.new_errors)):
        for error in errors:
            builder.assume(Assumption("unrelated", (sym(new), error)), "guess")
    if drawn := tuple(sym(name, i) for name in sorted(builder.random) if name in data.regressors and name.slots == 1):
        builder.assume(Assumption("identical", drawn), "guess")


def _unify_deviations(builder: InterpretationBuilder, data: RegressionData | None) -> None:
    """σ and σ_ε are one number."""
    names = [_SIGMA, *[_SIGMA.with_below(letter) for letter in ERROR_LETTERS[:3]]]
    stated = [name for name in names if any(each.value and name in each.value.names for each in builder.assumptions)]
    for name in filter(builder.is_primitive, names) if data and len(stated) == 1 else ():
        if name != stated[0]:
            builder.define(Definition(sym(name), sym(stated[0])), "guess")


def as_one_of_the_sample(builder: InterpretationBuilder, has_matrices: bool) -> None:
    """Beside the X_i, a bare X under a moment is any one of them."""
    for name in sorted(builder.seen) if not has_matrices else ():
        if not name.below and name.is_capital and builder.is_primitive(name) and builder.is_primitive(name.member):
            builder.define(Definition(sym(name), sym(name.member, ONE)), "guess")
