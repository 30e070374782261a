"""Record as facts what the author states outside the prose: in options, in the settings file, or in comments."""

from dataclasses import replace

from derivations.errors import InputError
from derivations.latex import LatexError, lower, parse
from derivations.notes.extraction import assumption_forms
from derivations.notes.extraction.collector import FactCollector
from derivations.notes.facts import FOREVER, AssumptionFact, DefinitionFact, NamedModelFact, PremiseFact
from derivations.notes.parsing.parsed import Span
from derivations.notes.parsing.term_forms import as_definition, is_root_of_either_sign
from derivations.notes.report import CheckedStep, CheckOptions
from derivations.notes.sources.places import FilePlace
from derivations.terms.laws import assume_law
from derivations.terms.operators import RELATIONS, Op
from derivations.terms.regression import Regression
from derivations.terms.setting import Assumption, Setting
from derivations.terms.term import Term, sym


def apply_directives(found: FactCollector, options: CheckOptions) -> list[CheckedStep]:
    """Add to `found` the model, notation, definitions and assumptions given in `options` and `betahat:` comments.

    Return an "unreadable" step for each comment that cannot be read. Raises InputError if an option cannot be read.
    """
    names: dict[str, str] = {}
    settings = [("model", options.model), ("notation", options.notation)]
    settings += [("define", each) for each in options.define] + [("assume", each) for each in options.assume]
    for kind, value in settings:
        if value:
            _apply(found, names, kind, value, Span(0, FOREVER), None)
    unreadable = []
    for start, directive in found.text.directives:
        try:
            _apply(found, names, directive.kind, directive.value, Span(start, FOREVER), directive.place)
        except InputError as error:
            unreadable.append(CheckedStep(directive.place, "unreadable", directive.value, "bad-directive", str(error)))
    return unreadable


def _apply(
    found: FactCollector, names: dict[str, str], kind: str, value: str, span: Span, place: FilePlace | None
) -> None:
    """Record one directive, or raise InputError. `names` holds the model and the notation named so far."""
    if kind in ("model", "notation"):
        from derivations.terms.notation import notation  # It builds every model, and few documents name one.

        names[kind] = value
        setting = notation(names.get("notation", "default")).setting(names.get("model", "simple"))
        found.named_models.append(NamedModelFact(span=span, place=place, setting=setting, has_model="model" in names))
        return
    relation = _parse_relation(found, value)
    if kind == "define":
        if relation.op != Op.EQ or (definition := as_definition(*relation.args)) is None:
            raise InputError(f"`{value}` has no symbol alone on its left")
        head, body = definition
        has_unknown_sign = is_root_of_either_sign(head, relation.args[0])
        found.add_definition(
            DefinitionFact(
                span=span, place=place, head=head, body=body, written_in=span, has_unknown_sign=has_unknown_sign
            )
        )
        return
    stated = assume_law(Setting(), relation, "given")
    assumptions = [each for each in stated.assumptions if each.kind != "constraint"] if stated else []
    for assumption in assumptions:
        found.add_assumption(AssumptionFact(span=span, place=place, assumption=assumption, is_from_directive=True))
    if not assumptions:
        if relation.op not in RELATIONS:
            raise InputError(f"`{value}` is not one equation or inequality")
        found.directive_premises.append(PremiseFact(span=span, place=place, relation=relation, kind="hypothesis"))
        if topic := assumption_forms.departure_topic(relation):
            found.add_topic(topic, span)


def named_model_assumptions(found: FactCollector, model: Regression, start: int) -> list[AssumptionFact]:
    """Return the error assumptions of the built-in model that the user selected, in the letters of the text's `model`.

    The selection is the last `model` directive or setting at or before the position `start`. Return [] if there is
    none, or if its assumptions are conditional.
    """
    named_model = next((each for each in reversed(found.named_models) if each.span.start <= start), None)
    if named_model is None or not named_model.has_model or not named_model.setting.equations:
        return []
    named = [each for each in named_model.setting.assumptions if each.kind != "equation" and len(each.subjects) == 1]
    if any(each.given for each in named):
        return []

    def renamed(error: Term) -> Term:
        return sym(model.error.member, *error.args) if error.args else sym(model.error)

    return [
        AssumptionFact(
            span=Span(start, FOREVER),
            place=named_model.place,
            assumption=Assumption(each.kind, (renamed(each.subjects[0]),), each.value),
            is_from_directive=True,
        )
        for each in named
    ]


def _parse_relation(found: FactCollector, tex: str) -> Term:
    """Return the relation that a directive writes in LaTeX. Raises InputError if it is not one relation."""
    vocabulary = found.text.vocabulary
    try:
        tree = parse(tex)
        relation = lower(tree, replace(vocabulary, sequences=vocabulary.sequences | {"x_{#}", "y_{#}"}))
    except LatexError as error:
        raise InputError(f"cannot read `{tex}`: {error.message}") from None
    if relation.op not in (*RELATIONS, Op.HAS_LAW, Op.INDEPENDENT):
        raise InputError(f"`{tex}` is not one equation or inequality")
    return relation
