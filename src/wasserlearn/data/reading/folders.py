"""A folder's files, and the labels and parts that its layout gives them."""

import os
import re
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Collection
from pathlib import Path

from wasserlearn.data.reading.listing import PART_WORDS, Entry, Listing, unreadable

_SYSTEM_FILES = {"__macosx", "thumbs.db", "desktop.ini", "@eadir", "$recycle.bin"}
_ALL_PART_WORDS = frozenset().union(*PART_WORDS.values())
_WORD_BREAK = re.compile(r"[\W\d_]+|(?<=[a-z])(?=[A-Z])")
_LABEL_IN_NAME = re.compile(r"([^\W\d_][\w-]*?)(?:(?:\.|__).|$)")
_IMAGE_SUFFIX = re.compile(r"\.(png|jpe?g|tiff?|gif|bmp|p[bgpn]m|webp)$", re.IGNORECASE)
_DIGITS = re.compile(r"\d+")

Folder = tuple[str, ...]
"""The parts of a folder's name below the root."""

Problem = Callable[[str], str | None]
"""Says why the file at a path is no sample, or None if it is one."""


def list_folder(root: Path, part: str, problem: Problem) -> Listing:
    """Every file below ``root``, labelled by its class folder.

    Folders without one sample, such as annotations beside images, are no part of the layout.
    """
    files, skipped = _walk(root)
    for folder, entries in list(files.items()):
        if reasons := _problems_of_all(entries, problem):
            skipped |= reasons
            del files[folder]
    places, notes = _choose_part(list(files), part)
    counts = Counter[Folder]()
    for folder, place in places.items():
        counts[place] += len(files[folder])
    depth = _class_depth(counts)
    is_flat = 2 * sum(n for place, n in counts.items() if len(place) > depth) < counts.total()
    entries = [
        entry._replace(label=place[depth]) if len(place) > depth and not is_flat else entry
        for folder, place in places.items()
        for entry in files[folder]
    ]
    entries.sort(key=lambda entry: _natural(entry.name))
    if len(places) > 1 and not is_flat:
        loose = {e: why for e in entries if not e.label and (why := problem(e.source))}
        skipped |= {entry.name: reason for entry, reason in loose.items()}
        entries = [entry for entry in entries if entry not in loose]
    return Listing(entries, skipped, notes)


def label_by_names(listing: Listing, problem: Problem) -> Listing:
    """Take labels from names such as subject01.happy or cat.7.jpg, where that cannot mislead.

    The files must share one folder, and each sample's label must occur in two names at least.
    """
    names = [entry.name.rpartition("/") for entry in listing.entries]
    if len({folder for folder, _, _ in names}) != 1:
        return listing
    stems = [_IMAGE_SUFFIX.sub("", name) for _, _, name in names]
    labels = {stem: match[1] for stem in stems if (match := _LABEL_IN_NAME.match(stem))}
    counts = Counter(label for stem, label in labels.items() if label != stem)
    if sum(count > 1 for count in counts.values()) < 2:
        return listing
    entries, skipped = [], dict(listing.skipped)
    for entry, stem in zip(listing.entries, stems, strict=True):
        if counts[labels.get(stem, "")] > 1:
            entries.append(entry._replace(label=labels[stem]))
        elif reason := problem(entry.source):
            skipped[entry.name] = reason
        else:
            return listing
    note = f"Took the labels from the file names: {entries[0].name} is {entries[0].label}."
    return Listing(entries, skipped, (*listing.notes, note))


def _walk(root: Path) -> tuple[dict[Folder, list[Entry]], dict[str, str]]:
    """The files by folder, and what was skipped.

    Links come last, and no part of a data set reads a folder twice.
    """
    files, skipped = defaultdict[Folder, list[Entry]](list), {}
    seen = set()
    waiting = deque[tuple[Folder, str]]([((), str(root))])
    while waiting:
        folder, path = waiting.popleft()
        real = Path(path).resolve()
        visit = (real, _ALL_PART_WORDS.intersection(map(str.lower, folder)))
        starts = (root, Path(path).parent) if folder and Path(path).is_symlink() else ()
        if visit in seen or any(start.resolve().is_relative_to(real) for start in starts):
            skipped["/".join(folder)] = "is a link back up, or to a folder that is read anyway."
            continue
        seen.add(visit)
        try:
            items = sorted(os.scandir(path), key=lambda item: item.name)
        except OSError as error:
            skipped["/".join(folder) or root.name] = unreadable(error)
            continue
        for item in items:
            name = "/".join((*folder, item.name))
            target = Path(item.path) if item.is_symlink() else item  # Only a Path takes a loop.
            if item.name.startswith(".") or item.name.lower() in _SYSTEM_FILES:
                skipped[name] = "is a hidden or system file."
            elif target.is_file():
                files[folder].append(Entry(name, item.path))
            elif target.is_dir():
                add = waiting.append if item.is_symlink() else waiting.appendleft
                add(((*folder, item.name), item.path))
            else:
                skipped[name] = "is a broken link, a pipe or a device."
    return files, skipped


def _problems_of_all(entries: list[Entry], problem: Problem) -> dict[str, str]:
    """Each file's problem by name, or nothing as soon as one file is a sample."""
    reasons = {}
    for entry in entries:
        if not (reason := problem(entry.source)):
            return {}
        reasons[entry.name] = reason
    return reasons


def _natural(name: str) -> tuple[str, str]:
    """Sorts 2 before 10, and keeps a folder's files together."""
    return _DIGITS.sub(lambda digits: digits[0].zfill(20), name).replace("/", "\0"), name


def _class_depth(counts: Counter[Folder]) -> int:
    """How many folders wrap the class folders, as unpacking an archive leaves them."""
    depth = 0
    while True:
        inside = {place: count for place, count in counts.items() if len(place) > depth}
        nested = sum(count for place, count in inside.items() if len(place) > depth + 1)
        if len({place[depth] for place in inside}) != 1 or 2 * nested <= sum(inside.values()):
            return depth
        depth += 1


def _choose_part(folders: list[Folder], part: str) -> tuple[dict[Folder, Folder], tuple[str, ...]]:
    """The folders of one part, each with its place: its name less the part's folder.

    Parts may lie at any level, as in train/cat and in cat/train.
    """
    children = defaultdict[Folder, set[str]](set)
    for folder in folders:
        for depth, name in enumerate(folder):
            children[folder[:depth]].add(name)
    splits = {above: kept for above, names in children.items() if (kept := _part(names, part))}
    unwanted = {name for above, kept in splits.items() for name in children[above] - kept.keys()}
    unwanted -= {name for kept in splits.values() for name in kept}
    places = {}
    for folder in folders:
        level = next((depth for depth in range(len(folder)) if folder[:depth] in splits), None)
        if level is None and unwanted.isdisjoint(folder):
            places[folder] = folder
        elif level is not None and (rest := splits[folder[:level]].get(folder[level])) is not None:
            places[folder] = (*folder[:level], *rest, *folder[level + 1 :])
    choices = (
        f"Read only {_some(kept)} of the folders {_some(children[above])}."
        for above, kept in splits.items()
    )
    return places, tuple(sorted(set(choices)))


def _some(names: Collection[str]) -> str:
    return ", ".join(sorted(names)[:6]) + " and others" * (len(names) > 6)


def _part(names: set[str], part: str) -> dict[str, Folder]:
    """Those of the sibling folders that make up ``part``, if they are parts at all.

    Where there are several, as with cats_train and dogs_train, the rest of each name is its class.
    """
    words = {name: {word.lower() for word in _WORD_BREAK.split(name)} for name in sorted(names)}
    named = {
        word: [name for name in words if word in words[name]]
        for choices in PART_WORDS.values()
        for word in choices
    }
    # Among many classes, bullet_train and test_tube are two more.
    if 2 * sum(map(len, named.values())) <= len(names):
        named = {word: [n for n in found if n.lower() == word] for word, found in named.items()}
    best = {key: next(filter(named.get, choices), "") for key, choices in PART_WORDS.items()}
    if not all(best.values()):
        return {}
    word = best[part]
    if exact := [name for name in named[word] if name.lower() == word or len(named[word]) == 1]:
        return dict.fromkeys(exact, ())
    without_word = re.compile(f"{word}(?!.*{word})", re.IGNORECASE)
    return {name: (without_word.sub("", name).strip("-_ "),) for name in named[word]}
