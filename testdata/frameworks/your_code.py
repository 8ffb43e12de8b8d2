"""Builds the network for a file that holds only its weights."""

import sys
from typing import Any


def network() -> Any:
    if sys.argv[1].endswith(".h5"):
        import keras

        return keras.Sequential([keras.Input((3,)), keras.layers.Dense(4, "relu"), keras.layers.Dense(2)])
    from torch import nn

    return nn.Sequential(nn.Linear(3, 4), nn.ReLU(), nn.Linear(4, 2))
