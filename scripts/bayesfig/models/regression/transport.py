"""A change of coordinates under which a regression's coefficients are nearly standard normal at any scales.

Near its peak the likelihood is quadratic. Given the scales, each stage of coefficients is then normal, conditional on
the stages before it, and its precision is diagonal in a basis that does not depend on the scales:

    precision = (sigma₀ / sigma)² · data + prior / sd²,    coefficients = basis · (mean + z / √precision)

So the map costs one matrix product a stage, and it flattens the funnel between a group's sd and its intercepts whether
the data are weak or strong. It is only a change of variables: where it is rough, sampling is slower but still exact.
"""

from dataclasses import dataclass

import numpy as np

from bayesfig.arrays import Array


@dataclass(frozen=True)
class Stage:
    span: slice
    basis: Array
    data: Array
    prior: Array
    data_pull: Array
    prior_pull: Array
    coupling: Array  # (earlier coefficient, basis vector)


def _common_basis(data: Array, prior: Array) -> Array:
    """A basis in which both matrices are diagonal."""
    scale = np.diag(data + prior) ** -0.5
    sizes, axes = np.linalg.eigh((data + prior) * scale * scale[:, None])
    white = scale[:, None] * axes / np.sqrt(np.maximum(sizes, 1e-15))
    return white @ np.linalg.eigh(white.T @ data @ white)[1]


class Transport:
    def __init__(
        self, spans: list[slice], information: Array, pull: Array, prior: Array, prior_pull: Array, weights: Array
    ) -> None:
        """The log-likelihood is about pull·w - w·information·w / 2. `weights` scales each stage's prior precision."""
        self.stages: list[Stage] = []
        for span, weight in reversed(list(zip(spans, weights, strict=True))):
            basis = _common_basis(information[span, span], weight * prior[span, span])
            stage = Stage(
                span,
                basis,
                data=np.maximum(np.einsum("ij,ij->j", basis, information[span, span] @ basis), 0),
                prior=np.maximum(np.einsum("ij,ij->j", basis, prior[span, span] @ basis), 0),
                data_pull=pull[span] @ basis,
                prior_pull=prior_pull[span] @ basis,
                coupling=information[: span.start, span] @ basis,
            )
            self.stages.insert(0, stage)
            # Earlier stages see this one integrated out. Its precision is now the identity.
            information = information[: span.start, : span.start] - stage.coupling @ stage.coupling.T
            pull = pull[: span.start] - stage.coupling @ (stage.data_pull + stage.prior_pull)

    def forward(self, coefficients: Array, sharpness: Array, weights: Array) -> tuple[Array, list]:
        """Overwrite each stage's z with its coefficients. Returns the log Jacobian, and what `backward` needs."""
        log_jacobian, tape = np.zeros(len(coefficients)), []
        for stage, weight in zip(self.stages, weights, strict=True):
            variance = 1 / (sharpness[:, None] * stage.data + weight[:, None] * stage.prior)
            pull = stage.data_pull - coefficients[:, : stage.span.start] @ stage.coupling
            mean = (sharpness[:, None] * pull + stage.prior_pull) * variance
            sd = np.sqrt(variance)
            noise = coefficients[:, stage.span] * sd
            coefficients[:, stage.span] = (mean + noise) @ stage.basis.T
            log_jacobian += np.log(sd).sum(axis=1)
            tape.append((variance, sd, pull, mean + noise / 2))
        return log_jacobian, tape

    def backward(self, gradient: Array, sharpness: Array, tape: list) -> tuple[Array, Array]:
        """Overwrite a gradient in the coefficients with that in z, the log Jacobian's included.

        Returns the gradient in the sharpness and in the weights.
        """
        in_sharpness, in_weights = np.zeros(len(gradient)), np.zeros((len(self.stages), len(gradient)))
        for index in reversed(range(len(self.stages))):
            stage, (variance, sd, pull, lever) = self.stages[index], tape[index]
            rotated = gradient[:, stage.span] @ stage.basis
            in_pull = rotated * variance
            in_precision = -in_pull * lever - variance / 2
            gradient[:, stage.span] = rotated * sd
            gradient[:, : stage.span.start] -= sharpness[:, None] * (in_pull @ stage.coupling.T)
            in_sharpness += (in_pull * pull).sum(axis=1) + in_precision @ stage.data
            in_weights[index] = in_precision @ stage.prior
        return in_sharpness, in_weights
