"""Load the word lists in `words/`, one file for each language, and find their phrases in prose."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeAlias, cast

from derivations.notes.facts import Topic

# The keys of the `cues` table of a word list. words/english.toml has the phrases for each.
Cue: TypeAlias = Literal[
    "none",
    "define",
    "where",
    "suppose",
    "require",
    "if",
    "then",
    "reminder",
    "null",
    "solve",
    "deny",
    "lure",
    "pointer",
    "not",
    "hedge",
    "conditioning",
    "reason",
    "place",
    "some",
    "wholly",
    "and",
    "or",
    "of",
    "is",
    "has",
    "equals",
    "article",
    "definite",
    "preposition",
    "filler",
    "errors",
    "observations",
    "regress",
    "upon",
    "others",
    "residuals",
    "fitted",
    "slope",
    "restricted",
    "independent",
    "independence",
    "stationary",
    "differenced",
    "intercept",
    "assumption",
    "removal",
    "identical",
    "uncorrelated",
    "normal",
    "mean",
    "variance",
    "deviation",
    "zero",
    "homoskedastic",
    "law",
    "constant",
    "random",
    "matrix",
    "columns",
    "symmetric",
    "idempotent",
    "orthogonal",
    "orthonormal",
    "triangular",
    "invertible",
    "onto",
    "complement",
    "generalised_inverse",
    "binary",
    "residual",
    "explained",
    "least_squares",
    "unit",
    "estimates",
    "population",
    "drawn",
    "optimum",
    "minimum",
    "maximum",
    "likelihood",
    "log_likelihood",
    "density",
    "bernoulli",
    "poisson",
    "binomial",
    "uniform",
    "gamma",
    "chi_squared",
    "scale",
    "follows",
    "on",
    "several",
    "all_others",
    "exponential",
    "geometric",
    "usual",
    "rival",
    "subset",
    "average",
    "statistic",
    "estimated",
    "parameter",
    "effects",
    "first_difference",
    "dot",
    "bar_or_total",
    "logarithm",
    "other_base",
    "natural",
    "convention",
    "deviations",
    "one",
    "terms",
    "otherwise",
    "contradiction",
    "case",
    "arbitrary",
    "operation",
    "chance",
    "purpose",
]

ENGLISH = "english"
_FOLDER = Path(__file__).with_name("words")
_WORD = re.compile(r"\\[A-Za-z]+|[^\W_]+\*?|[,;:?|%&—]")
# A text is in a language if this share of its words are among that language's commonest.
_COMMON_SHARE = 0.1
# Fewer words than this show no language, and are read as English.
_FEW_WORDS = 4


class Phrase(NamedTuple):
    """A word or known phrase of the prose, with its keyword classes and the statistical subjects that it names.

    "let" has the cue "define", and "heteroskedastic" has the topic "variance". An unknown word has neither.
    """

    text: str
    cues: frozenset[Cue] = frozenset()
    topics: frozenset[Topic] = frozenset()


class _ListedPhrase(NamedTuple):
    """One phrase of a word list, with the table and the key that it stands under."""

    words: tuple[str, ...]
    table: Literal["cues", "topics"]
    key: str


def words_in(prose: str) -> list[str]:
    """Return the words of some prose and its clause punctuation, in small letters and without LaTeX commands."""
    return [word.rstrip("*") for word in _WORD.findall(prose.lower()) if word[0] != "\\"]


# This cache and that of `word_list` outlive a document, since reading a list costs more than a short document does.
@lru_cache(maxsize=16)
def _load_file(language: str) -> dict[str, Any]:
    """Return the parsed word list of a language. Callers must not change it."""
    return tomllib.loads((_FOLDER / f"{language}.toml").read_text("utf-8"))


def language_of(words: Sequence[str]) -> str | None:
    """Return the name of the word list, such as "english", that fits these lower-case words; or None if none does.

    Fewer than four words are taken to be English.
    """
    words = [word for word in words if word.isalpha()]
    # Where words are not parted by spaces, a run of letters is several of them.
    length = sum(1 if word[0] < "\u2e80" else len(word) // 2 for word in words)

    def share(language: str) -> float:
        common = set(words_in(_load_file(language)["common"]))
        return sum(word in common for word in words) / length

    if length < _FEW_WORDS or share(ENGLISH) > 2 * _COMMON_SHARE:
        return ENGLISH
    best = max(sorted(path.stem for path in _FOLDER.glob("*.toml")), key=share)
    return best if share(best) >= _COMMON_SHARE else None


class WordList:
    """The keywords of one language, such as "let" and "heteroskedastic", with the means to find them in prose.

    The English keywords are always included.
    """

    def __init__(self, language: str) -> None:
        self._by_first_word: defaultdict[str, list[_ListedPhrase]] = defaultdict(list)
        for name in dict.fromkeys([language, ENGLISH]):
            for table in ("cues", "topics"):
                for key, phrases in _load_file(name)[table].items():
                    for phrase in phrases.split(","):
                        words = tuple(_WORD.findall(phrase))
                        # A short English word, such as "so" or "no", may be another word in another language.
                        if name == language or table == "topics" or len(phrase.strip()) > 2:
                            self._by_first_word[words[0]].append(_ListedPhrase(words, table, key))
        self._starting_with = lru_cache(maxsize=1 << 16)(self._phrases_starting_with)

    def _phrases_starting_with(self, word: str) -> list[_ListedPhrase]:
        """Return the phrases whose first word is `word`, or is a prefix of it that ends in *."""
        spellings = [word, *[word[:end] + "*" for end in range(3, len(word) + 1)]]
        return [entry for spelling in spellings for entry in self._by_first_word.get(spelling, ())]

    def phrases(self, words: Sequence[str]) -> Iterator[Phrase]:
        """Yield the `words`, as `words_in` gives them, grouped into phrases with their cues and topics.

        At each place the longest listed phrase is taken. A word that starts none is yielded alone, with no cue or
        topic.
        """
        at = 0
        while at < len(words):
            if not (listed := self._starting_with(words[at])):  # As for most words.
                yield Phrase(words[at])
                at += 1
                continue
            found = [each for each in listed if _matches(each.words, words, at)]
            length = max([len(each.words) for each in found], default=1)
            found = [each for each in found if len(each.words) == length]
            cues = frozenset(cast(Cue, each.key) for each in found if each.table == "cues")
            topics = frozenset(cast(Topic, each.key) for each in found if each.table == "topics")
            yield Phrase(" ".join(words[at : at + length]), cues, topics)
            at += length


def _matches(phrase: Sequence[str], words: Sequence[str], at: int) -> bool:
    """True if the words from `at` on spell the phrase, given that its first word is known to match."""
    return len(phrase) == 1 or (
        at + len(phrase) <= len(words)
        and all(
            word.startswith(listed[:-1]) if listed[-1] == "*" else word == listed
            for listed, word in zip(phrase[1:], words[at + 1 : at + len(phrase)], strict=True)
        )
    )


@lru_cache(maxsize=16)
def word_list(language: str) -> WordList:
    """Return the cached `WordList` of keywords for a language, such as "english"."""
    return WordList(language)
