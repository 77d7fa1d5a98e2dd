summary: Sends functions to workers
resources: {cpu: 0.1, memory: 64MiB}
listens: [9100]
states:
  - name: active
    enter:
      - {file: /etc/dispatcher/policy.yaml, template: policy.txt, format: data}
      - run: say.sh
        env:
          WHAT: '{{ .Policy.Explicit }}{{ range .Policy.Workers }}{{ .Name }} {{ .Address }} {{ .Capacity }} {{ join "," .Labels }}; {{ end }}'
