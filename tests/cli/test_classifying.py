"""The commands fit, predict, evaluate and demo, on real files."""

import base64
import csv
import io
import re
import shlex
import shutil
from pathlib import Path

import numba
import numpy as np
import pytest
from PIL import Image

import wasserlearn as wl
from wasserlearn.cli.terminal import noting_compilation
from wasserlearn.data.synthetic import make_digits

IMAGES, DIGITS = make_digits()
QUICK = ("--method", "subspace")
NAMES = ["=1+1", "<b>", "007"]


def write_digits(folder, rows=slice(12), names=NAMES):
    for digit, name in enumerate(names):
        (folder / name).mkdir(parents=True)
        for index, image in enumerate(IMAGES[digit == DIGITS][rows]):
            Image.fromarray(255 - image).save(folder / name / f"{index}.png")
    return folder


def by_file(text):
    return {row["file"]: row for row in csv.DictReader(io.StringIO(text))}


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def model(run):
    assert run("fit", write_digits(Path("train"), slice(8)), "-o", "model", *QUICK).code == 0
    return "model"


@pytest.mark.parametrize("method", ["transport", "subspace"])
def test_fit_then_predict_gives_the_answers_of_python(run, method):
    train, new = write_digits(Path("train")), write_digits(Path("new"), slice(12, 22))
    fitted = run("fit", train, "-o", "model", "--method", method)
    assert fitted.out == ""
    assert "light" in fitted.err
    assert "alpha of 0.05 or more" in fitted.err

    rows = list(by_file(run("predict", "model", new).out).values())
    images = wl.load_images(new)
    labels, p_values = wl.load("model").assess(images.samples)
    assert np.mean(labels == images.labels) >= 0.9
    assert [row["label"] for row in rows] == [label.replace("=", "'=") for label in labels]
    assert [row["file"] for row in rows] == [name.replace("=", "'=") for name in images.names]
    np.testing.assert_allclose([float(row["p_value"]) for row in rows], p_values, rtol=1e-5)
    assert [row["known"] for row in rows] == ["true" if p > 0.05 else "false" for p in p_values]


def test_fit_passes_its_options_on_and_saves_a_quiet_model(run):
    write_digits(Path("train"), slice(2))
    run("fit", "train", "-o", "model", "--rotation", 20, "--background", "light", "--pose", "frame")
    options = wl.load("model").estimator_.get_params()
    assert options["pose"] == "frame"
    assert (options["rotation"], options["background"], options["verbose"]) == (20, "light", False)


def test_every_image_gets_a_row_and_other_files_get_none(run):
    run("fit", write_digits(Path("train"), slice(8)), "-o", "model")
    new = Path("new")
    new.mkdir()
    for name in ("good.PNG", "no-extension"):
        shutil.copy("train/007/0.png", new / name)
    for name in (".DS_Store", "._good.png", "Thumbs.db", "README"):
        (new / name).write_text("not an image")
    (new / "cut.png").write_bytes((new / "good.PNG").read_bytes()[:100])
    (new / "empty.png").touch()
    Image.new("L", (32, 32), 0).save(new / "black.png")
    Image.new("F", (32, 32), np.nan).save(new / "nan.tif")
    Image.fromarray(IMAGES[0] - np.float32(9)).save(new / "negative.tif")
    Image.new("L", (32, 32), 255).save(new / "white.png")
    noise = np.random.default_rng(0).integers(256, size=(32, 32), dtype=np.uint8)
    Image.fromarray(noise).save(new / "noise.png")

    result = run("predict", "model", new, "-o", "out.csv")
    assert (result.code, result.out) == (0, "")
    known = {name: row["known"] for name, row in by_file(Path("out.csv").read_text()).items()}
    broken = ["cut.png", "empty.png", "black.png", "nan.tif", "negative.tif"]
    unknown = dict.fromkeys([*broken, "white.png", "noise.png"], "false")
    assert known == {"good.PNG": "true", "no-extension": "true", **unknown}
    assert all(name in result.err for name in [*broken, "README", "Thumbs.db"])


def test_fit_names_a_blank_image_and_carries_on(run):
    write_digits(Path("train"), slice(3))
    Image.new("L", (32, 32), 0).save("train/007/black.png")
    Image.new("L", (32, 32), 255).save("train/007/white.png")
    result = run("fit", "train", "-o", "model")
    assert result.code == 0
    assert "007/black.png" in result.err
    assert "007/white.png" in result.err
    assert "from 9 images" in result.err


def test_known_is_empty_where_there_are_too_few_training_images(run, model):
    assert "too few" in run("fit", write_digits(Path("few"), slice(1)), "-o", "few.model").err
    for arguments in (["few.model"], [model, "--alpha", 0.001]):
        result = run("predict", *arguments, "train/007/0.png")
        row = by_file(result.out)["0.png"]
        assert (result.code, row["label"], row["known"]) == (0, "007", "")
        assert "Too few training images" in result.err


def test_a_plain_classifier_from_python_gives_labels_alone(run):
    wl.save(wl.RadonSubspaceClassifier().fit(IMAGES[:30], DIGITS[:30]), "model")
    np.save("new.npy", IMAGES[:2])
    assert [row[1:] for row in csv.reader(run("predict", "model", "new.npy").out.splitlines())] == [
        ["label", "p_value", "known"],
        ["0", "", ""],
        ["1", "", ""],
    ]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("fit missing -o out", "missing"),
        ("fit train/007 -o out", "no labels"),
        ("fit train -o nowhere/out", "no folder"),
        ("fit train -o out --method subspace --rotation 5", "--method transport"),
        ("predict missing train", "missing"),
        ("predict train train", "train"),
        ("predict train/007/0.png train", "not a wasserlearn model"),
        ("predict model missing", "missing"),
        ("predict model train --alpha 5", "between 0 and 1"),
        ("predict model train -o model", "also an input"),
        ("evaluate train -o out.csv", ".html"),
        ("demo -o model", "is a file"),
    ],
)
def test_an_error_is_one_message_and_changes_nothing(run, model, command, message):
    before = {path: path.stat().st_mtime_ns for path in Path().rglob("*")}
    result = run(*command.split())
    assert (result.code, result.out) == (1, "")
    assert re.fullmatch(f"Error: .*{message}.*\n", result.err)
    assert {path: path.stat().st_mtime_ns for path in Path().rglob("*")} == before


def test_the_report_is_self_contained_and_labels_stay_text(run):
    write_digits(Path("train"))
    Path("train/007/0.png").rename("train/<b>/<script>.png")
    result = run("evaluate", "train", *QUICK)
    assert re.match(r"Accuracy: [\d.]+% in 36 tests", result.out)
    page = Path("evaluation.html").read_text(encoding="utf-8")
    assert "&lt;b&gt;/&lt;script&gt;.png" in page
    assert "<script" not in page
    assert "<td>007</td>" in page
    assert set(re.findall(r'(?:src|href)="(.{5})', page)) == {"data:"}
    figures = re.findall(r"svg\+xml;base64,([^\"]+)", page)
    assert len(figures) == 4
    assert b">&lt;b&gt;<" in base64.b64decode(figures[1])


def test_evaluate_works_on_four_images(run):
    write_digits(Path("train"), slice(2), NAMES[:2])
    assert "in 4 tests" in run("evaluate", "train").out
    assert "too few images to tell" in Path("evaluation.html").read_text(encoding="utf-8")


def test_evaluate_warns_of_duplicates_across_a_given_split(run):
    train, test = write_digits(Path("train"), slice(4)), write_digits(Path("test"), slice(3, 6))
    warning = "duplicates of training images: 3 of 9"
    assert warning in run("evaluate", train, "--test", test, "-o", "out.html", *QUICK).err
    assert warning in Path("out.html").read_text(encoding="utf-8")


def test_evaluate_keeps_a_tables_groups_together(run):
    write_digits(Path("train"), slice(4))
    rows = [f"train/{name}/{index}.png,{name},p{index % 2}" for name in NAMES for index in range(4)]
    Path("table.csv").write_text("\n".join(["file,label,group", *rows]))
    run("evaluate", "table.csv", *QUICK)
    assert "in each of 2 stratified splits" in Path("evaluation.html").read_text(encoding="utf-8")


def test_the_demo_replaces_nothing_and_its_next_command_works(run):
    mine = Path("wasserlearn-demo/map.html")
    mine.parent.mkdir()
    mine.write_text("mine")
    lines = run("demo").out.splitlines()
    assert list(mine.parent.iterdir()) == [mine]
    assert mine.read_text() == "mine"
    assert [Path(line.strip()).is_file() for line in lines if ".html" in line] == [True, True]

    right, _, caught = map(float, re.findall(r"([\d.]+)%", "\n".join(lines)))
    assert right > 85
    rows = by_file(run(*shlex.split(lines[-1])[1:]).out).values()
    assert 100 * np.mean([row["known"] == "false" for row in rows]) == pytest.approx(caught)


def test_compiling_is_noted_once_and_only_when_it_happens(capsys):
    double = numba.njit(lambda number: 2 * number)
    for n_notes in (1, 0):
        with noting_compilation():
            assert double(1) + double(1.0) == 4
        assert capsys.readouterr().err.count("Compiling") == n_notes


def test_an_output_never_replaces_an_image(run, model):
    victim = Path("train", "007", "0.png")
    before = victim.read_bytes()
    assert "is an image" in run("fit", "train", "-o", victim).err
    assert "is an image" in run("predict", model, "train", "-o", victim).err
    assert victim.read_bytes() == before


def test_a_class_may_be_named_unknown(run):
    train = write_digits(Path("train"), names=["unknown", "b"])
    assert "Classes: 2 (b, unknown)" in run("fit", train, "-o", "model", *QUICK).err
    row = by_file(run("predict", "model", train).out)["unknown/0.png"]
    assert (row["label"], row["known"]) == ("unknown", "true")
