"""PCD-1 as other libraries do it, all in float32. Each maker returns a function that makes one update."""

import itertools
from collections.abc import Callable

import numpy as np

Update = Callable[[], object]
_RATE = 0.05


def _cut(images: np.ndarray, size: int) -> np.ndarray:
    """Whole batches of flat images."""
    return images[: len(images) // size * size].reshape(-1, size, images[0].size)


def scikit_learn(images: np.ndarray, hidden: int, batch_size: int) -> Update:
    """BernoulliRBM's inner update, without the input checks of `partial_fit`."""
    from sklearn.neural_network import BernoulliRBM

    model = BernoulliRBM(hidden, learning_rate=_RATE, batch_size=batch_size, random_state=0)
    batches, random = itertools.cycle(_cut(images, batch_size)), np.random.RandomState(0)
    model.fit(next(batches))
    return lambda: model._fit(next(batches), random)


def masked_numpy(images: np.ndarray, mask: np.ndarray, batch_size: int) -> Update:
    """A dense W on BLAS, whose change is multiplied by the mask of the local connections."""
    from scipy.special import expit

    random, batches = np.random.default_rng(0), itertools.cycle(_cut(images, batch_size))
    weights = random.standard_normal(mask.shape, np.float32) * mask / 100
    visible_bias, hidden_bias = (np.zeros(size, np.float32) for size in mask.shape)
    chains, change = np.zeros((batch_size, mask.shape[1]), np.float32), np.empty_like(weights)
    scaled_mask = mask * np.float32(_RATE / batch_size)

    def draw(probability: np.ndarray) -> np.ndarray:
        return (random.random(probability.shape, np.float32) < probability).astype(np.float32)

    def update() -> None:
        data = draw(next(batches))
        data_hidden = expit(data @ weights + hidden_bias)
        fantasy = draw(expit(chains @ weights.T + visible_bias))
        fantasy_hidden = expit(fantasy @ weights + hidden_bias)
        chains[...] = draw(fantasy_hidden)
        np.matmul(np.vstack([data, fantasy]).T, np.vstack([data_hidden, -fantasy_hidden]), out=change)
        weights[...] += np.multiply(change, scaled_mask, out=change)
        visible_bias[...] += _RATE * (data - fantasy).mean(axis=0)
        hidden_bias[...] += _RATE * (data_hidden - fantasy_hidden).mean(axis=0)

    return update


def masked_torch(images: np.ndarray, mask: np.ndarray, batch_size: int, threads: int, device: str = "cpu") -> Update:
    """The same in PyTorch, with the images, weights and chains resident on `device`."""
    import torch

    torch.set_num_threads(threads)
    batches = itertools.cycle(torch.from_numpy(_cut(images, batch_size)).to(device))
    connected = torch.from_numpy(mask).to(device)
    weights = torch.randn(mask.shape, device=device) * connected / 100
    visible_bias, hidden_bias = (torch.zeros(size, device=device) for size in mask.shape)
    chains = torch.zeros(batch_size, mask.shape[1], device=device)

    def update() -> None:
        data = torch.bernoulli(next(batches))
        data_hidden = torch.addmm(hidden_bias, data, weights).sigmoid_()
        fantasy = torch.bernoulli(torch.addmm(visible_bias, chains, weights.T).sigmoid_())
        fantasy_hidden = torch.addmm(hidden_bias, fantasy, weights).sigmoid_()
        torch.bernoulli(fantasy_hidden, out=chains)
        change = torch.cat([data, fantasy]).T @ torch.cat([data_hidden, -fantasy_hidden])
        weights.addcmul_(change, connected, value=_RATE / batch_size)
        visible_bias.add_((data - fantasy).mean(0), alpha=_RATE)
        hidden_bias.add_((data_hidden - fantasy_hidden).mean(0), alpha=_RATE)

    return update
