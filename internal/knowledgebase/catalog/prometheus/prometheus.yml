# Written by Lipari, which undoes changes made here.
global:
  scrape_interval: {{ .Var.scrape_seconds }}s

rule_files: [/etc/prometheus/rules/*.yml]

scrape_configs:
  - job_name: node
    basic_auth: {username: "{{ .Use.machines.user }}", password_file: exporter-password}
    file_sd_configs:
      - {files: [machines.yml], refresh_interval: 1m}
