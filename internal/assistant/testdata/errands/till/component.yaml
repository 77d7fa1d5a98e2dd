summary: Has operations, and data that it cannot back up
data: [/var/lib/till]
variables:
  greeting: {default: hello}
  pin: {type: secret, generate: true}
provides:
  counter: {listen: 7100}
requires:
  store: {port: box, default: safe}
states:
  - name: active
    needs: [store]
    serves: [counter]
    enter: [{run: run.sh, env: {WHAT: "open {{ .Var.greeting }}"}, outputs: [drawer]}]
operations:
  cash-up:
    summary: Count the money
    actions:
      - run: run.sh
        env: {WHAT: "{{ .Var.greeting }} {{ .Self.Name }} drawer {{ .Out.drawer }} box {{ .Use.store.number }}", PIN: "{{ .Var.pin }}"}
        outputs: [total]
        secret_outputs: [token]
