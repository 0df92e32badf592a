"""A sampler for regressions with many groups, whose time and memory are in proportion to the rows and the levels.

Given everything else, the levels of a grouping are independent. So each level's effects are proposed, and accepted or
rejected, by themselves. The other parameters then move with the effects carried along, as if those were integrated out.
Both moves are shaped by a quadratic stand-in for the log likelihood, and corrected by the true one.

    sizes, polarised    which regressions it takes
    layout, point       where each parameter lies among the coordinates, and the prior there
    likelihood          the true likelihood of each row, and its derivatives
    quadratic, alike    the stand-in
    transport           the normal distribution that the stand-in implies for one grouping, given the others
    probe               the slopes of each level's true density, which show where the stand-in errs
    leaning, flow       what is learnt from those: each level's proposal, and how it follows the other parameters
    updates, spreads    the Metropolis-Hastings steps
    collapsed           the one step that does for normal noise and a single large grouping
    start               the first point
    sweep, sampler      the emcee move that takes every step in turn, and the run
"""
