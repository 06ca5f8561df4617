"""The adjusted model by brute force: every sample's density at every point of a dense grid.

It shares no code with the package, and finds the mass by looking, not from bounds.
"""

import numpy as np
from scipy.special import logsumexp, ndtr

SELECTION = [(0.5, 0.25), (0.25, 0.06), (0.1, 0.02), (0.04, 0.004), (0.015, 0.001)]
LADDER = [(1, 1, 0), *((a, b, 0) for a, b in SELECTION), *((1, 1, x) for x in (0.5, 1, 1.5, 2))]
LOG_PRIORS = np.log([0.5] + [0.09] * 5 + [0.0125] * 4)
SCALE = 0.5**0.5


def log_likelihood(y, v, exposed, account, side, mu, tau):
    """Over τ (lines) and μ (columns)."""
    a, b, beta = (np.where(exposed, x, plain) for x, plain in zip(account, (1, 1, 0), strict=True))
    mu, se, sd = mu[:, :, None], np.sqrt(v), np.sqrt(v + tau[:, None, None] ** 2)
    density = -np.log(sd) - ((y - mu - side * beta * se) / sd) ** 2 / 2
    if account[0] < 1:
        z = side * y / se
        significant, opposite = ndtr((side * mu - 1.96 * se) / sd), ndtr(-side * mu / sd)
        reported = significant + a * (1 - significant - opposite) + b * opposite
        density += np.log(np.where(z >= 1.96, 1, np.where(z >= 0, a, b)) / reported)
    return density.sum(axis=2)


def over_mean(data, account, side, tau, points):
    """The midpoint rule in asinh |μ|, zoomed in on each τ's mass: cell edges and log masses."""
    y, v, _ = data
    low, high = 0 * tau, np.arcsinh(np.abs(y).max() + 8 * np.sqrt(v.max() + tau**2))
    while True:
        edges = np.linspace(low, high, points + 1, axis=1)
        u, step = (edges[:, 1:] + edges[:, :-1]) / 2, (high - low) / points
        mu = side * np.sinh(u)
        prior = np.log(SCALE / np.pi / (SCALE**2 + mu**2) * np.cosh(u) * step[:, None])
        terms = log_likelihood(*data, account, side, mu, tau) + prior
        held = terms >= terms.max(axis=1, keepdims=True) - 13
        first, last = held.argmax(axis=1), points - held[:, ::-1].argmax(axis=1)
        loose = (last - first < 0.6 * points) & (step > 1e-13)
        if not loose.any():
            return side * np.sinh(edges), terms
        low, high = (
            np.where(loose, np.maximum(low + (first - 1) * step, 0), low),
            np.where(loose, low + (last + 1) * step, high),
        )


def over_tau(log_likelihood_at, points):
    """Values of τ that hold the mass, and the log of their prior weights."""
    low, high = -9.0, 18.0
    while True:
        t, step = np.linspace(low, high, points, retstep=True)
        weights = np.log(0.15 * step) - t - 0.15 * np.exp(-t)
        terms = log_likelihood_at(np.exp(t)) + weights
        held = t[terms >= terms.max() - 14]
        if len(held) > points / 2:
            return np.exp(t), weights
        low, high = held[0] - step, held[-1] + step


def slow_adjusted(y, v, exposed, points=120, tau_points=60):
    data = np.asarray(y, float), np.asarray(v, float), np.asarray(exposed, bool)
    # Over τ = 0 or not, account, and side.
    effect, none, cells, null_cells = np.empty((2, 10, 2)), np.empty((2, 10, 2)), [], []
    for i, j in np.ndindex(10, 2):
        model = LADDER[i], (1, -1)[j]

        def at_zero(tau, model=model):
            return log_likelihood(*data, *model, np.zeros((len(tau), 1)), tau)[:, 0]

        def with_mean(tau, model=model):
            return logsumexp(over_mean(data, *model, tau, 30)[1], axis=1)

        tau, weights = over_tau(at_zero, 4 * tau_points)
        terms = at_zero(np.append(0, tau)) + np.append(0, weights)
        none[:, i, j] = terms[0], logsumexp(terms[1:])
        null_cells.append((np.append(0, tau), terms + LOG_PRIORS[i]))
        tau, weights = over_tau(with_mean, tau_points)
        edges, terms = over_mean(data, *model, np.append(0, tau), points)
        terms += np.append(0, weights)[:, None]
        effect[:, i, j] = logsumexp(terms[0]), logsumexp(terms[1:])
        cells.append((edges, terms + LOG_PRIORS[i], np.append(0, tau)))

    effect, none = logsumexp(effect, axis=2), logsumexp(none, axis=2) - np.log(2)
    share = (len(y) - 1) / (2 * (len(y) + 3))
    some = logsumexp(effect, axis=0, b=0.5) + LOG_PRIORS
    null = logsumexp(none, axis=0, b=np.array([[1 - share], [share]])) + LOG_PRIORS
    either = np.logaddexp(some, null)

    edges, terms, tau = (np.concatenate(part) for part in zip(*cells, strict=True))
    mass = np.exp(terms - logsumexp(terms))
    held = mass > 1e-12
    ends = np.sort([edges[:, :-1][held], edges[:, 1:][held]], axis=0)

    def quantile(level):
        low, high = ends.min(), ends.max()
        for _ in range(50):
            middle = (low + high) / 2
            below = mass[held] @ ((middle - ends[0]) / (ends[1] - ends[0])).clip(0, 1)
            low, high = (middle, high) if below < level else (low, middle)
        return low

    def draw(rng, runs):
        """True sizes of new studies, from the whole posterior."""
        null_tau, null_terms = (np.concatenate(part) for part in zip(*null_cells, strict=True))
        null_mass = np.exp(null_terms - null_terms.max()) * np.where(null_tau, share, 1 - share)
        cell = rng.choice(held.sum(), runs, p=mass[held] / mass[held].sum())
        with_effect = rng.normal(rng.uniform(*ends[:, cell]), tau[np.nonzero(held)[0][cell]])
        without = rng.normal(0, rng.choice(null_tau, runs, p=null_mass / null_mass.sum()))
        chance = np.exp(logsumexp(some) - logsumexp(either))
        return np.where(rng.random(runs) < chance, with_effect, without)

    return {
        "draw": draw,
        "log_bf": logsumexp(some) - logsumexp(null),
        "log_bf_face": some[0] - null[0],
        "log_bf_bias": logsumexp(either[1:]) - either[0],
        "log_bf_varies": np.diff(np.logaddexp(effect, none)[:, 0])[0],
        "estimate": quantile(0.5),
        "ci_low": quantile(0.025),
        "ci_high": quantile(0.975),
        "weights": np.exp(either - logsumexp(either)),
    }
