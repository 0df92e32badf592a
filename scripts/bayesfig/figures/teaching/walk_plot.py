"""Drawing one demonstration chain: its path, its visits, and the posterior that it explores."""

import numpy as np
from matplotlib.axes import Axes

from bayesfig.core.arrays import Array, subsample
from bayesfig.figures.coding import chance_label
from bayesfig.figures.teaching import surfaces
from bayesfig.figures.teaching.curves import label_x_axis
from bayesfig.models.hypotheses import HypothesesProblem
from bayesfig.plotting import marks, outlines, overlays, theme
from bayesfig.plotting.canvas import Canvas
from bayesfig.quantities.fit import FittedModel
from bayesfig.quantities.stages import Stages, dimensions
from bayesfig.quantities.teaching_methods import saved_walk
from bayesfig.stats.summaries import Marginal, Sample
from bayesfig.text.language import _
from bayesfig.text.numbers import grouped, percent

MOST_DOTTED_STEPS = 300
BINS = 40
MARGIN = 0.04  # of an axis, beyond the path
VISITS_STRENGTH = 0.4
SURFACE_STRENGTH = 0.5  # pale enough for the path to show on it


class WalkPlot:
    """One chain, seen along one or two of its coordinates. It states its numbers when it is made."""

    def __init__(self, canvas: Canvas, fit: FittedModel, coordinates: list[int], shown: int, prefix: str) -> None:
        self.canvas = canvas
        self.fit = fit
        self.coordinates = coordinates
        self.prefix = prefix
        self.chain = saved_walk(fit.problem, fit.draws)
        self.shown = min(shown, len(self.chain.path) - 1)
        self.visits = self.chain.path[:, coordinates]
        self.path = self.visits[: self.shown + 1]
        # With other parameters out of sight, the density in view would have to be summed over them.
        self.knows_posterior = dimensions(fit) == len(coordinates)
        about = fit.draws.about
        facts = {"acceptance": about["acceptance"], "ess": round(about["ess"])}
        canvas.state(facts | {"steps": len(self.visits), "shown": self.shown}, prefix)
        words = {"steps": grouped(self.shown), "share": percent(about["acceptance"])}
        canvas.describe(_("The first {steps} steps of a demonstration chain, which accepts {share} in all.", **words))

    def draw_visits(self, ax: Axes) -> None:
        """Draw where all the steps fell, under the exact posterior if that is known."""
        if isinstance(self.fit.problem, HypothesesProblem):
            self._draw_counted_visits(ax, self.fit.problem)
        else:
            self._draw_binned_visits(ax)

    def _draw_counted_visits(self, ax: Axes, problem: HypothesesProblem) -> None:
        x = np.arange(len(problem.possibilities))
        shares = np.bincount(self.visits[:, 0].astype(int), minlength=len(x)) / len(self.visits)
        with self.canvas.layer("visits"):
            self._name_visits(x, shares, marks.bars(ax, x, shares, 0.7, theme.tint(theme.MAIN, VISITS_STRENGTH)))
        with self.canvas.layer("posterior"):
            self._name_exact(x, problem.beliefs[-1], [*ax.plot(x, problem.beliefs[-1], "D", color=theme.MAIN)])
        # There is room for a proposal off either end.
        ax.set(ylabel=_("Share of the visits"), xlim=(-1.4, len(x) + 0.4))
        names = [f"visits[{name}]" for name in problem.possibilities]
        self.canvas.state(dict(zip(names, shares, strict=True)), self.prefix)

    def _draw_binned_visits(self, ax: Axes) -> None:
        parameter = self.fit.problem.free_parameters[self.coordinates[0]]
        known: list[Marginal] = []
        if self.knows_posterior:
            known.append(Stages(self.fit).posterior)
        view = overlays.common_view([*known, Sample(self.visits, parameter.bounds)], [self.path.min(), self.path.max()])
        edges = np.linspace(*view, BINS + 1)
        counts, _edges = np.histogram(self.visits, edges)
        density = counts / len(self.visits) / np.diff(edges)
        with self.canvas.layer("visits"):
            handles = marks.histogram(ax, edges, density, theme.tint(theme.MAIN, VISITS_STRENGTH))
            self._name_visits(outlines.midpoints(edges), density, handles)
        for posterior in known:
            x, y = outlines.closed_outline(posterior, *view)
            with self.canvas.layer("posterior"):
                self._name_exact(x, y, [*ax.plot(x, y, color=theme.MAIN)])
        ax.set(ylabel=_("Density"), xlim=view)
        ax.locator_params(axis="x", nbins=5)

    def _name_visits(self, x: Array, y: Array, handles: marks.Handles) -> None:
        self.canvas.record("visits", model=self.fit.name, x=x, y=y)
        self.canvas.key(None, _("Whole chain"), *handles)

    def _name_exact(self, x: Array, y: Array, handles: marks.Handles) -> None:
        self.canvas.record("exact", model=self.fit.name, x=x, y=y)
        self.canvas.key(None, _("Exact posterior"), *handles)

    def draw_plane(self, ax: Axes) -> None:
        """Draw the posterior's contours, or where it has further parameters, the chain's own visits."""
        with self.canvas.layer("posterior"):
            if self.knows_posterior:
                self._draw_contours(ax)
                return
            x, y = self.visits[subsample(len(self.visits), marks.MOST_POINTS)].T
            [dots] = marks.points(ax, x, y, theme.tint(theme.MAIN, 0.7))
            dots.set_zorder(1)
            self._name_visits(x, y, [dots])

    def _draw_contours(self, ax: Axes) -> None:
        stages = Stages(self.fit)
        plane = surfaces.plane_of(stages)
        views = []
        for coordinate, steps in zip(self.coordinates, self.path.T, strict=True):
            low, high = plane[coordinate]
            margin = MARGIN * (high - low)
            least, most = self.fit.problem.free_parameters[coordinate].bounds
            low = min(low, steps.min() - margin)
            high = max(high, steps.max() + margin)
            views.append((max(low, least), min(high, most)))

        def log_posterior(points: Array) -> Array:
            return stages.log_posterior(points[:, np.argsort(self.coordinates)])

        handles = surfaces.draw_surface(self.canvas, ax, "exact", log_posterior, views, theme.MAIN, SURFACE_STRENGTH)
        self.canvas.key(None, _("Exact posterior"), *handles)

    def draw_path(self, ax: Axes, *, with_rejected: bool) -> None:
        """Draw the first steps. One coordinate is drawn against the number of the step."""
        count = len(self.path)
        path = self.path
        proposals = self.chain.proposals[:count, self.coordinates]
        names = [self.fit.problem.names[coordinate] for coordinate in self.coordinates]
        label_x_axis(ax, self.fit, names[0])
        if len(names) == 2:
            ax.set_ylabel(chance_label(self.fit, names[1]))
        else:
            path = np.column_stack([path, np.arange(count)])
            proposals = np.column_stack([proposals, np.arange(count)])
            ax.set(ylabel=_("Step"), ylim=(-MARGIN * count, count))
            marks.whole_ticks(ax.yaxis)

        size = 1.8 / count**0.22  # The more steps there are, the smaller each is.
        [line] = ax.plot(*path.T, color=theme.INK, linewidth=theme.line(0.5), zorder=4)
        if self.shown <= MOST_DOTTED_STEPS:
            line.set(marker="o", markersize=theme.dot(size), markeredgewidth=0)
        self.canvas.key(None, _("First {steps} steps", steps=grouped(self.shown)), line)
        [start] = ax.plot(*path[0], "o", color=theme.INK, markerfacecolor=theme.PAPER, zorder=5)
        start.set_markersize(theme.dot(1.4))
        self.canvas.key(None, _("Start"), start)
        self.canvas.record("path", model=self.fit.name, x=path[:, 0], y=path[:, 1])
        refused = ~self.chain.accepted[:count]
        if with_rejected and refused.any():
            self._draw_rejected(ax, path[refused], proposals[refused], size)

    def _draw_rejected(self, ax: Axes, origins: Array, proposals: Array, size: float) -> None:
        """Draw a cross at each proposal, and in a plane a spur to it from where the chain stayed."""
        if len(self.coordinates) == 2:
            spurs = np.stack([origins, proposals], axis=1)
            marks.segments(ax, spurs, color=theme.ACCENT, linewidth=theme.line(0.35), alpha=0.7, zorder=2)
        [crosses] = ax.plot(*proposals.T, "x", color=theme.ACCENT, zorder=3)
        crosses.set(markersize=theme.dot(1.45 * size), markeredgewidth=theme.line(0.5))
        self.canvas.key(None, _("Rejected"), crosses)
        self.canvas.record("rejected", model=self.fit.name, x=proposals[:, 0], y=proposals[:, 1])
