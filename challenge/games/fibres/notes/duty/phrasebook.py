"""The form of a set of wordings."""

from __future__ import annotations

from typing import NamedTuple

Sentences = dict[str, tuple[str, ...]]  # by the kind of remark
Names = dict[str, dict[str, tuple[str, ...]]]  # by the name of a blank, and then by language


class Phrasebook(NamedTuple):
    """A sentence is in Japanese if it has kana, in English if it is ASCII, and else in Chinese.

    A line break in it hands over to another speaker, and a line that starts with "?" is the hesitant speaker's.
    Its blanks are those of `names`, and those that `writing.py` fills.
    """

    sentences: Sentences
    names: Names
    speakers: tuple[str, ...]
    code_phrases: tuple[str, ...]  # a card gives four of them a meaning
    emoticons: tuple[str, ...]
    asides: tuple[str, ...]
    cipher_hints: tuple[str, ...]
    morse_signs: tuple[tuple[str, str], ...]
    other_sentences: Sentences  # a reworded log has these in place of the usual ones of their kinds
    other_names: Names

    def reworded(self) -> Phrasebook:
        return self._replace(sentences={**self.sentences, **self.other_sentences}, names=self.other_names)
