"""MaxEnt, written again with more or less declared, so that each of a fit's routes must reach the same figures."""

import numpy as np

import hginterop


def maxent_logs(batch, weights):
    harmony = -batch.violations @ weights
    return harmony - np.logaddexp.reduceat(harmony, batch.offsets[:-1])[batch.tableau_of]


def maxent_gradient(batch, weights):
    chances = np.exp(maxent_logs(batch, weights))
    return np.add.reduceat(chances[:, None] * batch.violations, batch.offsets[:-1])[batch.tableau_of] - batch.violations


class Bare(hginterop.Backend):
    """It declares nothing, so a fit must search, and take differences."""

    name, uses_noise = "bare", False

    def log_probabilities(self, batch, weights):
        return maxent_logs(batch, weights)


class Sloped(Bare):
    name, differences_only = "sloped", True

    def gradient(self, batch, weights):
        return maxent_gradient(batch, weights)


class Fast(Sloped):
    """It has the fast route, but no Hessian."""

    name = "fast"

    def likelihood(self, batch, rows, near):
        return lambda weights: hginterop.Slope(maxent_logs(batch, weights)[rows], maxent_gradient(batch, weights)[rows])


class Curved(Sloped):
    name = "curved"

    def likelihood(self, batch, rows, near):
        def slope(weights):
            logs, gradient = maxent_logs(batch, weights), maxent_gradient(batch, weights)

            def hessian(coefficients):
                totals = np.bincount(batch.tableau_of[rows], coefficients, len(batch))[batch.tableau_of]
                return -(gradient.T * totals * np.exp(logs)) @ gradient

            return hginterop.Slope(logs[rows], gradient[rows], hessian)

        return slope


class Linear(Sloped):
    """It is not declared to be concave."""

    name, linear = "linear", True


class Ranked(Sloped):
    """Its values are the logarithms of weights that sum to 6, so a shift of them all changes nothing."""

    name, values = "ranked", "rankings"

    def log_probabilities(self, batch, weights):
        return maxent_logs(batch, 6 * np.exp(weights - np.logaddexp.reduce(weights)))

    def gradient(self, batch, weights):
        return None

    def flat_directions(self, batch):
        return np.ones((1, batch.violations.shape[1]))


class Logged(Bare):
    name, values, differences_only = "logged", "log weights", True

    def log_probabilities(self, batch, weights):
        return maxent_logs(batch, np.exp(np.minimum(weights, 100)))


def recording(**declared):
    """A model that notes in `asked` the weights at which its fast route is used. It divides them by any noise."""

    class Recording(Curved):
        def log_probabilities(self, batch, weights):
            return maxent_logs(batch, weights / self.unit)

        def likelihood(self, batch, rows, near):
            plain = super().likelihood(batch, rows, near)

            def slope(weights):
                self.asked.append(weights / self.unit)
                found = plain(weights / self.unit)
                hessian = lambda coefficients: found.hessian(coefficients) / self.unit**2  # noqa: E731
                return hginterop.Slope(found.log_probabilities, found.gradient / self.unit, hessian)

            return slope

    return type("Recording", (Recording,), {"asked": [], **declared})
