# The laptop profile, sized so that `isogloss demo` ends in minutes on two cores.
extends: laptop

filter:
  batch_size: 32
  min_steps: 0

classifier:
  batch_size: 32
  min_steps: 0

scoring:
  budget: 12
