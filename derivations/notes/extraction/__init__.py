"""Phase 2: find the facts of a parsed document. This is the only phase that interprets words, and it proves nothing."""

from derivations.notes.extraction import (
    descriptions,
    directives,
    estimate_names,
    matrix_words,
    model_forms,
    named_laws,
    named_slopes,
    rival_meanings,
    roles,
    topics,
    treatments,
)
from derivations.notes.extraction.auxiliary_fits import AuxiliaryFitReader
from derivations.notes.extraction.collector import FactCollector
from derivations.notes.extraction.nested_models import read_restrictions
from derivations.notes.extraction.prose import tokenise_sentences
from derivations.notes.extraction.withdrawals import WithdrawalReader
from derivations.notes.facts import DocumentFacts
from derivations.notes.parsing.parsed import ParsedDocument
from derivations.notes.report import CheckedStep, CheckOptions


def extract_facts(text: ParsedDocument, options: CheckOptions) -> tuple[DocumentFacts, list[CheckedStep]]:
    """Find the models, definitions and assumptions that a parsed document states, and which relations are claims.

    Return those facts, and an "unreadable" step for each `betahat:` directive that could not be read. Raises InputError
    if one of the `options` cannot be read.
    """
    sentences, has_word_list = tokenise_sentences(text)
    found = FactCollector(text)
    found.assumed_models = model_forms.assumed_models(text, any("regression" in each.topics for each in sentences))
    unreadable = directives.apply_directives(found, options)
    reader = roles.RoleReader(found, sentences)
    auxiliary_fits, withdrawals = AuxiliaryFitReader(found), WithdrawalReader(found)
    for prose in sentences:
        topics.record_topics(found, prose, has_word_list)
        try:
            withdrawals.read(prose)
            matrix_words.record_matrix_relations(found, prose)
            reader.read(prose)
            estimate_names.record_estimate_names(found, prose)
            descriptions.record_descriptions(found, prose)
            rival_meanings.record_rival_meanings(found, prose)
            named_slopes.record_named_slopes(found, prose)
            named_laws.record_named_laws(found, prose)
            auxiliary_fits.read(prose)
            read_restrictions(found, prose)
        except Exception as error:  # One sentence must not cost the others, though they may lack what it said.
            found.record_fault(prose.sentence, repr(error))
    treatments.record_treatments(found, sentences)
    return found.facts(), unreadable
