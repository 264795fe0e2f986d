"""Every public feature at 10 samples, at a usual size and at ten times that. Needs no data."""

import argparse
import os
import tempfile
import warnings
from functools import partial
from pathlib import Path

import wasserlearn as wl
from benchmarks import made_up
from benchmarks.timing import best_seconds, print_header, print_row, rounded, run_command


def on(make, work):
    """From a size to the work to be timed. Making the input is no part of it."""
    return lambda n: partial(work, *make(n))


def transforming(transformer, make=made_up.shapes):
    return on(make, lambda X, y: transformer.fit_transform(X))


def inverting(transformer, make=made_up.shapes):
    return on(lambda n: [transformer.fit_transform(make(n)[0])], transformer.inverse_transform)


def classifying(model, make=made_up.shapes):
    return on(make, lambda X, y: model.fit(X, y).class_distances(X))


def matrix(metric, make):
    return on(make, lambda X, y: wl.pairwise_distances(X, metric=metric))


def large(n):
    return made_up.shapes(n, (512, 512))


def small(n):
    return made_up.shapes(n, (20, 28))


def many_classes(n):
    return made_up.shapes(3 * n, n_classes=n)


def measures(n):
    texts, labels = made_up.texts(n)
    return wl.DocumentMeasures().fit_transform(texts), labels


def transforms():
    signed, radon = wl.CDT(signed=True), wl.RadonCDT()
    yield "`CDT`, signals of 1,000", 5000, transforming(signed, made_up.signals)
    yield "Its inverse", 5000, inverting(signed, made_up.signals)
    yield "`RadonCDT`", 2000, transforming(radon)
    yield "`RadonCDT`, 512×512", 40, transforming(radon, large)
    yield "`RadonCDT`, a reference", 2000, transforming(wl.RadonCDT(reference=small(10)[0][0]))
    yield "Its inverse", 2000, inverting(radon)
    yield "Its inverse, 512×512", 40, inverting(radon, large)
    yield "`OrientedRadonCDT`", 2000, transforming(wl.OrientedRadonCDT())
    yield "`Foreground`, noisy scans", 2000, transforming(wl.Foreground(), made_up.scans)
    yield "`DocumentMeasures`, 5,000 words", 100, transforming(wl.DocumentMeasures(), made_up.texts)


def classifiers():
    signal = wl.SignalSubspaceClassifier()
    yield "`SignalSubspaceClassifier`", 1000, classifying(signal, made_up.signals)
    for model in (wl.RadonSubspaceClassifier(), wl.TransportClassifier(), wl.OpenSetClassifier()):
        yield f"`{type(model).__name__}`", 1000, classifying(model)
        yield "The same, 512×512", 40, classifying(model, large)
        yield "The same, n classes of 3 images", 100, classifying(model, many_classes)
    yield "`rotation=180`", 200, classifying(wl.TransportClassifier(rotation=180))


def distances():
    yield "`distance`, n points in 3-D", 1000, on(made_up.clouds, wl.distance)
    yield "`transport_plan`, n points in 3-D", 1000, on(made_up.clouds, wl.transport_plan)
    for metric in ("wasserstein", "emd", "sinkhorn", "unbalanced"):
        yield f'All pairs, `"{metric}"`, 20×28', 30, matrix(metric, small)
    for metric in ("sliced", "linear", "oriented", "euclidean"):
        yield f'All pairs, `"{metric}"`', 300, matrix(metric, made_up.shapes)
    yield 'All pairs, `"emd"`, texts of 5,000 words', 12, matrix("emd", measures)
    for name, exact in [("exact", True), ("approximate", False)]:
        search = on(small, lambda X, y, e=exact: wl.nearest_neighbors(X, None, 5, exact=e))
        yield f"`nearest_neighbors`, {name}, 20×28", 200, search


def maps():
    for method in ("mds", "isomap", "tsne", "spectral"):
        embedding = wl.WassersteinEmbedding(method, metric="oriented")
        yield f'`WassersteinEmbedding("{method}")`, `"oriented"`', 1000, transforming(embedding)
    few = wl.WassersteinEmbedding(n_landmarks=40)
    yield "MDS, exact W2, 40 landmarks, 20×28", 200, transforming(few, small)
    for method in ("kmeans", "spectral"):
        group = on(made_up.clouds, lambda a, b, m=method: wl.cluster(a.points, 5, m))
        yield f'`cluster(method="{method}")`', 2000, group


def files_and_reports(scratch):
    page, model = scratch / "page.html", scratch / "model"

    def fitted(n):
        return [wl.TransportClassifier().fit(*made_up.shapes(n))]

    def write_map(X, y):
        wl.write_map(X.reshape(len(X), 2, -1).sum(axis=2), page, samples=X, labels=y)

    def evaluate(X, y):
        wl.write_evaluation(wl.evaluate(X, y), page)

    def compare(X, y):
        wl.write_comparison(wl.compare(X, y), page)

    yield "`load_images`", 2000, on(lambda n: [made_up.image_folder(scratch, n)], wl.load_images)
    yield (
        "`load_documents`",
        100,
        on(lambda n: [made_up.text_folder(scratch, n)], wl.load_documents),
    )
    yield "`save` and `load`", 1000, on(fitted, lambda x: (wl.save(x, model), wl.load(model)))
    yield "`write_map`", 2000, on(made_up.shapes, write_map)
    yield "`learning_curve`", 300, on(made_up.shapes, wl.learning_curve)
    yield "`evaluate`, and its report", 300, on(made_up.shapes, evaluate)
    yield "`compare`, and its report", 100, on(made_up.shapes, compare)


def command_lines(scratch):
    page, model, table = scratch / "page.html", scratch / "model", scratch / "table.csv"

    def line(*words, output, folder=made_up.image_folder):
        return lambda n: partial(run_command, *words, folder(scratch, n), "-o", output)

    yield "`fit`", 2000, line("fit", output=model)
    yield "`predict`", 2000, line("predict", model, output=table)
    yield "`evaluate`", 300, line("evaluate", output=page)
    yield "`distances`", 20, line("distances", output=table)
    yield "`distances`, texts", 12, line("distances", output=table, folder=made_up.text_folder)
    yield "`embed`", 2000, line("embed", output=page)
    yield "`embed`, texts", 100, line("embed", output=page, folder=made_up.text_folder)
    yield "`compare`", 100, line("compare", output=page)


def print_growth(*groups):
    print_header("Work", "n", "Seconds for 10", "For n", "For 10 n", "Growth")
    for name, usual, work_at in (case for group in groups for case in group):
        work_at(10)()
        times = []
        for size in (10, usual, 10 * usual):
            work = work_at(size)
            first = best_seconds(work, 1)
            times.append(first if first > 1 else best_seconds(work, 2))
        print_row(name, f"{usual:,}", *map(rounded, times), f"{times[2] / times[1]:.0f}×")


def python(scratch):
    print_growth(transforms(), classifiers(), distances(), maps(), files_and_reports(scratch))


def commands(scratch):
    print_growth(command_lines(scratch))


def startup(scratch):
    os.environ["NUMBA_CACHE_DIR"] = str(scratch / "nothing-compiled-yet")
    print_header("Command", "Seconds")
    for name, folder in [("The first `demo`, compilation included", "1"), ("`demo` again", "2")]:
        print_row(name, rounded(run_command("demo", "-o", scratch / folder)[0]))
    predict = "predict", scratch / "1" / "digits.model", next(scratch.glob("1/new/*/*"))
    for name, words in [("`predict` of one file", predict), ("`--help`", ["--help"])]:
        print_row(name, rounded(best_seconds(partial(run_command, *words))))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (python, commands, startup)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    with tempfile.TemporaryDirectory() as scratch, warnings.catch_warnings(action="ignore"):
        for part in parser.parse_args().parts:
            parts[part](Path(scratch))
            print()
