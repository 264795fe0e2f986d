"""Simulated orbital-angular-momentum beams after a pass through turbulence.

A five-bit message switches five Laguerre-Gauss modes on or off, which makes 32 classes. The beam
crosses one Kolmogorov phase screen, and then free space, to a camera. This is a simulation: it
stands in for the paper's measured beams, of which no copy was found.
"""

from functools import cache

import numpy as np
from scipy import fft

CHARGES = (-4, -1, 2, 5, 8)
N_CLASSES = 2 ** len(CHARGES)
STRENGTHS = (5, 10, 15)
"""The beam's diameter over the Fried parameter, D/r0."""

# Lengths are in pixels.
_GRID = 128
_CAMERA = slice(22, 106)
_WAIST = 11.0
_DIAMETER = 2 * _WAIST * (np.sqrt(max(CHARGES) / 2) + 1)
_RAYLEIGH_RANGES = 0.06  # From the screen to the camera.


def make_beams(per_class, strengths=STRENGTHS, seed=0):
    """84×84 uint8 images and their messages, each at one of ``strengths``, drawn at random."""
    rng = np.random.default_rng(seed)
    labels = np.repeat(np.arange(N_CLASSES), per_class)
    images = [_photograph(_beam(label), rng.choice(strengths), rng) for label in labels]
    return np.stack(images), labels


def phase_screen(fried, rng, size=_GRID):
    """A random phase whose mean squared difference over r pixels is 6.88 (r / fried)^(5/3)."""
    frequencies = fft.fftfreq(size)
    screen = fft.fft2(_amplitudes(frequencies, 1 / size, fried, rng)).real
    # An FFT has no waves longer than its grid, and those carry most of the beam's wander.
    for level in range(1, 7):
        step = 1 / (size * 3**level)
        frequencies = np.array([0, step, -step])
        waves = np.exp(2j * np.pi * np.outer(np.arange(size), frequencies))
        screen += (waves @ _amplitudes(frequencies, step, fried, rng) @ waves.T).real
    return screen


def _amplitudes(frequencies, step, fried, rng):
    squared = np.add.outer(frequencies**2, frequencies**2)
    squared[0, 0] = np.inf
    spectrum = 0.023 * fried ** (-5 / 3) * squared ** (-11 / 6)
    real, imaginary = rng.standard_normal((2, *squared.shape))
    return (real + 1j * imaginary) * np.sqrt(spectrum) * step


@cache
def _beam(message):
    """The sum of the message's modes, each of unit power. The empty message is a plain Gaussian."""
    axis = (np.arange(_GRID) - (_GRID - 1) / 2) / _WAIST
    place = np.add.outer(1j * axis, axis)
    charges = [charge for bit, charge in enumerate(CHARGES) if message >> bit & 1] or [0]
    radius, angle = np.abs(place), np.angle(place)
    modes = [radius ** abs(turns) * np.exp(1j * turns * angle - radius**2) for turns in charges]
    return sum(mode / np.linalg.norm(mode) for mode in modes)


def _photograph(beam, strength, rng):
    disturbed = beam * np.exp(1j * phase_screen(_DIAMETER / strength, rng))
    intensity = np.abs(fft.ifft2(fft.fft2(disturbed) * _free_space())[_CAMERA, _CAMERA]) ** 2
    return np.rint(intensity * (255 / intensity.max())).astype(np.uint8)


@cache
def _free_space():
    """Fresnel's transfer function."""
    squared = fft.fftfreq(_GRID) ** 2
    return np.exp(-1j * (np.pi * _WAIST) ** 2 * _RAYLEIGH_RANGES * np.add.outer(squared, squared))
