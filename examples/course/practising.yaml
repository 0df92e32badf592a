# yaml-language-server: $schema=../../config.schema.json
#
# `bayesfig run bent_coin` makes a folder for each student, and a key for the teacher. See docs/exercises.md.

sources:
  practising:
    title: Practising
    intro: |
      Now do one by hand. Each student's coin has a chance of heads of its own, drawn from the prior, and its own
      tosses. This is one such coin, worked through.

data:
  homework_tosses: {simulate: homework_coin, size: 20}

models:
  homework_coin:
    kind: proportion
    data: homework_tosses
    column: heads
    prior: beta(2, 2)
    labels: {p: Chance of heads}

figures:
  worked_example:
    kind: triptych
    models: [homework_coin]
    xlim: [0, 1]
    show_interval: true
    source: practising
    heading: A worked example
    caption: >-
      Add the heads to the prior's first number, and the tails to its second. The posterior's mean is {mean}. A
      student's sheet has this figure with the prior alone.

exercises:
  bent_coin:
    students: 5
    data: homework_tosses
    title: A bent coin
    question: |
      The data are the tosses of your coin, and a 1 is a head. Before the tosses, your belief about its chance of heads
      was the prior in Figure 1.

      1. Sketch the likelihood in the middle panel. Where is its peak?
      2. Find the posterior distribution, and sketch it on the right.
      3. What is the probability that the next toss is a head?
    figures: [worked_example]
    answers:
      Posterior: worked_example.posterior
      Next toss: homework_coin.p.mean
    default: false
