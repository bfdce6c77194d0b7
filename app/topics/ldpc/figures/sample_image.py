"""The test image: a sailing boat under the sun, defined by inequalities."""

import numpy as np
from numpy.typing import NDArray

SAMPLE_IMAGE_WIDTH, SAMPLE_IMAGE_HEIGHT = 96, 64


def generate_sample_image() -> NDArray[np.uint8]:
    """Return the image as an array of shape (height, width), with 1 for the foreground."""
    y, x = np.mgrid[:SAMPLE_IMAGE_HEIGHT, :SAMPLE_IMAGE_WIDTH]
    sun_distance, sun_angle = np.hypot(x - 79, y - 15), np.arctan2(y - 15, x - 79)
    shapes = [
        (abs(x - 38.5) < 1) & (y >= 2) & (y < 45),  # mast
        (x > 39) & (abs(y - 4) <= (48 - x) / 4),  # pennant
        (x > 41) & (y < 41) & (x - 41 < 3.4 * np.maximum(y - 8, 0) ** 0.56),  # mainsail
        (x < 36) & (y < 41) & (36 - x < 0.7 * (y - 9)),  # jib
        (y >= 43) & (y < 51) & (abs(x - 39) < 29 - 1.1 * (y - 43)),  # hull
        sun_distance < 6.5,
        (sun_distance > 9)
        & (sun_distance < 13.5)
        & (abs(np.sin(4 * sun_angle)) * sun_distance < 3.6),  # rays
        *(
            (abs(x - a) < 7) & (abs(y - b + 2.5 * np.sin(abs(x - a) / 2.6)) < 0.9)  # gulls
            for a, b in ((12, 9), (82, 39))
        ),
        abs(y - 54.5 - 1.5 * np.sin(x / 2.5)) < 1,  # waves
        y > 59 + 1.5 * np.sin(x / 2.5),
    ]
    portholes = np.hypot((x - 3) % 12 - 6, y - 46) < 1.5
    return np.asarray(np.any(shapes, axis=0) & ~(portholes & (abs(x - 39) < 21)), np.uint8)
