"""A model as a tree of JSON values beside a list of plain arrays, and back.

None, bools, numbers, strings and lists stand for themselves. Everything else is a JSON object
whose ``"type"`` says how to rebuild it. docs/model-files.md lists the types.
"""

import inspect
from datetime import date, datetime
from pathlib import Path, PurePath
from typing import Any

import numpy as np

from wasserlearn.storage.classes import loadable_class

# Bools, numbers, dates and fixed-width text: arrays whose bytes hold no pointers.
PLAIN_KINDS = "biufmMSU"


class UnknownPartError(ValueError):
    """The tree names a class, an option or a type that this release does not have."""


def encode(value: Any, arrays: list[np.ndarray], where: str) -> Any:
    """The tree of ``value``. Its arrays are added to ``arrays``; ``where`` names it in errors."""

    def each(items: Any) -> list[Any]:
        return [encode(item, arrays, where) for item in items]

    def fields(names: Any) -> dict[str, Any]:
        return {name: encode(getattr(value, name), arrays, f"{where}.{name}") for name in names}

    if loadable_class(type(value).__name__) is type(value):
        options = fields(inspect.signature(type(value)).parameters)
        state = fields(filter(_is_state, getattr(value, "__dict__", ())))
        return {"type": "object", "class": type(value).__name__, "options": options, "state": state}
    match value:
        case np.ndarray() | np.generic() if value.dtype.kind in PLAIN_KINDS:
            arrays.append(np.asarray(value))
            kind = "array" if isinstance(value, np.ndarray) else "scalar"
            return {"type": kind, "index": len(arrays) - 1}
        case np.ndarray() if value.dtype.kind in "OT":
            return {"type": "objects", "shape": list(value.shape), "items": each(value.ravel())}
        case None | bool() | int() | float() | str():
            return value
        case list():
            return each(value)
        case tuple() if type(value) is tuple:
            return {"type": "tuple", "items": each(value)}
        case dict():
            return {"type": "dict", "keys": each(value), "items": each(value.values())}
        case bytes():
            return {"type": "bytes", "hex": value.hex()}
        case date():
            kind = "datetime" if isinstance(value, datetime) else "date"
            return {"type": kind, "text": value.isoformat()}
        case PurePath():
            return {"type": "path", "text": value.as_posix()}
        case np.random.RandomState():
            return {"type": "random_state", "items": each(value.get_state())}
    raise ValueError(
        f"Cannot save {where}: a model file cannot hold a {type(value).__name__}, only "
        "wasserlearn's own objects and a Pipeline of them. Use joblib.dump for anything else."
    )


def decode(node: Any, arrays: list[np.ndarray]) -> Any:
    """The value of a tree made by :func:`encode`."""
    if isinstance(node, list):
        return [decode(item, arrays) for item in node]
    if not isinstance(node, dict):
        return node
    items = decode(node.get("items", []), arrays)
    match node["type"]:
        case "object":
            return _decode_object(node, arrays)
        case "array":
            return arrays[node["index"]]
        case "scalar":
            return arrays[node["index"]][()]
        case "objects":
            return np.fromiter(items, dtype=object).reshape(node["shape"])
        case "tuple":
            return tuple(items)
        case "dict":
            return dict(zip(decode(node["keys"], arrays), items, strict=True))
        case "bytes":
            return bytes.fromhex(node["hex"])
        case "date":
            return date.fromisoformat(node["text"])
        case "datetime":
            return datetime.fromisoformat(node["text"])
        case "path":
            return Path(node["text"])
        case "random_state":
            generator = np.random.RandomState()
            generator.set_state(tuple(items))
            return generator
    raise UnknownPartError(f"a value of type {node['type']!r}")


def _decode_object(node: dict[str, Any], arrays: list[np.ndarray]) -> Any:
    cls = loadable_class(node["class"])
    if cls is None:
        raise UnknownPartError(f"the class {node['class']!r}")
    for name in node["options"].keys() - inspect.signature(cls).parameters.keys():
        raise UnknownPartError(f"the option {name!r} of {cls.__name__}")
    # Through the constructor, so that an option added since the file was saved gets its default.
    instance = cls(**{name: decode(item, arrays) for name, item in node["options"].items()})
    for name, item in node["state"].items():
        if not _is_state(name):
            raise UnknownPartError(f"the attribute {name!r} of {cls.__name__}")
        vars(instance)[name] = decode(item, arrays)
    return instance


def _is_state(name: str) -> bool:
    """What fitting learned, and what scikit-learn's ``set_output`` was told."""
    return (name.endswith("_") and not name.startswith("_")) or name == "_sklearn_output_config"
