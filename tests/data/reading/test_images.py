import os

import numpy as np
import pytest

import wasserlearn as wl
from wasserlearn.data.reading import images


def test_class_folders_give_text_labels_in_natural_order(tmp_path, save):
    for name in ["007/10.png", "007/2.png", "=1+1/deeper/a.png"]:
        save(name)
    data = wl.load_images(tmp_path)
    assert data.names == ["007/2.png", "007/10.png", "=1+1/deeper/a.png"]
    assert data.labels.tolist() == ["007", "007", "=1+1"]
    assert data.samples.shape == (3, 30, 24)


def test_images_are_found_by_content_and_the_rest_is_listed(tmp_path, save):
    whole = save("a/x.PNG").read_bytes()
    save("b/no_extension")
    save("b/really_a_gif.txt", format="GIF")
    junk = ["a/.DS_Store", "a/._x.png", "a/Thumbs.db", "README", "b/notes.png"]
    for name in junk:
        (tmp_path / name).write_bytes(b"not an image")
    (tmp_path / "a/cut.png").write_bytes(whole[: len(whole) // 2])
    data = wl.load_images(tmp_path)
    assert data.names == ["a/x.PNG", "b/no_extension", "b/really_a_gif.txt"]
    assert set(data.skipped) == {*junk, "a/cut.png"}
    assert "damaged" in data.skipped["a/cut.png"]
    assert "not a PNG" in data.skipped["README"]


@pytest.mark.skipif(os.name != "posix", reason="needs links and pipes")
def test_loops_pipes_and_broken_links_do_not_hang(tmp_path, save):
    save("a/x.png")
    (tmp_path / "a/up").symlink_to(tmp_path)
    (tmp_path / "a/gone").symlink_to(tmp_path / "nowhere")
    (tmp_path / "a/self").symlink_to(tmp_path / "a/self")
    (tmp_path / "a/above").symlink_to(tmp_path.parent)
    os.mkfifo(tmp_path / "a/pipe")
    data = wl.load_images(tmp_path)
    assert data.names == ["a/x.png"]
    assert set(data.skipped) == {"a/up", "a/gone", "a/self", "a/above", "a/pipe"}


@pytest.mark.skipif(os.name != "posix", reason="needs links")
def test_links_are_followed_but_add_no_copies(tmp_path, save):
    for name in ["data/a/1", "data/b/1", "elsewhere/1"]:
        save(name)
    for link, target in [("a/b", "data/b"), ("0", "data/a"), ("c", "elsewhere")]:
        (tmp_path / "data" / link).symlink_to(tmp_path / target)
    assert wl.load_images(tmp_path / "data").names == ["a/1", "b/1", "c/1"]
    (tmp_path / "data/train").symlink_to(tmp_path / "data/b")
    (tmp_path / "data/test").symlink_to(tmp_path / "data/a")
    assert wl.load_images(tmp_path / "data").names == ["train/1"]


def test_a_locked_folder_is_listed(tmp_path, save, monkeypatch):
    def scandir(path, scan=os.scandir):
        if path.endswith("found"):
            raise PermissionError(13, "Permission denied")
        return scan(path)

    save("a/1.png")
    save("lost+found/1.png")
    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", scandir)
        skipped = wl.load_images(tmp_path).skipped
    assert skipped == {"lost+found": "cannot be opened: permission denied."}


@pytest.mark.parametrize(
    ("names", "labels"),
    [
        ("images/cat/1 images/dog/1 notes/1.xml notes/2.xml", "cat dog"),
        ("cat/1 dog/1 a.xml b.xml c.xml", "cat dog"),
        ("1 2 boxes/1.xml boxes/2.xml boxes/3.xml", None),
        ("faces/a.1 faces/a.2 faces/b.1 faces/b.2 about.xml", "a a b b"),
        ("bullet_train/1 cat/1 dog/1 test_tube/1", "bullet_train cat dog test_tube"),
        ("car/1 train/1", "car train"),
    ],
)
def test_only_folders_with_images_decide_the_labels(tmp_path, save, names, labels):
    for name in names.split():
        path = save(name)
        if path.suffix == ".xml":
            path.write_text("<box/>")
    data = wl.load_images(tmp_path)
    assert set(data.skipped) == {name for name in names.split() if name.endswith(".xml")}
    assert (data.labels if data.labels is None else " ".join(data.labels)) == labels


@pytest.mark.parametrize(
    ("train", "test"),
    [
        ("training_set/{}", "test_set/{}"),
        ("TrainImages/{}", "test1/{}"),
        ("seg_train/seg_train/{}", "seg_test/seg_test/{}"),
        ("{}/train", "{}/test"),
        ("{}_train", "{}_test"),
        ("train-{}", "val-{}"),
    ],
)
def test_parts_are_never_mixed_however_they_are_laid_out(tmp_path, save, train, test):
    for part, layout in [("train", train), ("test", test)]:
        for label in ["cat", "dog"]:
            save(f"{layout.format(label)}/{part}.png")
    for part in ["train", "test"]:
        data = wl.load_images(tmp_path, part=part)
        assert [name.rpartition("/")[2] for name in data.names] == [f"{part}.png"] * 2
        assert data.labels.tolist() == ["cat", "dog"]


def test_a_part_is_no_label_and_a_class_may_lack_one(tmp_path, save):
    for name in ["a/train/x/1", "a/test/1", "b/x/train/1", "b/x/test/1", "b/y/train/1"]:
        save(name)
    assert wl.load_images(tmp_path / "a", part="test").labels is None
    assert wl.load_images(tmp_path / "b", part="test").names == ["x/test/1"]
    assert wl.load_images(tmp_path / "b").labels.tolist() == ["x", "y"]


def test_mixed_sizes_and_depths(tmp_path, save, glyph):
    save("a.png")
    save("b.png", glyph[:20].astype(np.uint16) * 200)
    data = wl.load_images(tmp_path)
    assert data.labels is None
    assert [(image.shape, image.max()) for image in data.samples] == [
        ((30, 24), 255),
        ((20, 24), 51000),
    ]


def test_a_loose_image_never_becomes_a_class(tmp_path, save):
    for name in ["a/1.png", "b/1.png", "loose.png"]:
        save(name)
    assert list(wl.load_images(tmp_path).skipped) == ["loose.png"]
    assert wl.load_images(tmp_path, keep_unlabelled=True).labels.tolist() == ["a", "b", ""]


def test_a_flat_folder_with_an_annex_stays_whole(tmp_path, save):
    for name in ["1.png", "2.png", "old/1.png"]:
        save(name)
    data = wl.load_images(tmp_path)
    assert len(data) == 3
    assert data.labels is None


@pytest.mark.parametrize("part", ["train", "test"])
def test_wrapping_folders_and_parts_are_not_classes(tmp_path, save, part):
    for name in ["train/cat/1", "train/dog/1", "test/cat/1", "test/dog/1", "val/cat/1"]:
        save(f"archive/{name}")
    data = wl.load_images(tmp_path, part=part)
    assert data.names == [f"archive/{part}/cat/1", f"archive/{part}/dog/1"]
    assert data.labels.tolist() == ["cat", "dog"]
    assert part in data.notes[0]


def test_val_serves_as_the_test_part(tmp_path, save):
    for name in ["train/cat/1", "train/dog/1", "val/cat/1", "val/dog/1"]:
        save(name)
    assert wl.load_images(tmp_path, part="test").names == ["val/cat/1", "val/dog/1"]


@pytest.mark.parametrize(
    ("names", "labels"),
    [
        ("s01.happy s01.sad s02.gif s02.happy s02.sad", "s01 s01 s02 s02 s02"),
        ("s01.happy s01.sad s02.happy s02.sad s03.gif", None),
        ("s01.happy s01.sad s02.happy s02.sad", "s01 s01 s02 s02"),
        ("faces/s01.happy faces/s01.sad faces/s02.happy faces/s02.sad", "s01 s01 s02 s02"),
        ("cat.1.jpg cat.2.jpg dog.1.jpg dog.2.jpg", "cat cat dog dog"),
        ("obj1__0.png obj1__5.png obj2__0.png obj2__5.png", "obj1 obj1 obj2 obj2"),
        ("a.png a.jpg b.png b.jpg", None),
        ("scan.1.png scan.2.png", None),
        ("2023.01.png 2023.02.png 2024.01.png 2024.02.png", None),
    ],
)
def test_labels_from_names_only_where_all_agree(tmp_path, save, names, labels):
    for name in names.split():
        folder = save(name).parent
    (folder / "Readme.txt").write_text("About these images")
    data = wl.load_images(tmp_path)
    assert len(data) == len(names.split())
    assert (data.labels if data.labels is None else " ".join(data.labels)) == labels


def test_table_of_files(tmp_path, save):
    save("pictures/a.png")
    save("pictures/b.png")
    rows = "file,label,group\npictures\\b.png,007,p1\ngone.png,x,p1\npictures/a.png,NA,p2\n"
    (tmp_path / "t.csv").write_text(rows)
    data = wl.load_images(tmp_path / "t.csv")
    assert data.labels.tolist() == ["007", "NA"]
    assert data.groups.tolist() == ["p1", "p2"]
    assert "no such file" in data.skipped["gone.png"]


def test_chunks_add_up_to_the_whole(tmp_path, save, glyph, monkeypatch):
    monkeypatch.setattr(images, "_FILES_PER_CHUNK", 3)
    for index in range(8):
        save(f"{index % 2}/{index}.png", np.roll(glyph, index))
    for index in range(5):
        (tmp_path / f"1/z{index}.txt").write_text("junk")
    chunks, whole = list(wl.iter_images(tmp_path)), wl.load_images(tmp_path, n_jobs=1)
    assert [len(chunk) for chunk in chunks] == [3, 3, 2, 0]
    np.testing.assert_array_equal(np.concatenate([c.samples for c in chunks[:3]]), whole.samples)
    assert [name for chunk in chunks for name in chunk.skipped] == list(whole.skipped)


def test_arrays_are_streamed_in_chunks_too(tmp_path, monkeypatch):
    monkeypatch.setattr(images, "_ROWS_PER_CHUNK", 4)
    np.savez(tmp_path / "a.npz", images=np.ones((6, 5, 5)), labels=np.arange(6))
    assert [c.labels.tolist() for c in wl.iter_images(tmp_path / "a.npz")] == [[0, 1, 2, 3], [4, 5]]


def test_nothing_to_read(tmp_path):
    with pytest.raises(FileNotFoundError, match="no file or folder"):
        wl.load_images(tmp_path / "missing")
    with pytest.raises(ValueError, match="no usable images"):
        wl.load_images(tmp_path)
    (tmp_path / "photo.heic").write_bytes(b"0123456789")
    with pytest.raises(ValueError, match=r"photo\.heic is not a PNG"):
        wl.load_images(tmp_path)


def test_dropping_samples_keeps_rows_together(tmp_path, save):
    for name in ["a/1.png", "b/2.png", "c/3.png"]:
        save(name)
    rest = wl.load_images(tmp_path).without({1: "is odd."})
    assert (rest.names, rest.labels.tolist()) == (["a/1.png", "c/3.png"], ["a", "c"])
    assert len(rest.samples) == len(rest.pixel_sizes) == 2
    assert rest.skipped == {"b/2.png": "is odd."}
