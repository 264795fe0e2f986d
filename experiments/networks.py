"""The first paper's neural baselines, trained as it describes. Importing this needs PyTorch."""

import copy
import math

import numpy as np
import torch
from sklearn.base import BaseEstimator, ClassifierMixin
from torch import nn
from torch.nn import functional
from torch.utils.flop_counter import FlopCounterMode

_BATCH = 32


class Network(ClassifierMixin, BaseEstimator):
    """Adam at a rate of 0.0005 for 50 epochs, without augmentation.

    With more than 8 images a class, a tenth is held out to choose the best epoch. Images are
    reduced to ``largest_side``, which the paper, with its GPUs, did not do.
    ``operations_`` counts the floating-point operations of training's products and convolutions.
    """

    def __init__(self, architecture="Shallow CNN", epochs=50, largest_side=42, random_state=0):
        self.architecture = architecture
        self.epochs = epochs
        self.largest_side = largest_side
        self.random_state = random_state

    def fit(self, X, y):
        torch.manual_seed(self.random_state)
        self.classes_, codes = np.unique(y, return_inverse=True)
        images, codes = self._tensor(X), torch.from_numpy(codes)
        order = torch.randperm(len(codes))
        n_held_out = len(codes) // 10 if len(codes) > 8 * len(self.classes_) else 0
        held_out, train = order[:n_held_out], order[n_held_out:]
        self.network_ = ARCHITECTURES[self.architecture](images.shape[2:], len(self.classes_))
        self.operations_ = self.epochs * len(train) * _operations(self.network_, images[:1])
        optimizer = torch.optim.Adam(self.network_.parameters(), lr=0.0005, fused=True)
        best_score, best_weights = -1, None
        for _ in range(self.epochs):
            self.network_.train()
            # Batches of even size: batch normalisation fails on a last batch of one image.
            for rows in train[torch.randperm(len(train))].tensor_split(-(-len(train) // _BATCH)):
                optimizer.zero_grad()
                functional.cross_entropy(self.network_(images[rows]), codes[rows]).backward()
                optimizer.step()
            if n_held_out:
                score = (self._codes(images[held_out]) == codes[held_out]).sum()
                if score >= best_score:
                    best_score, best_weights = score, copy.deepcopy(self.network_.state_dict())
        if best_weights is not None:
            self.network_.load_state_dict(best_weights)
        return self

    def predict(self, X):
        return self.classes_[self._codes(self._tensor(X)).numpy()]

    @torch.no_grad()
    def _codes(self, images):
        self.network_.eval()
        return torch.cat([self.network_(batch).argmax(dim=1) for batch in images.split(128)])

    def _tensor(self, X):
        images = torch.tensor(np.asarray(X), dtype=torch.float32)[:, None] / 127.5 - 1
        scale = min(self.largest_side / max(images.shape[2:]), 1)
        return functional.adaptive_avg_pool2d(images, [round(n * scale) for n in images.shape[2:]])


def _operations(network, image):
    """Of one image's forward and backward pass."""
    with FlopCounterMode(display=False) as counter:
        network.eval()(image).sum().backward()
    return counter.get_total_flops()


def shallow_cnn(shape, n_classes):
    """Two convolutions and two dense layers."""
    area = math.prod(((side - 4) // 2 - 4) // 2 for side in shape)
    return nn.Sequential(
        *(nn.Conv2d(1, 20, 5), nn.ReLU(), nn.MaxPool2d(2)),
        *(nn.Conv2d(20, 50, 5), nn.ReLU(), nn.MaxPool2d(2)),
        *(nn.Flatten(), nn.Linear(50 * area, 500), nn.ReLU(), nn.Linear(500, n_classes)),
    )


def vgg11(shape, n_classes):
    """Simonyan and Zisserman's configuration A."""
    layers, channels = [], 1
    for stage in ([64], [128], [256, 256], [512, 512], [512, 512]):
        for width in stage:
            convolution = nn.Conv2d(channels, width, 3, padding=1)
            # Without normalisation, PyTorch's default weights let the signal die out.
            nn.init.kaiming_normal_(convolution.weight, mode="fan_out", nonlinearity="relu")
            nn.init.zeros_(convolution.bias)
            layers += [convolution, nn.ReLU()]
            channels = width
        layers.append(nn.MaxPool2d(2))
    area = math.prod(side // 32 for side in shape)
    return nn.Sequential(
        *layers,
        *(nn.Flatten(), nn.Linear(512 * area, 4096), nn.ReLU(), nn.Dropout()),
        *(nn.Linear(4096, 4096), nn.ReLU(), nn.Dropout(), nn.Linear(4096, n_classes)),
    )


def resnet18(shape, n_classes):
    """He, Zhang, Ren and Sun's network of 18 layers."""
    layers = [*_normalised(1, 64, 7, stride=2), nn.ReLU(), nn.MaxPool2d(3, 2, padding=1)]
    for channels, width in ((64, 64), (64, 128), (128, 256), (256, 512)):
        layers += [_Residual(channels, width), _Residual(width, width)]
    return nn.Sequential(*layers, nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(512, n_classes))


class _Residual(nn.Module):
    def __init__(self, channels, width):
        super().__init__()
        stride = width // channels
        self.body = nn.Sequential(
            *_normalised(channels, width, 3, stride), nn.ReLU(), *_normalised(width, width, 3)
        )
        self.shortcut = _normalised(channels, width, 1, stride) if stride > 1 else nn.Identity()

    def forward(self, features):
        return functional.relu(self.body(features) + self.shortcut(features))


def _normalised(channels, width, size, stride=1):
    convolution = nn.Conv2d(channels, width, size, stride, padding=size // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(width))


ARCHITECTURES = {"Shallow CNN": shallow_cnn, "VGG-11": vgg11, "ResNet-18": resnet18}
