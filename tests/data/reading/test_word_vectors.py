import gzip
from copy import deepcopy

import numpy as np
import pytest

import wasserlearn as wl
from wasserlearn.data.reading import word_vectors

WORDS = ["the", "café", "#", '"', "1999", "nan"]
MATRIX = np.random.default_rng(0).normal(size=(6, 4)).astype("<f4")
ROWS = list(zip(WORDS, MATRIX, strict=True))
GLOVE = "".join(f"{word} {' '.join(map(str, row))}\n" for word, row in ROWS).encode()
FILES = {
    "glove": GLOVE,
    "windows": b"\xef\xbb\xbf" + GLOVE.replace(b"\n", b"\r\n") + b"\r\n",
    "tabs": GLOVE.replace(b" ", b"\t"),
    "word2vec text": b"6 4\n" + GLOVE,
    "fastText": b"6 4\n" + GLOVE.replace(b"\n", b" \n"),
    "binary": b"6 4\n"
    + b"".join(f"{word} ".encode() + row.tobytes() + b"\n" for word, row in ROWS),
    "packed binary": b"6 4\n" + b"".join(f"{word} ".encode() + row.tobytes() for word, row in ROWS),
    "gzip": gzip.compress(GLOVE, mtime=0),
}


@pytest.fixture
def load(tmp_path):
    def read(data, max_words=None):
        (tmp_path / "vectors").write_bytes(data)
        return wl.load_word_vectors(tmp_path / "vectors", max_words)

    return read


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("piece", [8, 2**18])
def test_formats(load, monkeypatch, name, piece):
    monkeypatch.setattr(word_vectors, "_VALUES_PER_PIECE", piece)
    vectors = load(FILES[name])
    assert list(vectors) == WORDS
    np.testing.assert_array_equal([vectors[word] for word in WORDS], MATRIX)
    assert list(load(FILES[name], max_words=2)) == WORDS[:2]


def test_every_spelling_of_a_number_agrees_with_python(load):
    rng = np.random.default_rng(0)
    values = rng.normal(size=500) * 10.0 ** rng.integers(-30, 30, 500)
    texts = [format(value, form) for value in values for form in ("", "+.3E", ".5f", ".25g")]
    texts += ["0", "-.5", "7.", "1e-999", "007"]
    expected = np.array(list(map(float, texts)), np.float32)
    np.testing.assert_array_equal(load(f"word {' '.join(texts)}".encode())["word"], expected)


def test_words_with_spaces_and_repeated_words(load):
    vectors = load(b"a 1 2\n. . . 3 4\na 5 6\n")
    assert {word: row.tolist() for word, row in vectors.items()} == {"a": [1, 2], ". . .": [3, 4]}


def test_text_with_an_odd_first_row_is_not_taken_for_binary(load):
    for start in [b"new york", b"\nnew york"]:
        vectors = load(b"2 2\n" + start + b" 0.125 0.25\nb 3.125 4.25\n", max_words=1)
        assert vectors["new york"].tolist() == [0.125, 0.25]


def test_vectors_are_read_only_and_never_copied(load):
    vectors = load(GLOVE)
    assert deepcopy(vectors) is vectors
    with pytest.raises(ValueError, match="read-only"):
        vectors["the"][0] = 1


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "does not start like"),
        (b"Dear reader, this is prose.\n", "does not start like"),
        (b"a 1 2\nb 3\n", "line 2 is not a word and 2 numbers"),
        (b"a 1 2\nb 3 4 5\n", "line 2 is not"),
        (b"2 2\na 1 2\nb 3 x\n", "line 3 is not"),
        (b"a 1 2\nb nan 4\n", "line 2 is not"),
        (b"a 1 2\nb - 4e\n", "line 2 is not"),
        (b"a 1 2\nb 1e999 4\n", "NaN or inf in the vector of word 2"),
        (b"7 4\n" + GLOVE, "6 words, but its first line says 7"),
        (b"5 4\n" + GLOVE, "6 words, but its first line says 5"),
        (FILES["binary"][:-5], "5 words, but"),
        (b"5" + FILES["binary"][1:], "more than its first line says"),
        (b"2 2\na 0,125 0,25\nb 0,375 0,75\n", "line 2 is not"),
        (b"a 1 2" + b"\n" * 2000, "blank lines follows line 1"),
        (b"1 999999999\na 1\n", "past the limit of 10,000"),
        (b"999999999999 4\n" + GLOVE, "limit of 16 GB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_name_the_cause(load, data, message):
    with pytest.raises(ValueError, match=message):
        load(data)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ["glove", "fastText", "binary", "gzip"])
def test_damage_is_named_or_leaves_finite_vectors(load, corruptions, name):
    for data in corruptions(FILES[name]):
        try:
            vectors = load(data)
        except ValueError as error:
            assert "vectors " in str(error)
        else:
            assert np.isfinite(vectors.matrix).all()
