"""What the word mover's distance between two documents is made of."""

from typing import TYPE_CHECKING

import numpy as np

from wasserlearn.data.measures import Measure
from wasserlearn.distances.exact import transport_plan

if TYPE_CHECKING:
    import pandas as pd


def moved_words(a: Measure, b: Measure) -> "pd.DataFrame":
    """Which words of one document turn into which words of another.

    Parameters
    ----------
    a, b : Measure
        Two documents from :class:`DocumentMeasures`, or any measures whose points have names.

    Returns
    -------
    pandas.DataFrame
        One row a move, the heaviest first: the words ``source`` and ``target``, the ``share`` of
        the document that moves, the ``distance`` between the words, and their product, ``cost``.
        The costs add up to ``distance(a, b, "emd")``. Words that both documents use stay in
        place, at no cost, and come last.
    """
    import pandas as pd

    source_words, target_words = _words(a), _words(b)
    plan = transport_plan(a, b, "emd").tocoo()
    lengths = np.linalg.norm(a.points[plan.row] - b.points[plan.col], axis=1)
    moves = pd.DataFrame(
        {
            "source": source_words[plan.row],
            "target": target_words[plan.col],
            "share": plan.data,
            "distance": lengths,
            "cost": plan.data * lengths,
        }
    )
    # Equal shares differ in their last digits, which must not decide their order.
    order = np.lexsort((lengths, -plan.data.round(12), lengths == 0))
    return moves.iloc[order].reset_index(drop=True)


def _words(document: Measure) -> np.ndarray:
    if not isinstance(document, Measure) or document.names is None:
        raise ValueError(
            "moved_words takes two measures whose points have names. Make them from texts with "
            "a, b = DocumentMeasures(vectors).fit_transform([first, second])."
        )
    return np.array(document.names, object)
