"""Texts to weighted clouds of word vectors."""

import re
import string
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, filterfalse, repeat
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from wasserlearn.core.validation import SampleError, check_choice, check_count
from wasserlearn.data.cooccurrence import learn_vectors
from wasserlearn.data.measures import Measure

# A letter, then letters and digits. `\w` alone would break words at accents and vowel signs.
_MARKS = r"\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u064b-\u065f\u0900-\u0963\u0970-\u0e4e"
_WORD = re.compile(rf"[^\W\d][\w{_MARKS}]*")
_SOFT_HYPHEN = "\xad"
_CONTRACTED = "aren couldn didn doesn don hadn hasn haven isn ll shouldn ve wasn weren wouldn"
_ENGLISH = ENGLISH_STOP_WORDS | {*_CONTRACTED.split(), *string.ascii_lowercase}
_PAPERS_MIN_COUNT = 5
_LEAST_COVERAGE = 0.8
_NO_WORD = "has no known word that is neither a stop word nor too rare. Leave it out."


class DocumentMeasures(TransformerMixin, BaseEstimator):
    """Turn each text into a :class:`Measure`: its words' vectors, weighted by their use.

    Parameters
    ----------
    vectors : mapping from word to vector, optional
        Such as :func:`load_word_vectors` returns, or a dict. By default, vectors are learned
        from the texts given to ``fit``.
    weighting : {"count", "tfidf"}
    min_count : int or "auto"
        Words that occur less often in the texts given to ``fit`` are dropped. With given vectors
        and a count of 1, words that ``fit`` never saw are kept too. ``"auto"`` is 1 for given
        vectors. For learned ones it is 5, or less where that would empty a small corpus.
    max_words : int or None
        Only this many of a text's most frequent words are kept.
    stop_words : "english", list of str, or None

    Attributes
    ----------
    words_ : list of str
        The vocabulary of the texts given to ``fit``.
    vectors_ : ndarray of shape (len(words_), 50), or None
        The learned vectors; None where they were given.
    document_counts_ : ndarray of shape (len(words_),)
        How many of the ``n_documents_`` texts hold each word.
    n_documents_ : int
    """

    def __init__(
        self,
        vectors: Any = None,
        weighting: str = "count",
        min_count: int | str = "auto",
        max_words: int | None = 500,
        stop_words: str | Iterable[str] | None = "english",
    ) -> None:
        self.vectors = vectors
        self.weighting = weighting
        self.min_count = min_count
        self.max_words = max_words
        self.stop_words = stop_words

    def fit(self, X: Iterable[str], y: Any = None) -> Self:
        """Choose the vocabulary, and learn its vectors if none were given."""
        self._check_options()
        texts = list(self._tokens(X))
        totals = Counter(chain.from_iterable(texts))
        if self.vectors is None and self.min_count == "auto":
            kept = _frequent_words(texts, totals)
        else:
            least = 1 if self.min_count == "auto" else int(self.min_count)
            kept = {word for word, count in totals.items() if count >= least}
        if self.vectors is not None:
            kept = {word for word in kept if self._given_vector(word) is not None}
        if not kept and not self._takes_new_words():
            raise ValueError(
                "No word is left of these texts. Check that they hold words, and try "
                "min_count=1 or stop_words=None."
            )
        self.words_ = sorted(kept)
        numbers = {word: number for number, word in enumerate(self.words_)}
        known = [[numbers[word] for word in text if word in numbers] for text in texts]
        self.vectors_ = learn_vectors(known, len(kept)) if self.vectors is None else None
        uses = np.array([number for text in known for number in set(text)], np.int64)
        self.document_counts_ = np.bincount(uses, minlength=len(kept))
        self.n_documents_ = len(texts)
        return self

    def transform(self, X: Iterable[str]) -> list[Measure]:
        """A measure for each text, with weights that sum to 1 and the words as its ``names``.

        A text with no known word raises a :class:`SampleError`; see :meth:`problems`.
        """
        bags, words, vectors, rarities = self._bags(X)
        measures = []
        for index, (rows, counts) in enumerate(bags):
            if not len(rows):
                raise SampleError(index, _NO_WORD)
            weights = counts * (rarities[rows] if self.weighting == "tfidf" else 1)
            measures.append(Measure(vectors[rows], weights / weights.sum(), words[rows]))
        return measures

    def problems(self, X: Iterable[str]) -> dict[int, str]:
        """Why ``transform`` would refuse each text that it cannot use, by index."""
        return {
            index: _NO_WORD for index, (rows, _) in enumerate(self._bags(X)[0]) if not len(rows)
        }

    def _bags(
        self, X: Iterable[str]
    ) -> tuple[list[tuple[np.ndarray, np.ndarray]], np.ndarray, np.ndarray, np.ndarray]:
        """Each text's rows and counts, then the rows' words, vectors and inverse frequencies."""
        check_is_fitted(self)
        texts = [Counter(text) for text in self._tokens(X)]
        numbers = {word: number for number, word in enumerate(self.words_)}
        seen = sorted(set().union(*texts))
        words = seen if self._takes_new_words() else [word for word in seen if word in numbers]
        if self.vectors_ is None:
            words, vectors = self._given_vectors(words)
        else:
            vectors = self.vectors_[[numbers[word] for word in words]]
        uses = np.append(self.document_counts_, 0)[[numbers.get(word, -1) for word in words]]
        # Smoothed as in scikit-learn, so that a word found in every text still has weight.
        rarities = np.log((1 + self.n_documents_) / (1 + uses)) + 1
        row_of = {word: row for row, word in enumerate(words)}
        bags = []
        for text in texts:
            rows = np.fromiter(map(row_of.get, text, repeat(-1)), np.int64, len(text))
            counts = np.fromiter(text.values(), np.int64, len(text))
            ranked = np.lexsort((rows, -counts))
            top = ranked[rows[ranked] >= 0][: self.max_words]
            bags.append((rows[top], counts[top]))
        return bags, np.array(words, object), vectors, rarities

    def _tokens(self, X: Iterable[str]) -> Iterator[list[str]]:
        if isinstance(X, str) or getattr(X, "ndim", 1) != 1:
            raise ValueError(
                "Expected a list of texts. Put one text in a list; of a table, give a column."
            )
        stop = (
            _ENGLISH
            if isinstance(self.stop_words, str)
            else {word.lower() for word in self.stop_words or ()}
        )
        for index, text in enumerate(X):
            if not isinstance(text, str):
                raise SampleError(index, f"is a {type(text).__name__}, not a text. Leave it out.")
            plain = unicodedata.normalize("NFKC", text).lower().replace(_SOFT_HYPHEN, "")
            words = _WORD.findall(plain.replace("_", " "))
            yield list(filterfalse(stop.__contains__, words))

    def _takes_new_words(self) -> bool:
        return self.vectors is not None and self.min_count in ("auto", 1)

    def _given_vector(self, word: str) -> Any:
        """Some published vectors know a word only as "Paris" or "NASA"."""
        for form in (word, word.title(), word.upper()):
            if form in self.vectors:
                return self.vectors[form]
        return None

    def _given_vectors(self, words: list[str]) -> tuple[list[str], np.ndarray]:
        found = {word: v for word in words if (v := self._given_vector(word)) is not None}
        if len({np.shape(vector) for vector in found.values()}) > 1:
            raise ValueError("The word vectors differ in length. Give vectors of one model.")
        return list(found), np.array(list(found.values()))

    def _check_options(self) -> None:
        check_choice("weighting", self.weighting, ("count", "tfidf"))
        if self.max_words is not None:
            check_count("max_words", self.max_words)
        if self.min_count != "auto":
            check_count("min_count", self.min_count)
        if isinstance(self.stop_words, str):
            check_choice("stop_words", self.stop_words, ["english"])
        is_mapping = hasattr(self.vectors, "__getitem__") and not isinstance(
            self.vectors, str | list | np.ndarray
        )
        if self.vectors is not None and not is_mapping:
            raise ValueError(
                "vectors must map words to vectors. Read a file with load_word_vectors."
            )

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        tags.input_tags.string = True
        return tags


def _frequent_words(texts: list[list[str]], totals: Counter[str]) -> set[str]:
    """Drop rare words only while most of the corpus remains, and never all of a text's words."""
    counts = np.array(list(totals.values()))
    least = _PAPERS_MIN_COUNT
    while counts[counts >= least].sum() < _LEAST_COVERAGE * counts.sum():
        least -= 1
    frequent = {word for word, count in totals.items() if count >= least}
    return frequent.union(*(text for text in texts if frequent.isdisjoint(text)))
