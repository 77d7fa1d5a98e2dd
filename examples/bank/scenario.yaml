# A bank runs its own code, which sees customers' data, and models that a contractor wrote, which need a GPU.
workers:
  - {name: int_cpu, capacity: 4, labels: [inside]}
  - {name: int_gpu, capacity: 4, labels: [inside, gpu]}
  - {name: ext_gpu, capacity: 4, labels: [gpu]}
functions:
  - {name: statement, tag: internal, size: 1}
  - {name: forecast, tag: outsourced, size: 1}
properties:
  - {name: outsourced code runs, can: {runs: outsourced}}
  - {name: internal code runs, can: {runs: internal}}
  - {name: isolation, never: {together: [outsourced, internal]}}
  - {name: models get a GPU, never: {runs: outsourced, not_on: [gpu]}}
  # This would keep internal code to one database connection, but also to one worker.
  # - {name: one connection, never: {spread: internal}}
