"""A user's network, which the saved NetworkClassifier names."""

from torch import nn


def linear(length, n_classes):
    return nn.Sequential(nn.Flatten(), nn.Linear(length, n_classes))
