name: beacons
target: simulated
services:
  beacon: {replicas: 2}
