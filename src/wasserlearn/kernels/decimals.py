"""Decimal text to floats, several times faster than NumPy's and pandas's general readers."""

import numpy as np

from wasserlearn.kernels.jit import kernel

_SPACE, _NEWLINE, _PLUS, _MINUS, _POINT, _ZERO, _NINE, _E = b" \n+-.09e"
_LOWER_CASE = 32
_POWERS = 10.0 ** np.arange(-300, 301)


@kernel
def parse_rows(text: np.ndarray, values: np.ndarray) -> int:
    """Fill ``values`` from rows of numbers between single spaces, each ending in a line break.

    Returns how many rows were read before the first that has another form or length.
    """
    n_rows, n_columns = values.shape
    at = 0
    for row in range(n_rows):
        for column in range(n_columns):
            sign, at = _sign(text, at)
            number, point = _digits(text, at, 0.0)
            first = point + (text[point] == _POINT)
            number, end = _digits(text, first, number)
            if point == at and end == first:
                return row
            exponent, at = float(first - end), end
            if text[at] | _LOWER_CASE == _E:
                direction, first = _sign(text, at + 1)
                power, at = _digits(text, first, 0.0)
                if at == first:
                    return row
                exponent += direction * power
            if text[at] != (_SPACE if column < n_columns - 1 else _NEWLINE):
                return row
            at += 1
            values[row, column] = sign * number * _POWERS[int(min(max(exponent, -300), 300)) + 300]
    return n_rows


@kernel
def _sign(text: np.ndarray, at: int) -> tuple[float, int]:
    is_minus = text[at] == _MINUS
    return 1.0 - 2.0 * is_minus, at + (is_minus | (text[at] == _PLUS))


@kernel
def _digits(text: np.ndarray, at: int, number: float) -> tuple[float, int]:
    while _ZERO <= text[at] <= _NINE:
        number = 10 * number + (np.int64(text[at]) - _ZERO)
        at += 1
    return number, at
