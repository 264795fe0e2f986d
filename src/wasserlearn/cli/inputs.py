"""DATA for the commands: read it, drop what cannot be used, and say so."""

from dataclasses import replace
from pathlib import Path

from wasserlearn.cli.terminal import note
from wasserlearn.core.validation import mass_problems
from wasserlearn.data.dataset import Dataset, nothing_to_read
from wasserlearn.data.document_measures import DocumentMeasures
from wasserlearn.data.faces import crop_faces
from wasserlearn.data.foreground import Foreground
from wasserlearn.data.reading.documents import holds_documents, load_documents
from wasserlearn.data.reading.images import load_images
from wasserlearn.data.reading.word_vectors import load_word_vectors
from wasserlearn.data.reducing import reduce_images


def read_images(path: Path, part: str = "train", labelled: bool = False) -> Dataset:
    """The usable images. With ``labelled``, each has a label, and data without any is refused."""
    images = load_images(path, part=part, keep_unlabelled=not labelled, verbose=True)
    return _checked(_usable(images), path, "images", labelled)


def read_samples(
    path: Path,
    vectors: Path | None = None,
    labelled: bool = False,
    for_images: bool = False,
    faces: bool = False,
    raw_texts: bool = False,
) -> Dataset:
    """The usable images, each still in its place on its page, or documents as measures.

    With ``raw_texts``, documents stay texts, for a caller that learns from some of them only.
    With ``for_images``, documents are refused.
    """
    if holds_documents(path):
        if for_images or faces:
            raise ValueError(f"--size and --faces are for images, but {path} holds documents.")
        texts = load_documents(path, keep_unlabelled=not labelled)
        documents = texts if raw_texts else _as_measures(texts, vectors)
        return _checked(documents, path, "documents", labelled)
    if vectors:
        raise ValueError(f"--vectors is for documents, but {path} holds none.")
    images = load_images(path, keep_unlabelled=not labelled, zoom=False, verbose=True)
    images = _usable(images)
    if faces and len(images):
        images = crop_faces(images, verbose=True)
    return _checked(images, path, "images", labelled)


def as_mass(images: Dataset, background: str, size: int | None, jobs: int) -> Dataset:
    """Remove the background, and only then reduce, so that ``--size`` cannot sway what is mass."""
    foreground = Foreground(background, n_jobs=jobs)
    cleaned = foreground.fit_transform(images)
    note(foreground.describe())
    return reduce_images(cleaned, size) if size else cleaned


def _usable(images: Dataset) -> Dataset:
    """A page of one colour is valid mass, but shows nothing to learn from or to compare."""
    flat = [index for index, image in enumerate(images.samples) if image.min() == image.max()]
    blank = dict.fromkeys(flat, "is blank: all its values are equal.")
    return images.without(blank | mass_problems(images.samples))


def _as_measures(texts: Dataset, vectors: Path | None) -> Dataset:
    reader = DocumentMeasures(load_word_vectors(vectors) if vectors else None).fit(texts.samples)
    if not vectors:
        note(
            f"Learned vectors for {len(reader.words_):,} words from these texts. "
            "Published ones (--vectors) know more, above all where texts are few."
        )
    usable = texts.without(reader.problems(texts.samples))
    return replace(usable, samples=reader.transform(usable.samples))


def _checked(data: Dataset, path: Path, kind: str, labelled: bool) -> Dataset:
    if not len(data):
        raise nothing_to_read(path, kind, data.skipped)
    for message in data.notes:
        note(message)
    for name, reason in data.skipped.items():
        note(f"Skipped: {name} {reason}")
    if labelled and data.labels is None:
        raise ValueError(
            f"The {kind} in {path} have no labels. Put each class in a subfolder of its own, "
            "or give a table with a 'label' column."
        )
    return data
