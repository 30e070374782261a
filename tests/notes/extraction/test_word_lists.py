"""The word lists use only the cues and topics that the code knows. A misspelt key would be ignored in silence."""

import tomllib
from pathlib import Path
from typing import get_args

import pytest

from derivations.notes.extraction import word_lists
from derivations.notes.facts import Topic

FILES = sorted(Path(word_lists.__file__).with_name("words").glob("*.toml"))


@pytest.mark.parametrize("path", FILES, ids=[path.stem for path in FILES])
def test_every_key_is_a_known_cue_or_topic(path):
    tables = tomllib.loads(path.read_text("utf-8"))
    assert tables["cues"].keys() <= set(get_args(word_lists.Cue))
    assert tables["topics"].keys() <= set(get_args(Topic))


def test_the_longest_listed_phrase_is_taken():
    phrases = word_lists.word_list("english").phrases(["let", "us", "ponder"])
    assert [(each.text, set(each.cues)) for each in phrases] == [("let us", {"none"}), ("ponder", set())]
