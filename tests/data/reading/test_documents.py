import json

import pytest

import wasserlearn as wl
from wasserlearn.data.reading.documents import holds_documents


@pytest.fixture
def folder(tmp_path):
    files = {"a/1.txt": b"caf\xc3\xa9", "a/2": b"cr\xe8me", "b/3.txt": b"", "b/4.pdf": b"%PDF-1.4"}
    for name, content in (files | {"b/5.bin": bytes(range(256)), "README": b"About"}).items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content)
    return tmp_path


def test_folder(folder):
    data = wl.load_documents(folder)
    assert data.samples == ["café", "crème", ""]
    assert data.labels.tolist() == ["a", "a", "b"]
    assert set(data.skipped) == {"b/4.pdf", "b/5.bin", "README"}
    assert holds_documents(folder)


def test_table_of_text_files(folder):
    (folder / "t.tsv").write_text("file\tlabel\na/2\tx\nmissing\ty\n")
    data = wl.load_documents(folder / "t.tsv")
    assert (data.samples, list(data.skipped)) == (["crème"], ["missing"])
    assert holds_documents(folder / "t.tsv")


def test_json_lines(tmp_path):
    records = [{"Text": "one\u2028line", "label": 0}, {"text": "two", "label": None, "other": []}]
    lines = [json.dumps(record, ensure_ascii=False) for record in records]
    (tmp_path / "d.jsonl").write_text("\r\n\r\n".join(lines), "utf-8-sig")
    data = wl.load_documents(tmp_path / "d.jsonl", keep_unlabelled=True)
    assert (data.samples, data.labels.tolist()) == (["one\u2028line", "two"], ["0", ""])


@pytest.mark.parametrize("line", ['{"text": "cut', "[1]", '{"body": "x"}', '{"text": ["x"]}'])
def test_a_bad_json_line_is_named(tmp_path, line):
    (tmp_path / "d.jsonl").write_text('{"text": "fine"}\n' + line)
    with pytest.raises(ValueError, match="Line 2 of"):
        wl.load_documents(tmp_path / "d.jsonl")


def test_nan_in_json_is_a_missing_value(tmp_path):
    (tmp_path / "d.jsonl").write_text('{"text": "a", "label": "x"}\n{"text": "b", "label": NaN}')
    assert list(wl.load_documents(tmp_path / "d.jsonl").skipped) == ["d.jsonl:2"]


def test_a_primary_key_column_does_not_make_a_zip_file(tmp_path):
    (tmp_path / "t.csv").write_text("PK,text\n1,hello\n")
    assert holds_documents(tmp_path / "t.csv")


def test_images_with_annotations_or_captions_are_not_documents(tmp_path, save):
    for index in range(30):
        save(f"{index}.png").with_suffix(".txt").write_text("a caption")
    (tmp_path / "t.csv").write_text("file,text\n0.png,a caption\n")
    assert not any(holds_documents(tmp_path / name) for name in ["", "t.csv", "0.png"])
