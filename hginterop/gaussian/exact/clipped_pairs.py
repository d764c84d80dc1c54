"""Two rows under clipped prices: the tail of a sum of clipped normal variables, by a contour integral."""

import numpy as np
from scipy.special import erfcx, log_ndtr

from hginterop.data.arrays import Floats
from hginterop.gaussian.dominance import row_sums

_NODES = 128
_REACH = 22.0
_BEND = 0.4
_LOG_ROOT = 0.5 * np.log(2 * np.pi)


def clipped_pairs(
    differences: Floats, centre: Floats, scale: float, floor: float, skip: bool
) -> tuple[Floats, Floats, Floats]:
    """ln P of each pair's first and second row (pairs × 2), its error, and its gradient (pairs × 2 × columns).

    `differences` are the second row's costs less the first's, and not all 0. With X = max(0, u + z) and
    u = (centre - floor)/scale, the first row wins if S = Σ c·X is above t = -Σ c·floor/scale. S has an atom A at 0,
    where every price is clipped, and that is a tie if t = 0. The rest has the transform R(s) = E exp(sS) - A, and

        P(S > t, S ≠ 0) = ∫ R(s) exp(-st) ds / (2πi s)

    up a contour through the integrand's saddle point, so that far tails keep their relative accuracy. The contour is
    a hyperbola, on which the trapezoid rule converges geometrically (Boyarchenko & Levendorskiĭ 2019). The error is
    the change from dropping every other node. It is infinite where the integral has failed.
    """
    columns = np.argsort(differences == 0, axis=1, kind="stable")[:, : np.count_nonzero(differences, axis=1).max()]
    c = np.take_along_axis(differences, columns, axis=1)
    c = c / np.abs(c).max(axis=1, keepdims=True)
    u = np.where(c != 0, (centre[columns] - floor) / scale, 0.0)
    t = -row_sums(c) * floor / scale
    with np.errstate(all="ignore"):
        log_clipped = np.where(c != 0, log_ndtr(-u), 0.0)
        log_atom = log_clipped.sum(axis=1)
        log_rest = np.log(-np.expm1(log_atom))
        atom_slope = -np.exp(-0.5 * u**2 - _LOG_ROOT - log_clipped) * (c != 0)
        # The less likely side is integrated, and the other is what remains.
        mean = (c * (u * np.exp(log_ndtr(u)) + np.exp(-0.5 * u**2 - _LOG_ROOT))).sum(axis=1) / np.exp(log_rest)
        turned = (c >= 0).all(axis=1) | ((mean > t) & (c > 0).any(axis=1))
        c, t = np.where(turned[:, None], -c, c), np.where(turned, -t, t)
        log_small, error, small_slope = np.full(len(c), -np.inf), np.zeros(len(c)), np.zeros(c.shape)
        if (some := (c > 0).any(axis=1)).any():
            parts = _tail(*(part[some] for part in (c, u, t, log_clipped, atom_slope)))
            log_small[some], error[some], small_slope[some] = parts
        void = skip & (t == 0)
        of_atom = np.where(void, 0.0, (1 + np.sign(t)[None] * [[-1], [1]]) / 2).T
        log_large = log_rest + np.log1p(-np.exp(log_small - log_rest))
        logs = np.logaddexp(np.column_stack([log_small, log_large]), np.log(of_atom) + log_atom[:, None])
        # Each side is ± the small one, plus a multiple of the atom.
        by_small, by_atom = (
            np.where(np.isfinite(logs) & (times != 0), times * np.exp(log[:, None] - logs), 0.0)
            for log, times in ((log_small, np.array([1, -1])), (log_atom, of_atom - [0, 1]))
        )
        slopes = by_small[..., None] * small_slope[:, None] + by_atom[..., None] * atom_slope[:, None]
        slopes[void] += (np.exp(log_atom - log_rest)[:, None] * atom_slope)[void, None]
        logs[void] -= log_rest[void, None]
        errors = np.abs(by_small) * error[:, None] + 1e-12 * np.isfinite(logs)
    errors[np.isnan(logs + errors + slopes.sum(axis=2)).any(axis=1)] = np.inf
    gradient = np.zeros((len(c), 2, len(centre)))
    np.put_along_axis(gradient, np.broadcast_to(columns[:, None], slopes.shape), slopes / scale, axis=2)
    for part in (logs, errors, gradient):
        part[turned] = part[turned, ::-1]
    return np.minimum(logs, 0.0), errors, gradient


def _real_transform(c: Floats, u: Floats, t: Floats, log_clipped: Floats, s: Floats) -> tuple[Floats, Floats]:
    """At real s (pairs × points): the logarithm of the integrand, and of each E exp(s·c·X)."""
    cs, u = c[..., None] * s[:, None], u[..., None]
    unclipped = np.where(cs != 0, cs * (u + cs / 2) + log_ndtr(u + cs), -np.inf)
    excess = np.logaddexp(0, unclipped - log_clipped[..., None])
    each = np.logaddexp(unclipped, log_clipped[..., None])
    return each.sum(axis=1) + np.log(-np.expm1(-excess.sum(axis=1))) - s * t[:, None] - np.log(s), each


def _tail(c: Floats, u: Floats, t: Floats, log_clipped: Floats, atom_slope: Floats) -> tuple[Floats, Floats, Floats]:
    """ln P(S > t, S ≠ 0), its error, and its gradient in u."""
    saddle = np.ones((len(c), 1))
    for width in 8 / 3.0 ** np.arange(7):
        tried = saddle * np.exp(width * np.linspace(-1, 1, 7))
        heights = np.nan_to_num(_real_transform(c, u, t, log_clipped, tried)[0], nan=np.inf, neginf=np.inf)
        saddle = np.take_along_axis(tried, heights.argmin(axis=1)[:, None], axis=1)
    heights, each = _real_transform(c, u, t, log_clipped, saddle * [0.98, 1, 1.02])
    spread = 0.02 * saddle / np.sqrt(np.maximum(np.diff(heights, 2), 0.02**2))
    # Where t ≠ 0, leaning the contour turns the oscillation of exp(-st) into decay.
    lean = _BEND * np.sign(t)[:, None]
    step = np.minimum(np.arcsinh(40 / np.minimum(spread * lean * t[:, None] + 0.0, 1)), _REACH) / _NODES
    v = step * np.arange(_NODES + 1)
    s = saddle + spread * (1j * np.sinh(v) + lean * (np.cosh(v) - 1))
    measure = np.exp((saddle - s) * t[:, None]) * spread * (1j * np.cosh(v) + lean * np.sinh(v)) * step / (np.pi * s)
    measure[:, 0] /= 2
    # Each factor is divided by its size at the saddle, so that nothing overflows.
    cs, u, size = c[..., None] * s[:, None], u[..., None], each[..., 1:2]
    above = (u + cs).real > 0
    sign = np.where(above, -1, 1)
    unclipped = sign * np.exp(-0.5 * u**2 - size) / 2 * erfcx(-sign * (u + cs) / np.sqrt(2))
    unclipped += np.exp(np.where(above, cs * (u + cs / 2) - size, -np.inf))
    unclipped[c == 0] = 0
    clipped = np.exp(log_clipped[..., None] - size)
    rest, atom = np.zeros(s.shape, dtype=complex), np.ones((len(c), 1))
    for k in range(c.shape[1]):
        rest, atom = rest * (clipped[:, k] + unclipped[:, k]) + atom * unclipped[:, k], atom * clipped[:, k]
    terms = (rest * measure).imag
    value = terms.sum(axis=1)
    error = (np.abs(value - 2 * terms[:, ::2].sum(axis=1)) + np.abs(terms[:, -1]) / step[:, 0]) / value
    # ∂ E exp(s·c·X) / ∂u = s·c · E[exp(s·c·X); X > 0].
    parts = np.nan_to_num(cs * unclipped / (clipped + unclipped)) * (rest + atom)[:, None]
    slopes = ((parts - (atom_slope * atom)[..., None]) * measure[:, None]).imag.sum(axis=2) / value[:, None]
    return np.log(value) + size.sum(axis=(1, 2)) - saddle[:, 0] * t, error, slopes
