-- Each statement fails if what it names is missing.
SHOW CREATE DATABASE {{ identifier .Client.Values.name }};
SHOW GRANTS FOR {{ .Client.Values.user }}@{{ .Client.Address }};
SHOW GRANTS FOR health@{{ .Client.Address }};
