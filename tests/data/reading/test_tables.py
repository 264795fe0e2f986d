import pytest

import wasserlearn as wl

CLEAN = 'text,label\n"Crème, brûlée",año\n"She said ""µ""\nand left",007\nnull,NA\n'
TEXTS, LABELS = ["Crème, brûlée", 'She said "µ"\nand left', "null"], ["año", "007", "NA"]


@pytest.fixture
def load(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "table.csv").write_bytes(text.encode(encoding))
        return wl.load_documents(tmp_path / "table.csv")

    return read


def separated(delimiter):
    return CLEAN.replace(",", delimiter).replace(f"{delimiter} ", ", ")


@pytest.mark.parametrize(
    "text",
    [
        separated(";"),
        separated("\t"),
        "sep=;\n" + separated(";"),
        "Text\n" + CLEAN,
        "File,survey.xlsx\n" + CLEAN,
        "Survey of 2024,\n\n" + CLEAN,
        CLEAN.replace("text,label", '"TEXT", Label '),
        CLEAN.replace("año\n", "año\n\n,\n"),
        CLEAN.replace("año\n", "año\ntext,label\n"),
        CLEAN.replace("año\n", "año,,\r\n"),
        CLEAN.rstrip(),
    ],
)
def test_tables_as_people_save_them(load, text):
    data = load(text)
    assert (data.samples, data.labels.tolist()) == (TEXTS, LABELS)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encodings(load, encoding):
    data = load(CLEAN, encoding)
    assert (data.samples, data.labels.tolist()) == (TEXTS, LABELS)


@pytest.mark.parametrize("label", ["°C", "عن", "كانت"])
def test_valid_utf_8_is_never_taken_for_windows_text(load, label):
    assert set(load("text,label\n" + f"img0,{label}\n" * 4).labels) == {label}


def test_texts_from_one_file_keep_apart(load):
    assert load("file,text\na,one\na,two\nb,three\n").names == ["a", "a:3", "b"]


def test_a_long_text_fits_in_a_cell(load):
    assert len(load("text\n" + "word" * 50_000).samples[0]) == 200_000


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("body,label\nhello,a\n", "no column named 'file'"),
        ("text,label\nhello, world,a\n", "3 cells on line 2"),
        ('text,label\nfine,a\n"open,b\nswallowed,c\n', "quote in the row on line 3"),
        ("text,label,Label\nhello,a,b\n", "more than one column named 'label'"),
        ("text,label\n", "no usable documents"),
    ],
)
def test_ambiguous_tables_name_the_cause(load, text, message):
    with pytest.raises(ValueError, match=message):
        load(text)


def test_texts_are_named_by_their_id_or_their_row_in_the_sheet(load):
    assert load("Title\n" + CLEAN).names == ["table.csv:3", "table.csv:4", "table.csv:5"]
    assert load("ID,text\n007,one\nx,two\n").names == ["007", "x"]
