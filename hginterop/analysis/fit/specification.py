"""What is to be fitted, whatever the model and the estimator."""

from dataclasses import dataclass
from functools import cached_property

from hginterop.analysis.fit.bounds import Domain, Prior, columns_named, domain_of, prior_of
from hginterop.analysis.fit.pool import Pool
from hginterop.analysis.fit.sample import Sample, sample_of
from hginterop.data.arrays import Bools
from hginterop.data.tableaux import Tableaux
from hginterop.extending.models import Backend
from hginterop.options.fitting import FitOptions


@dataclass(frozen=True, eq=False)
class Specification:
    """Tableaux and a fit's options, with what those come to. A prior file has been read, and is not needed again."""

    data: Tableaux
    options: FitOptions
    sample: Sample
    left_out: tuple[str, ...]
    prior: Prior

    @classmethod
    def of(cls, data: Tableaux, options: FitOptions) -> "Specification":
        sample = sample_of(data, options.sample_size, options.total_sample_size)
        left_out = tuple(data.constraints[k] for k in columns_named(data, options.leave_out))
        return cls(data, options, sample, left_out, prior_of(data, options))

    @cached_property
    def attested(self) -> Bools:
        """The tableaux that have observations."""
        return self.data.batch.totals(self.sample.data.frequencies) > 0

    def domain(self, backend: Backend) -> Domain:
        return domain_of(self.data, backend, self.options, self.prior)

    def pool(self, backend: Backend) -> Pool:
        batch = self.data.batch_without(self.left_out)
        return Pool.of(batch, self.sample.data.frequencies, self.data.outcomes, backend.differences_only)
