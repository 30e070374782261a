"""Decide which letters of a step are random and which are fixed."""

from dataclasses import replace

from derivations.notes.parsing.term_forms import moment_operands, moments_in, outside_moments
from derivations.notes.scope.interpretation import InterpretationBuilder
from derivations.notes.scope.stated_assumptions import stated_assumptions
from derivations.notes.scope.stated_definitions import stated_definitions
from derivations.terms.events import event_subjects
from derivations.terms.operators import Op
from derivations.terms.printing.names import member_name
from derivations.terms.randomness import guess_random, is_customary_constant
from derivations.terms.setting import Definition, Setting
from derivations.terms.symbol import HAT, Symbol
from derivations.terms.term import ONE, Term, sym

_USUAL_CONSTANTS = frozenset("abcknN")


def choose_random(builder: InterpretationBuilder, claims: list[Term], setting: Setting) -> None:
    """Decide which letters of the claims are random and which are constants; fill in `builder.random` and `.fixed`.

    A letter inside an E, Var or Cov is random, unless the text or a firm convention makes it a constant. That a letter
    is constant is recorded as something that the verdict relies on.
    """
    moments = moments_in(*claims)
    _apply_stated_properties(builder, moments)
    guessed = _guess_random_letters(builder, claims, moments, setting)
    chosen_fixed = _choose_fixed_letters(builder, claims, guessed)
    builder.random |= guessed.difference(chosen_fixed)
    constants = (
        builder.names_used_by(*moments) - builder.random - builder.fixed - set(chosen_fixed) - builder.size.names
    )
    if arbitrary := sorted(filter(builder.is_primitive, constants)):
        names = ", ".join(map(member_name, arbitrary))
        is_in_doubt = any(_is_defined_by_an_estimate(builder, name) or _may_vary(builder, name) for name in arbitrary)
        builder.depend_on(
            f"{names} {'are' if len(arbitrary) > 1 else 'is'} fixed", "guess" if is_in_doubt else "convention"
        )


def _is_defined_by_an_estimate(builder: InterpretationBuilder, name: Symbol) -> bool:
    """True if a definition in force makes the letter a function of an estimate such as β̂, and so not a constant."""
    bodies = [each.body for each in stated_definitions(builder, name)[:1] if each.span.covers(builder.position)]
    return any(other.accent == HAT for body in bodies if body for other in body.names)


def _may_vary(builder: InterpretationBuilder, name: Symbol) -> bool:
    """True if words explain the letter without showing it to be a constant, or speak of random effects such as it."""
    if name.is_greek:
        return bool(name.slots) and builder.has_topic("random_effects")
    return builder.facts.property_of(name.bare, builder.position, "maybe_random") is not None


def _apply_stated_properties(builder: InterpretationBuilder, moments: list[Term]) -> None:
    """Mark what the text calls random or constant, or gives a distribution. The later statement wins."""
    for name in filter(builder.is_primitive, sorted(builder.seen - builder.fixed - builder.random)):
        said = builder.facts.property_of(name.bare, builder.position, "constant", "random")
        assumed = stated_assumptions(builder, name)
        is_assumed_last = bool(assumed) and (said is None or assumed[0].span.start > said.span.start)
        if is_assumed_last or (said and said.word == "random"):
            builder.random.add(name)
        elif said:
            builder.fixed.add(name)
            builder.known_symbols.add(name)
            if name in builder.names_used_by(*moments):
                builder.depend_on(f"{member_name(name)} is fixed", said.source_at(builder.position) or "guess", said)
    # The letters of a stated mean or variance are parameters.
    values = [fact.assumption.value for name in builder.random for fact in stated_assumptions(builder, name)]
    builder.fixed |= frozenset().union(*[value.names for value in values if value]) - builder.random


def _guess_random_letters(
    builder: InterpretationBuilder, claims: list[Term], moments: list[Term], setting: Setting
) -> set[Symbol]:
    """Return the further letters, and values of unknown functions, that convention takes to be random."""
    setting = replace(setting, random=frozenset(builder.random), fixed=frozenset(builder.fixed))
    by_convention = guess_random(setting, *claims, widely=True).random
    guessed = {name for name in builder.seen - builder.random if name in by_convention}
    guessed |= {name for name in builder.calls if name in builder.names_used_by(*moments)}
    return guessed | _letters_of_constant_operands(builder, moments, builder.random | guessed)


def _letters_of_constant_operands(
    builder: InterpretationBuilder, moments: list[Term], random: set[Symbol]
) -> set[Symbol]:
    """Return the letters to make random so that no moment is taken of a constant, unless it is plainly meant to be."""

    def could_be_random(name: Symbol) -> bool:
        if not builder.is_primitive(name) or name in _USUAL_CONSTANTS:
            return False
        return not (random and (name.is_greek or name.letter in _USUAL_CONSTANTS))

    found: set[Symbol] = set()
    for moment in moments:
        for operand in moment_operands(moment):
            names = builder.names_used_by(operand)
            if names.isdisjoint(random):
                found.update(filter(could_be_random, names - builder.fixed))
    return found


def _choose_fixed_letters(
    builder: InterpretationBuilder, claims: list[Term], guessed: set[Symbol]
) -> tuple[Symbol, ...]:
    """Return those of the guessed random letters that this reading takes as fixed. The first reading takes none."""
    outside = {part.data for claim in claims for part in outside_moments(claim) if part.op == Op.SYM}
    doubtful = [name for name in sorted(guessed) if (name in outside or not name.is_capital) and not name.accents]
    doubtful = [name for name in doubtful if name not in event_subjects(claims, is_customary_constant)]
    if not doubtful or len(guessed | builder.random) < 2:
        return ()
    one_at_a_time = [(name,) for name in doubtful[:3] if name in outside]
    together = tuple(name for name in doubtful if name in outside or name.slots)
    chosen = builder.choose("fixed letters", list(dict.fromkeys([(), *one_at_a_time, together])))
    for name in chosen:
        builder.depend_on(f"{member_name(name)} is fixed", "guess")
    return chosen


def define_as_sample_members(builder: InterpretationBuilder) -> None:
    """In the builder, guess that each undefined capital X is X_1, if the step also has the undefined sample X_i.

    What is assumed of the sample then holds of X too.
    """
    for name in sorted(builder.seen):
        if not name.below and name.is_capital and builder.is_primitive(name) and builder.is_primitive(name.member):
            builder.define(Definition(sym(name), sym(name.member, ONE)), "guess")
