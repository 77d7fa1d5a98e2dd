summary: Runs functions
resources: {cpu: 0.1, memory: 64MiB}
listens: [9100]
states:
  - name: active
    enter:
      - {run: say.sh, env: {WHAT: "start {{ .Self.Name }}"}}
