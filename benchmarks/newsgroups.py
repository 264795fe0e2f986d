"""Posts of 20 Newsgroups, and the word vectors to read them with."""

import tarfile
from pathlib import Path, PurePosixPath

import numpy as np

import wasserlearn as wl

TWO_GROUPS = ("alt.atheism", "sci.space")


def posts(folder, groups=TWO_GROUPS, n=None, seed=0):
    """``n`` posts at random and their groups, without the headers, which name the group."""
    texts, labels = [], []
    with tarfile.open(Path(folder) / "20news-bydate.tar.gz") as archive:
        for member in archive:
            group = PurePosixPath(member.name).parent.name
            if member.isfile() and (groups is None or group in groups):
                post = archive.extractfile(member).read().decode("latin-1")
                texts.append(post.partition("\n\n")[2])
                labels.append(group)
    chosen = np.random.default_rng(seed).permutation(len(texts))[:n]
    return [texts[row] for row in chosen], np.array(labels)[chosen]


def glove(folder):
    return wl.load_word_vectors(Path(folder) / "glove.6B.50d.top100k.bin")
