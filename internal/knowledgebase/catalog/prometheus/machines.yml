# Written by Lipari, which undoes changes made here.
{{- range .Providers.machines }}
- targets: ["{{ .Values.host }}:{{ .Values.port }}"]
  labels: {instance: "{{ .Values.machine }}", deployment: "{{ $.Deployment }}"}
{{- end }}
