DROP USER IF EXISTS {{ .Client.Values.user }}@{{ .Client.Address }};
