"""Families of successes in trials."""

from bayesfig.core.arrays import Array
from bayesfig.models.regression.families import links, supports
from bayesfig.models.regression.families.base import Family, Values
from bayesfig.stats import distributions
from bayesfig.stats.distributions import Standard
from bayesfig.stats.distributions.functions import softplus


class Binomial(Family):
    """The successes in each row's trials."""

    name = "binomial"
    other_names: tuple[str, ...] = ("binom",)
    title = "Binomial"
    symbol = "p_i"
    signature = "(n_i, p_i)"
    support: supports.Support = supports.SUCCESSES
    link = links.LOGIT
    other_links = (links.PROBIT, links.CLOGLOG, links.CHANCE_LOG, links.CHANCE_IDENTITY)
    takes = frozenset({"trials"})

    def distribution(self, eta: Array, size: Array, *auxiliary: Array) -> Standard:
        """Return a binomial distribution whose linked chance is eta."""
        return distributions.BinomialOfLogs(size, *self.link.log_chances(eta))

    def mean(self, eta: Array, auxiliary: Values) -> Array:
        """Return the chance. Averages over rows spend their time here, and the logs would take most of it."""
        return self.link.inverse(eta)


class Bernoulli(Binomial):
    """One trial in each row: logistic regression."""

    name = "bernoulli"
    other_names = ("logistic", "logit", "binary")
    title = "Bernoulli"
    signature = "(p_i)"
    support = supports.ZERO_OR_ONE
    censorable = False
    takes = frozenset({"success"})

    def log_density(self, eta: Array, auxiliary: Values, y: Array, size: Array) -> Array:
        """Return the log chance of each row's outcome. Under the logit, that of a failure is a success's at -eta."""
        if self.link is links.LOGIT:
            return -softplus((1 - 2 * y) * eta)
        return super().log_density(eta, auxiliary, y, size)
