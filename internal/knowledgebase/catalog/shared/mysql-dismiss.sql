DROP USER IF EXISTS {{ .Use.replicas.user }}@{{ .Use.replicas.host }};
