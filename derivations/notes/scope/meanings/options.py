"""List what a symbol or a function may stand for at one step. The resolver chooses among these options."""

from dataclasses import replace

from derivations.notes.facts import DefinitionFact, FactSource, definition_key
from derivations.notes.parsing.term_forms import (
    is_likelihood,
    unsquared,
)
from derivations.notes.scope.interpretation import InterpretationBuilder, once_per_step
from derivations.notes.scope.meanings import derived_functions
from derivations.notes.scope.meanings.convention_lookup import ConventionLookup
from derivations.notes.scope.meanings.models import ModelInForce
from derivations.notes.scope.meanings.written_out import is_needless_written_out_form, shares_entries
from derivations.notes.scope.stated_definitions import CandidateMeaning, is_put_to_another_use, stated_definitions
from derivations.terms import conventions
from derivations.terms.fit_formulas import FitFormulas
from derivations.terms.operators import Op
from derivations.terms.symbol import Symbol
from derivations.terms.term import Term, rewrite, sym

# At most this many symbols of one step are followed to their meanings.
MAX_NAMES = 200
_USUAL_ESTIMANDS = (r"\theta", r"\mu", r"\lambda", r"\beta", "p")
# The symbol stands for nothing but itself.
ARBITRARY = CandidateMeaning(None, "convention")


def candidate_meanings(lookup: ConventionLookup, name: Symbol) -> tuple[str, list[CandidateMeaning]]:
    """Return (question, candidates): a key for the ambiguity of a symbol at one step, and its possible meanings.

    The candidates are the notes' own definitions and the customary meanings, the likeliest first. There is at least
    one; a candidate with no body leaves the symbol arbitrary. The question is the key to pass to `builder.choose`. It
    is the symbol itself, or a name shared by symbols whose meanings must be chosen together, as SSE and SSR are.
    """
    builder, position, model = lookup.builder, lookup.builder.position, lookup.model
    facts = stated_definitions(builder, name)
    facts = [each for each in facts if not each.applies_beside or not each.applies_beside.isdisjoint(lookup.names)]
    if facts and facts[0].body and is_needless_written_out_form(facts[0].body, lookup.near, builder.size):
        facts = []
    if facts and is_put_to_another_use(builder, facts[0], lookup.near):
        facts = []
    conventional = lookup.candidates(name)
    convention = lookup.convention(name)[0] if conventional else None
    if model and (name in model.regression.names or (convention and convention.is_standard)):
        facts = _since_model(builder, model, facts)
    if model and name in model.regression.names:
        # A formula from another passage for one of the model's own letters is only a last resort.
        readable = [each for each in facts if each.body]
        facts = [each for each in readable if each.written_in.covers(position) or each.span.start > position]
        distant = [CandidateMeaning(each.body, "guess", each) for each in readable if each not in facts]
        conventional = [*(conventional or [ARBITRARY]), *distant]
        if distant and (body := distant[0].body) and shares_entries(body, lookup.names):
            conventional.insert(0, conventional.pop(-len(distant)))
    if not facts:
        return convention.group if convention and convention.group else name, conventional or [ARBITRARY]
    stated = _as_candidates(builder, facts)
    is_weak = stated[0].source == "guess" or (name == "I" and not facts[0].written_in.covers(position))
    if is_weak and convention and (convention.is_usual or convention.group == "case"):
        return name, [*conventional, *stated]
    is_numerical = facts[0].body is not None and Op.MATRIX in facts[0].body.ops and not facts[0].body.names
    if is_numerical and not facts[0].written_in.covers(position):
        return name, [ARBITRARY, *stated]  # A matrix of numbers belongs to the example that gave it.
    if facts[0].written_in.covers(position) and not facts[0].is_checked:
        return name, stated[:1]
    guesses = [each._replace(source="guess") for each in conventional if each.body]
    return name, [*stated, *guesses, ARBITRARY]


def _since_model(
    builder: InterpretationBuilder, model: ModelInForce, facts: list[DefinitionFact]
) -> list[DefinitionFact]:
    """Return the definitions that can override a meaning that the model gives.

    One from before the model cannot, nor can one after the step's paragraph. A directive always can.
    """
    extents = builder.formula.extents
    start = model.fact.span.start if model.fact else extents.division.start
    return [each for each in facts if each.link is None or start <= each.span.start < extents.paragraph.end]


@once_per_step
def for_function(builder: InterpretationBuilder, call: Term, fit: FitFormulas | None) -> list[CandidateMeaning]:
    """Return the formulas that a call such as Q(b) or Bias(W) may stand for, the likeliest first; [] if none.

    They are the notes' definitions or, if there is none, the customary ones for the least-squares `fit`. A call of g',
    g⁻¹ or a density f may also get a formula that is derived from the notes' definition of g or F.
    """
    facts = [
        each for each in stated_definitions(builder, definition_key(call)) if len(each.head.args) == len(call.args)
    ]
    if not facts and is_likelihood(call):
        facts = _as_functions(stated_definitions(builder, call.data), call)
    if all(builder.formula.extents.passage.covers(each.span.start) for each in facts):
        # Of two formulas for one function, the one that can be followed comes first.
        facts.sort(key=lambda each: each.body is None or (Op.CALL in each.body.ops and each.link is not None))
    if derived := derived_functions.derivative_or_inverse(builder, call):
        # Only a plain definition that is later than that of g can give g' or g⁻¹ another meaning.
        later = [each for each in facts if not each.is_checked and each.span.start > derived.span.start]
        facts = later or [derived]
    if density := derived_functions.density(builder, call, facts):
        return [density, *[each._replace(source="guess") for each in _as_candidates(builder, facts)]]
    if not facts and call.args and (convention := conventions.of_function(call.data, call.args, fit)):
        source: FactSource = "convention" if convention.is_usual else "guess"
        return [CandidateMeaning(body, "guess" if k else source) for k, body in enumerate(convention.readings)]
    if not facts and call.data in ("Bias", "MSE") and len(call.args) == 1:
        return _for_likely_estimands(builder, call, fit)
    return _as_candidates(builder, facts)


def _as_functions(facts: list[DefinitionFact], call: Term) -> list[DefinitionFact]:
    """Return the definitions of a bare ℓ as those of ℓ(α, β), if their formulas have the call's letters."""

    def unmarked(part: Term) -> Term:
        return sym(part.data.with_accent(""), *part.args) if part.op == Op.SYM else part

    head = rewrite(call, unmarked)
    has_letters = all(unsquared(arg).op == Op.SYM for arg in head.args)
    return [replace(each, head=head) for each in facts if has_letters and each.body and head.names <= each.body.names]


def _for_likely_estimands(
    builder: InterpretationBuilder, call: Term, fit: FitFormulas | None
) -> list[CandidateMeaning]:
    """Return Bias(W) or MSE(W) about each usual parameter that the section writes. Each is a guess."""
    estimator, counts = call.args[0], builder.formula.section.symbol_counts
    bodies = [each.body for name in estimator.names for each in stated_definitions(builder, name)[:1]]
    has_squares = any(term and Op.POW in term.ops for term in (estimator, *bodies))
    targets = [sym(name) for name in _USUAL_ESTIMANDS if counts[name]]
    if counts[r"\sigma"]:
        targets.insert(0 if has_squares else len(targets), sym(r"\sigma") ** 2)
    found = [conventions.of_function(call.data, (estimator, target), fit) for target in targets]
    return [CandidateMeaning(each.readings[0], "guess") for each in found if each]


@once_per_step
def with_definition_bodies(builder: InterpretationBuilder, *written: Term) -> list[Term]:
    """Return the terms, followed by the bodies of the notes' definitions that they use, directly or not."""
    terms = list(written)
    seen: set[str] = set()
    for term in terms:
        calls = [definition_key(part) for part in term.walk() if part.op == Op.CALL] if Op.CALL in term.ops else []
        for key in (*sorted(term.names), *calls):
            if key not in seen and len(seen) < MAX_NAMES:
                seen.add(key)
                near = [
                    each
                    for each in stated_definitions(builder, key)[:1]
                    if _is_stated_here(builder, each) or _has_label(each)
                ]
                terms += [each.body for each in near if each.body]
    return terms


def _has_label(fact: DefinitionFact) -> bool:
    """True if the defined symbol has a superscript label, as β̂* has. Such a symbol is seldom reused."""
    return fact.head.op == Op.SYM and bool(fact.head.data.above)


def _as_candidates(builder: InterpretationBuilder, facts: list[DefinitionFact]) -> list[CandidateMeaning]:
    """Return a candidate for each definition. Only the first can count as stated, and not if it has a ±."""
    is_stated = (
        bool(facts) and _is_stated_here(builder, facts[0]) and not (facts[0].side and facts[0].side.has_two_signs)
    )
    return [
        CandidateMeaning(each.body, "stated" if k == 0 and is_stated else "guess", each) for k, each in enumerate(facts)
    ]


def _is_stated_here(builder: InterpretationBuilder, fact: DefinitionFact) -> bool:
    """True if the definition is in force at the step, or is a plain one that follows in the same passage."""
    if fact.span.start > builder.position:
        return not fact.is_checked and builder.formula.extents.passage.covers(fact.span.start)
    return fact.span.covers(builder.position)
