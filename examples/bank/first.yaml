# A first attempt. It looks right, and breaks two of the properties in scenario.yaml.
- default:
    - workers: "*"
      strategy: random

# The contractor's models: on a GPU, one at a time.
- outsourced:
    - workers: [int_gpu, ext_gpu]
      affinity:
        - "!outsourced"

# The bank's own code: inside, away from the models, and beside its like to share a connection.
- internal:
    - workers: [int_cpu, int_gpu]
      affinity:
        - "!outsourced"
        - internal
