"""Find the conventions of a step that the text's words put in doubt, as "the weighted mean x̄" does that of the bar.

A step that holds by such a convention is only conditional, and one that fails by it is not called wrong.
"""

import re
from collections.abc import Iterable, Iterator

from derivations.latex.lowering.law_subscripts import law_subscripts
from derivations.notes.facts import DocumentFacts, Topic, mean_key
from derivations.notes.parsing.parsed import ChainLink, ParsedDocument
from derivations.notes.parsing.term_forms import has_moments, is_normal_distribution
from derivations.notes.scope.interpretation import Dependency
from derivations.terms.operators import Op
from derivations.terms.printing import to_text
from derivations.terms.printing.names import member_name
from derivations.terms.sampling import has_limits
from derivations.terms.setting import Definition
from derivations.terms.term import ONE, Term

# A letter with no accent, and a dot in its subscript.
_PLAIN_DOT = re.compile(r"(?<![a-zA-Z])[a-zA-Z]_\s*(?:\.|\{[^{}]*(?:\.|\\cdot|\\bullet))")
_ACCENTED = re.compile(r"\\(?:bar|overline|hat)\s*\{?\s*[a-zA-Z]")


def with_contested_as_guesses(
    text: ParsedDocument, facts: DocumentFacts, link: ChainLink, used: tuple[Dependency, ...]
) -> tuple[Dependency, ...]:
    """Return the facts `used` by a proof of the step `link`, with conventions that the prose contradicts as guesses.

    The conventional definition of a symbol that the prose describes otherwise gets the source "guess". A new guess is
    appended for each notation in doubt, such as "log is the natural logarithm" where another base is mentioned. The
    step is then reported as conditional, and not as proved.
    """
    symbols = contested_symbols(facts, link, used)
    guesses = [Dependency(words, "guess") for words in contested_notation(text, facts, link, used)]
    return (*[each._replace(source="guess") if each in symbols else each for each in used], *guesses)


def contested_notation(
    text: ParsedDocument, facts: DocumentFacts, link: ChainLink, used: Iterable[Dependency]
) -> Iterator[str]:
    """Yield a phrase for each standard convention that the step `link` relies on, but that the prose puts in doubt.

    For example, it yields "log is the natural logarithm" if the step has a log and the text mentions another base.
    Others concern x̄ as a plain mean, equal group sizes, Δ, and the second parameter of N. `used` has the definitions
    and assumptions that the step relies on; their formulas are searched too.
    """
    used, position = tuple(used), link.position
    links = [link, *[each.fact.link for each in used if each.fact and each.fact.link]]
    sides = [side for each in links for side in (each.left, each.right) if side.term]
    terms = [side.term for side in sides if side.term]

    def says(topic: Topic) -> bool:
        return facts.topic_at(topic, position) is not None

    yield from _contested_means(facts, position, terms)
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
