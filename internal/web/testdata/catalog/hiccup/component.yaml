summary: Fails the first time that it is started
resources: {cpu: 0.01, memory: 1MiB}
states:
  - name: active
    enter:
      - run: once.sh
