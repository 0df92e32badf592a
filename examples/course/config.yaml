# yaml-language-server: $schema=../../config.schema.json
#
# A first course in Bayesian statistics, with a file for each lesson. Run `bayesfig run` here, and open
# results/index.html. Change any number and run it again: figures and captions follow. See docs/course.md.

title: A short course in Bayesian statistics
intro: |
  Bayesian statistics has one idea. List what might be true, say how plausible each possibility is, and let the data
  shift that plausibility towards the possibilities that predicted them best. Everything else is a way of computing
  the result, of describing it, or of acting on it. These lessons take those in turn, a figure at a time.
seed: 1
interval: {kind: hdi, mass: 0.95}
style: {theme: book}

include:
  - updating.yaml
  - summarising.yaml
  - computing.yaml
  - regression.yaml
  - hierarchies.yaml
  - deciding.yaml
  - practising.yaml
