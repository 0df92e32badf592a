"""Faster kernels for the commonest likelihoods. A family needs none: without one it gets the generic `Kernel`.

Each docstring gives the log likelihood of a row, less what depends on no parameter. Logs are the slowest step, so the
quick totals work in place and let several rows share one.
"""

from bayesfig.models.regression.accelerated.kernel import Kernel
from bayesfig.models.regression.accelerated.kernels import amounts, binary, counts, levels, normal, shares, zeros
from bayesfig.models.regression.accelerated.layout import Layout
from bayesfig.models.regression.observations import LEFT, RIGHT

# By family, link, and the parameters after the first that have linear predictors.
TUNED: dict[tuple[str, ...], type[Kernel]] = {
    ("gaussian", "identity"): normal.GaussianKernel,
    ("lognormal", "identity"): normal.LognormalKernel,
    ("student_t", "identity"): normal.StudentTKernel,
    ("gaussian", "identity", "sigma"): normal.PredictedSigmaKernel,
    ("student_t", "identity", "sigma"): normal.PredictedSigmaStudentKernel,
    ("binomial", "logit"): binary.BinomialKernel,
    ("bernoulli", "logit"): binary.BernoulliKernel,
    ("bernoulli", "probit"): binary.ProbitKernel,
    ("ordinal", "logit"): levels.OrdinalKernel,
    ("categorical", "logit"): levels.CategoricalKernel,
    ("poisson", "log"): counts.PoissonKernel,
    ("negative_binomial", "log"): counts.NegativeBinomialKernel,
    ("beta", "logit"): shares.BetaKernel,
    ("beta_binomial", "logit"): shares.BetaBinomialKernel,
    ("gamma", "log"): amounts.GammaKernel,
    ("weibull", "log"): amounts.WeibullKernel,
    ("hurdle_gamma", "log"): amounts.GammaHurdleKernel,
    ("hurdle_gamma", "log", "hu"): amounts.GammaHurdleKernel,
    ("hurdle_lognormal", "identity"): amounts.LognormalHurdleKernel,
    ("hurdle_lognormal", "identity", "hu"): amounts.LognormalHurdleKernel,
}
for _base in ("poisson", "negative_binomial"):
    TUNED[f"zero_inflated_{_base}", "log"] = TUNED[f"zero_inflated_{_base}", "log", "zi"] = zeros.ZeroInflatedKernel
    TUNED[f"hurdle_{_base}", "log"] = TUNED[f"hurdle_{_base}", "log", "hu"] = zeros.HurdleKernel


def kernel_for(layout: Layout) -> Kernel:
    """Return the fastest kernel of this regression."""
    structure = layout.structure
    predicted = []
    if not structure.family.has_levels:  # Those families' predictors follow from their levels.
        predicted = [predictor.parameter for predictor in structure.predictors[1:]]
    tuned = TUNED.get((structure.family.name, structure.family.link.key, *predicted), Kernel)
    sides = {side for side in (LEFT, RIGHT) if structure.observations.censored_on(side).any()}
    if sides <= tuned.censored_sides:
        return tuned(layout)
    return Kernel(layout)
