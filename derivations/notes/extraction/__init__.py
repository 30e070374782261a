"""Phase 2: from a parsed document to its facts. This is the only phase that interprets words, and it proves nothing."""

from derivations.notes.extraction import descriptions, directives, models, roles, topics
from derivations.notes.extraction.collector import FactCollector
from derivations.notes.extraction.prose import read_prose
from derivations.notes.facts import DocumentFacts
from derivations.notes.parsing.parsed import ParsedDocument
from derivations.notes.report import Options, Step


def extract_facts(text: ParsedDocument, options: Options) -> tuple[DocumentFacts, list[Step]]:
    """The facts, and a step for each directive that could not be read. Raises InputError if an option cannot be."""
    sentences, has_word_list = read_prose(text)
    found = FactCollector(text)
    found.assumed_models = models.assumed_models(text, any("regression" in each.topics for each in sentences))
    unreadable = directives.obey_all(found, options)
    reader = roles.RoleReader(found, sentences)
    for prose in sentences:
        topics.note_topics(found, prose, has_word_list)
        try:
            reader.read(prose)
            descriptions.read_descriptions(found, prose)
        except Exception as error:  # One sentence must not cost the others, though they may lack what it said.
            found.note_fault(prose.sentence, repr(error))
    return found.facts(), unreadable
