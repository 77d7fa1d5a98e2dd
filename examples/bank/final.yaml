# first.yaml after "lipari policy fix". All the properties in scenario.yaml hold.
- default:
    - workers: "*"
      strategy: random

# The contractor's models: on a GPU, one at a time.
- outsourced:
    - workers: [int_gpu, ext_gpu]
      affinity:
        - "!outsourced"
        - "!internal"
  followup: fail

# The bank's own code: inside, away from the models, and beside its like to share a connection.
- internal:
    - workers: [int_cpu, int_gpu]
      affinity:
        - "!outsourced"
        - internal
    - workers: [int_cpu, int_gpu]
      affinity: ["!outsourced"]
  followup: fail
