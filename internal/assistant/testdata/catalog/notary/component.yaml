name: notary
summary: A front that has its name certified
resources: {cpu: 0.5, memory: 256MiB}
provides:
  counter: {listen: 443, scheme: https}
states:
  - name: listening
    enter: [{run: run.sh, env: {WHAT: listen}}]
  - name: active
    serves: [counter]
    enter: [{run: run.sh, env: {WHAT: "certify {{ .Site.URL }} at {{ .Site.Address }}"}}]
    leave: [{run: run.sh, env: {WHAT: close}}]
