"""Optional ways to sample a regression faster. They give the same posterior as the plain density beside them.

target.py        the entry point, which returns None where none of this applies
layout.py        the parameters as working coordinates, from fixed_part.py, pooling.py and ordering.py
likelihood.py    the likelihood and its derivatives, from design.py, and from kernel.py or one of kernels/
working.py       the posterior in working coordinates
transport.py     coefficients as standard scores at any scales, by stage.py and block_stage.py
response.py      how that map follows the family's own scalars; skew.py refines it for groups of counts
standardised.py  the posterior in those scores, which is what the sampler sees
anchoring.py     the climb to one mode, at which the transport is built
starts.py        where else to climb from; subsets.py is for outliers, and rivals.py for several formulas
search.py        the ensembles' search for modes
"""
