"""What sentences say of symbols: that they are constants or random, independent, symmetric, or a sum of squares."""

import re
from itertools import pairwise

from derivations.notes.reading.cues import cues_in
from derivations.notes.reading.ledger import FOREVER, Law, Ledger, Property, enter
from derivations.notes.reading.outline import Outline
from derivations.notes.reading.regressions import ERROR_LETTERS
from derivations.notes.reading.statements import Statement, Stretch
from derivations.notes.reading.symbols import bare, has_value, variable_in
from derivations.terms.setting import Assumption
from derivations.terms.term import ZERO, Term

_OF_LAWS = ("independent", "uncorrelated", "correlated", "identical", "normal", "binary")
_OF_LETTERS = ("constant", "random", "symmetric", "idempotent")
_LISTING = re.compile(r"[\s,]*(and|or|y|et|e|und)?[\s,]*")
# In "with covariance matrix Σ, and A a fixed matrix", A is not in a list with Σ.
_OWN_CLAUSE = re.compile(r"\s*(is|an?|any|some|the)\b")
_VERB = re.compile(
    r"\s*,?\s*(is|are|be|as|being|denotes?|es|son|sea|est|sont|ist|sind)\b([^,;.]*?)(?=\b(and|with|then)\b|[,;.]|$)"
)
_ATTRIBUTE = re.compile(
    r"(?i)(constants?|variables?|vectors?|matri\w+|scalars?|numbers?|weights?|fixed|symmetric|idempotent|definite)$"
)
_APPOSITION = re.compile(r"(\s*an?\s)?\s*\(?\s*(symmetric|idempotent|fixed|constant|non-?random)\b")
_NEGATED = re.compile(r"\b(not|n['’]t|without|nor|no longer|neither)\s+(\w+\s+){0,2}(indep|uncorr|normal|identic)")
_UNUSED = re.compile(r"need|requir|\bus(e|ed|ing)\b|normal|identic")
_ERRORS_HAVE = re.compile(r"\b(errors|disturbances) (have|has|with)\b")
_MOMENT = re.compile(
    r"\b(with|has|have|having|and)\s+(a |an |the |common |finite |constant |population |unknown |known |same )*"
    r"((?P<mean>mean( vector)?|expectation|expected value)|(?P<deviation>standard deviation)"
    r"|(variance.)?(co)?variance( matrix)?)\s*$"
)
_MEAN_ZERO = re.compile(r"\b(with|has|have|having)\s+(zero mean|mean (zero|0)\b)")
_RESIDUAL = r"(residuals?|errors?|unexplained) sums? of squares?|sums? of (the )?squared? (of )?(residuals|errors)"
_EXPLAINED = r"(explained|regression|model) sums? of squares?|sums? of squares? (due to|for|of) (the )?regression"
_RESIDUAL_WORD, _EXPLAINED_WORD = "residual|error|unexplained", "explained|regression"
# The words, the abbreviation beside them, and the reading of its convention that they point to.
_SUMS = (
    (_RESIDUAL, "SSE", "SSE", 0),
    (_RESIDUAL, "SSR", "SSE", 1),
    (_EXPLAINED, "SSR", "SSE", 0),
    (_EXPLAINED, "SSE", "SSE", 1),
    (_RESIDUAL, "RSS", "RSS", 0),
    (_RESIDUAL, "ESS", "RSS", 1),
    (_EXPLAINED, "ESS", "RSS", 0),
    (_EXPLAINED, "RSS", "RSS", 1),
)


def _symbols(statement: Statement) -> frozenset[str]:
    """The letters that a lone expression lists, or that a relation such as a, b ∈ R speaks of."""
    term = statement.sides[0].term if statement.sides else None
    items = () if term is None else term.args if term.op == "list" else (term,)
    return frozenset(bare(item.data) for item in items if item.op == "sym")


def _record(ledger: Ledger, cue: str, names: frozenset[str], start: int, end: int) -> None:
    for name in sorted(names) or [""]:
        enter(ledger.properties[cue, name], Property(cue, names, start, end))


def _declare(ledger: Ledger, statements: list[Statement]) -> None:
    """Read "a and b are constants" and "the random variables X, Y"."""
    groups = [[statements[0]]]
    for earlier, later in pairwise(statements):
        if _LISTING.fullmatch(later.clause) and not (earlier.links or later.links or _OWN_CLAUSE.match(later.after)):
            groups[-1].append(later)
        else:
            groups.append([later])
    for k, group in enumerate(groups):
        names = frozenset().union(*map(_symbols, group))
        following = group[-1].after
        if k + 1 < len(groups) and not groups[k + 1][0].links and re.search(r"\ban?\s*$", following):
            following += " n " + groups[k + 1][-1].after  # a symmetric n × n matrix
        predicate = _VERB.match(following) or _APPOSITION.match(following)
        attribute = " ".join(re.split(r"[,;]|\band\b", group[0].clause)[-1].split()[-3:])
        is_named = re.search(_ATTRIBUTE, attribute)
        if not predicate and attribute.endswith("matrix"):
            names = _symbols(group[0])
        cues = cues_in(predicate[2] if predicate else attribute if is_named else "")
        for cue in _OF_LETTERS:
            if cue in cues and names and not (cue == "constant" and "random" in cues):
                end = FOREVER if cue in ("constant", "random") and "case" not in group[0].cues else group[0].passage.end
                _record(ledger, cue, names, group[0].sentence.start, end)


def _laws(ledger: Ledger, sentence: Stretch, around: tuple[Stretch, ...], statements: list[Statement]) -> None:
    paragraph, block, _ = around
    names = frozenset().union(*[_symbols(each) for each in statements if not each.links or each.links[0].sign == "~"])
    words = "".join(sentence.words).lower()
    cues = sentence.cues | frozenset().union(*[cues_in(link.label) for each in statements for link in each.links])
    if negated := _NEGATED.search(words):
        cues -= {"independent", "uncorrelated", "normal", "identical"}
        cues |= set() if _UNUSED.search(negated[0]) else {"correlated"}
    is_set_up = not cues.isdisjoint({"supposing", "by definition", "identical"}) or len(statements) == 0
    end = paragraph.end if "case" in cues and "supposing" not in cues else block.end if is_set_up else paragraph.end
    if not names and "estimates" in cues and "errors" not in cues:
        cues -= {"correlated"}  # Estimates are correlated though the errors are not.
    for cue in _OF_LAWS:
        if cue in cues:
            _record(ledger, cue, names, sentence.start, max(end, sentence.start + 1))
            if "errors" in cues:
                _record(ledger, f"once {cue}", frozenset(["errors"]), sentence.start, FOREVER)
            if "case" not in cues or "unless" in words:
                _record(ledger, f"once {cue}", names, sentence.start, FOREVER)


def _moments(ledger: Ledger, statements: list[Statement]) -> None:
    """Read "X has mean μ and variance σ²", also of several variables at once."""
    subjects: list[Term] = []
    for statement in statements:
        term, said = statement.sides[0].term if statement.sides else None, _MOMENT.search(statement.clause)
        if term is None or statement.links:
            continue
        start, place = statement.sentence.start, statement.maths.place()
        if (
            said
            and _ERRORS_HAVE.search(statement.clause)
            and not any(bare(each.data) in ERROR_LETTERS for each in subjects)
        ):
            continue  # It is theirs, and not that of the symbol before.
        if said and has_value(term):
            value = term**2 if said["deviation"] else term
            for subject in subjects:
                if term.free <= subject.free and subject.data not in term.names:
                    fact = Assumption("mean" if said["mean"] else "variance", (subject,), value)
                    ledger.add_law(Law(fact, start, FOREVER, place))
        elif (variable := variable_in(term)) and variable.data not in ("n", "N", "p", "k", "m"):
            subjects = [*subjects, variable] if _LISTING.fullmatch(statement.clause) else [variable]
            for subject in subjects if _MEAN_ZERO.search(statement.after) else ():
                ledger.add_law(Law(Assumption("mean", (subject,), ZERO), start, FOREVER, place))


def _abbreviations(ledger: Ledger, words: str) -> None:
    plain = re.sub(r"\\[a-z]+|[{}*_]", "", words)
    for phrase, short, key, reading in _SUMS:
        kind = _RESIDUAL_WORD if phrase is _RESIDUAL else _EXPLAINED_WORD
        after = rf"(?i:{phrase})\s*[(,]?\s*(or |denoted (by )?)?{short}\b"
        beside = rf"{after}|\b{short}\s*(\(|is |denotes |:|the )\s*(the )?(?i:{phrase}|{kind})"
        if key not in ledger.named and short in plain and re.search(beside, plain):
            ledger.named[key] = reading


def read_prose(ledger: Ledger, outline: Outline) -> None:
    seen: set[str] = set()
    for sentence in outline.sentences:
        statements = outline.statements[sentence.start : sentence.end]
        seen |= sentence.cues
        if not sentence.cues.isdisjoint({"structured", "idempotent"}):
            near = [each for each in statements if not each.links or not each.maths.display] or statements[:1]
            near = near or outline.statements[max(0, sentence.start - 1) : sentence.start + 1]
            letters = frozenset(bare(name) for each in near for name in each.names)
            outline.around[sentence][2].said.append((sentence.cues, letters))
        if statements and not sentence.cues.isdisjoint(_OF_LETTERS):
            _declare(ledger, statements)
        if not sentence.cues.isdisjoint(_OF_LAWS) or any(link.label for each in statements for link in each.links):
            _laws(ledger, sentence, outline.around[sentence], statements)
        if "moment" in sentence.cues:
            _moments(ledger, statements)
        if "SS" in "".join(sentence.words):
            _abbreviations(ledger, "".join(sentence.words))
    ledger.cues = frozenset(seen)
