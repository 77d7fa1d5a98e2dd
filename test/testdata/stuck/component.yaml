summary: Never becomes active
states:
  - name: active
    enter: [{run: wait.sh}]
