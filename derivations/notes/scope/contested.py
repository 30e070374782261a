"""Find the conventions of a step that the text's words put in doubt, as "the weighted mean x̄" does that of the bar.

A step that holds by such a convention is only conditional, and one that fails by it is not called wrong.
"""

import re
from collections.abc import Iterable, Iterator, Sequence

from derivations.latex.lowering.law_subscripts import law_subscripts
from derivations.latex.underlining import symbols_written_both_ways
from derivations.notes.facts import AssumptionFact, DocumentFacts, Topic, mean_key
from derivations.notes.parsing.parsed import ChainLink, ParsedDocument
from derivations.notes.parsing.term_forms import has_moments, is_normal_distribution
from derivations.notes.scope.domains import guesses_on_domains
from derivations.notes.scope.interpretation import Dependency
from derivations.terms.operators import Op
from derivations.terms.printing import to_text
from derivations.terms.printing.names import member_name
from derivations.terms.sampling import has_limits
from derivations.terms.setting import Assumption, Definition
from derivations.terms.symbol import HAT
from derivations.terms.term import ONE, ZERO, Term

# A letter with no accent, and a dot in its subscript.
_PLAIN_DOT = re.compile(r"(?<![a-zA-Z])[a-zA-Z]_\s*(?:\.|\{[^{}]*(?:\.|\\cdot|\\bullet))")
_ACCENTED = re.compile(r"\\(?:bar|overline|hat)\s*\{?\s*[a-zA-Z]")


def with_contested_as_guesses(
    text: ParsedDocument, facts: DocumentFacts, link: ChainLink, used: tuple[Dependency, ...]
) -> tuple[Dependency, ...]:
    """Return the facts `used` by a proof of the step `link`, with conventions that the prose contradicts as guesses.

    The conventional definition of a symbol that the prose describes otherwise gets the source "guess". A new guess is
    appended for each notation in doubt, such as "log is the natural logarithm" where another base is mentioned, and
    for joint normality that is not stated. The step is then reported as conditional, and not as proved.
    """
    symbols = contested_symbols(facts, link, used)
    phrases = (*contested_notation(text, facts, link, used), *_unstated_joint_normality(facts, link.position, used))
    guesses = [Dependency(words, "guess") for words in phrases]
    return (*[each._replace(source="guess") if each in symbols else each for each in used], *guesses)


def contested_notation(
    text: ParsedDocument, facts: DocumentFacts, link: ChainLink, used: Iterable[Dependency]
) -> Iterator[str]:
    """Yield a phrase for each standard convention that the step `link` relies on, but that the prose puts in doubt.

    For example, it yields "log is the natural logarithm" if the step has a log and the text mentions another base.
    Others concern x̄ as a plain mean, equal group sizes, Δ, the second parameter of N, the domain of a function,
    and residuals on new data. `used` has the definitions and assumptions that the step relies on;
    their formulas are searched too.
    """
    used, position = tuple(used), link.position
    links = [link, *[each.fact.link for each in used if each.fact and each.fact.link]]
    sides = [side for each in links for side in (each.left, each.right) if side.term]
    terms = [side.term for side in sides if side.term]

    def says(topic: Topic) -> bool:
        return facts.topic_at(topic, position) is not None

    yield from _contested_means(facts, position, terms)
    yield from guesses_on_domains([side.term for side in (link.left, link.right) if side.term], used)
    for written in symbols_written_both_ways(side.tree for side in sides if side.tree):
        yield f"{written} is the same with and without its underline"
    if _is_of_new_data(facts, position) and _sums_over_a_fit(terms, used):
        yield "its sums are over the data that the model was fitted to"
    layout = text.formulas[position].section.vocabulary.layout
    if layout and _is_said_to_be_unbalanced(facts, position) and not any(each.free for each in layout.limits.values()):
        has_totals = any(not term.ops.isdisjoint((Op.SUM, Op.MEAN)) for term in (*terms, *_bodies(used)))
        if has_totals and any(name.slots > 1 for term in (*terms, *_bodies(used)) for name in term.names):
            yield "every group has the same number of observations"
    is_of_totals = layout is not None and not layout.dots_are_means and says("dots_as_means")
    if is_of_totals and any(_PLAIN_DOT.search(_ACCENTED.sub("", side.tex)) for side in sides):
        yield "a dot with no bar stands for a total"
    if len(text.vocabulary.law_subscripts) > 1 and len(links) > 1:
        laws = law_subscripts(part for side in sides if side.tree for part in side.tree.walk())
        if len(laws) > 1:
            yield "the subscripts of its moments and of those that it uses name one law"
    if says("other_difference") and any(r"\Delta" in side.tex for side in sides):
        yield "Δ is the change since the period before"
    if says("other_base") and any(r"\log" in side.tex for side in sides):
        yield "log is the natural logarithm"
    if says("deviation_as_parameter") and any(map(_has_an_ambiguous_normal_law, terms)):
        yield "the second parameter of N is a variance"
    if says("missing_moments") and (link.sign in ("→p", "→d") or any(has_moments(t) or has_limits(t) for t in terms)):
        yield "the moments that it needs are finite"


def contested_symbols(facts: DocumentFacts, link: ChainLink, used: Iterable[Dependency]) -> list[Dependency]:
    """Return the conventional definitions among `used` whose symbols the prose describes as something else.

    `used` has the facts that the step `link` relies on. A conventional definition is one that betahat supplied, such as
    the usual formula for s², and that the notes do not write out.
    """
    return [
        each
        for each in used
        if each.source == "convention" and isinstance(each.content, Definition)
        if _is_unusual(facts, each.content.head.data, link.position)
    ]


def _is_unusual(facts: DocumentFacts, key: str, position: int) -> bool:
    said = facts.property_of(key, position, "usual", "unusual")
    return said is not None and said.word == "unusual"


def _contested_means(facts: DocumentFacts, position: int, terms: Iterable[Term]) -> Iterator[str]:
    means = (part for term in terms if Op.MEAN in term.ops for part in term.walk() if part.op == Op.MEAN)
    for each in dict.fromkeys(means):
        for name in sorted(each.args[0].names):
            if _is_unusual(facts, mean_key(name), position):
                yield f"{to_text(each)} is the plain mean of the {member_name(name)}"


def _unstated_joint_normality(facts: DocumentFacts, position: int, used: Iterable[Dependency]) -> Iterator[str]:
    """Yield a phrase for each sequence whose members are taken as jointly normal, though only uncorrelated is said."""
    assumed = [(each.content, each.fact) for each in used if isinstance(each.content, Assumption)]
    uncorrelated = {each.subjects[0].data for each, _ in assumed if each.kind == "uncorrelated"}
    for each, fact in assumed:
        if each.kind != "normal" or not isinstance(fact, AssumptionFact) or fact.is_from_directive:
            continue
        member = fact.assumption.subjects[0]
        if not member.args or (each.subjects[0].args and each.subjects[0].data not in uncorrelated):
            continue
        said = [other.assumption for other in facts.assumptions[member.data.whole].applying(position)]
        is_joint = any(
            other.kind == "independent" or (other.kind == "normal" and not other.subjects[0].args) for other in said
        )
        if not (is_joint or facts.topic_at("joint_normality", position)):
            yield f"the {member_name(member.data)} are jointly normal"


def _is_of_new_data(facts: DocumentFacts, position: int) -> bool:
    mention = facts.topic_at("new_data", position)
    return mention is not None and facts.topic_at("training_data", position, since=mention.span.start + 1) is None


def _sums_over_a_fit(terms: Sequence[Term], used: Iterable[Dependency]) -> bool:
    """True if a step with no moment uses the formula of an estimate, and has a sum, a mean or a zero inner product."""
    definitions = [each.content for each in used if isinstance(each.content, Definition)]
    has_an_estimate = any(
        Op.COEF in each.body.ops or (each.head.op == Op.SYM and HAT in each.head.data.accents) for each in definitions
    )
    has_a_sum = any(not term.ops.isdisjoint((Op.SUM, Op.MEAN)) for term in (*terms, *_bodies(used)))
    has_a_sum |= ZERO in terms and any(Op.TRANSPOSE in term.ops for term in terms)
    return has_an_estimate and has_a_sum and not any(map(has_moments, terms))


def _is_said_to_be_unbalanced(facts: DocumentFacts, position: int) -> bool:
    mention = facts.topic_at("unbalanced", position)
    return mention is not None and facts.topic_at("balanced", position, since=mention.span.start) is None


def _bodies(used: Iterable[Dependency]) -> Iterator[Term]:
    return (each.content.body for each in used if isinstance(each.content, Definition))


def _has_an_ambiguous_normal_law(term: Term) -> bool:
    """True for N(0, 3), but not for N(0, 1), N(0, 3²) or N(μ, σ), whose form shows what the second parameter is."""
    if not is_normal_distribution(term):
        return False
    spread = term.args[1]
    has_a_sigma = any(name.letter == r"\sigma" for name in spread.names)
    return spread is not ONE and spread.ops.isdisjoint((Op.POW, Op.SQRT)) and not has_a_sigma
