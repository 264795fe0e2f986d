"""The one table from names to metrics. Importing it loads none of them."""

from typing import TYPE_CHECKING, Any

import wasserlearn

if TYPE_CHECKING:
    from wasserlearn.distances.metric import Metric

METRICS = {
    "wasserstein": "Wasserstein",
    "emd": "EMD",
    "sinkhorn": "Sinkhorn",
    "unbalanced": "Unbalanced",
    "sliced": "Sliced",
    "linear": "Linear",
    "oriented": "Oriented",
    "euclidean": "Euclidean",
}


def get_metric(metric: Any) -> "Metric":
    """A new metric with default options for a name; a metric object as it is."""
    from wasserlearn.core.validation import check_choice
    from wasserlearn.distances.metric import Metric

    if isinstance(metric, Metric):
        return metric
    return getattr(wasserlearn, METRICS[check_choice("metric", metric, METRICS)])()
