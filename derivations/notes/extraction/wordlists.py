"""The word lists in `words/`, one file a language, and finding their phrases in prose."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, cast

from derivations.notes.facts import Topic

ENGLISH = "english"
_FOLDER = Path(__file__).with_name("words")
_WORD = re.compile(r"\\[A-Za-z]+|[^\W_]+\*?|[,;:?|%&—]")
# A text is in a language if this share of its words are among that language's commonest.
_COMMON_SHARE = 0.1
# Fewer words than this show no language, and are read as English.
_FEW_WORDS = 4


class Phrase(NamedTuple):
    """One word, or a run of words that a list has as a phrase."""

    text: str
    cues: frozenset[str] = frozenset()
    topics: frozenset[Topic] = frozenset()


class _Entry(NamedTuple):
    words: tuple[str, ...]
    table: str
    key: str


def words_in(prose: str) -> list[str]:
    """Its words and the punctuation that parts clauses, in small letters and without LaTeX commands."""
    return [word.rstrip("*") for word in _WORD.findall(prose.lower()) if word[0] != "\\"]


@cache
def _file(language: str) -> dict[str, Any]:
    return tomllib.loads((_FOLDER / f"{language}.toml").read_text("utf-8"))


def language_of(words: Sequence[str]) -> str | None:
    """The language of some prose, or None if there is no word list for it."""
    words = [word for word in words if word.isalpha()]
    # Where words are not parted by spaces, a run of letters is several of them.
    length = sum(1 if word[0] < "\u2e80" else len(word) // 2 for word in words)

    def share(language: str) -> float:
        common = set(words_in(_file(language)["common"]))
        return sum(word in common for word in words) / length

    if length < _FEW_WORDS or share(ENGLISH) > 2 * _COMMON_SHARE:
        return ENGLISH
    best = max(sorted(path.stem for path in _FOLDER.glob("*.toml")), key=share)
    return best if share(best) >= _COMMON_SHARE else None


class WordList:
    """The phrases of one language, together with the English ones."""

    def __init__(self, language: str) -> None:
        self._by_first_word: defaultdict[str, list[_Entry]] = defaultdict(list)
        for name in dict.fromkeys([language, ENGLISH]):
            for table in ("cues", "topics"):
                for key, phrases in _file(name)[table].items():
                    for phrase in phrases.split(","):
                        words = tuple(_WORD.findall(phrase))
                        # A short English word, such as "so" or "no", may be another word in another language.
                        if name == language or table == "topics" or len(phrase.strip()) > 2:
                            self._by_first_word[words[0]].append(_Entry(words, table, key))
        self._starting_with = cache(self._entries)

    def _entries(self, word: str) -> list[_Entry]:
        spellings = [word, *[word[:end] + "*" for end in range(3, len(word) + 1)]]
        return [entry for spelling in spellings for entry in self._by_first_word.get(spelling, ())]

    def phrases(self, words: Sequence[str]) -> Iterator[Phrase]:
        """The words in order, with the longest listed phrase taken at each place."""
        at = 0
        while at < len(words):
            found = [each for each in self._starting_with(words[at]) if _matches(each.words, words, at)]
            length = max([len(each.words) for each in found], default=1)
            found = [each for each in found if len(each.words) == length]
            cues = frozenset(each.key for each in found if each.table == "cues")
            topics = frozenset(cast(Topic, each.key) for each in found if each.table == "topics")
            yield Phrase(" ".join(words[at : at + length]), cues, topics)
            at += length


def _matches(phrase: Sequence[str], words: Sequence[str], at: int) -> bool:
    """Whether the phrase, whose first word matches, goes on as the words do."""
    return len(phrase) == 1 or (
        at + len(phrase) <= len(words)
        and all(
            word.startswith(listed[:-1]) if listed[-1] == "*" else word == listed
            for listed, word in zip(phrase[1:], words[at + 1 : at + len(phrase)], strict=True)
        )
    )


@cache
def word_list(language: str) -> WordList:
    return WordList(language)
