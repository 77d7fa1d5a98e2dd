ALTER USER {{ printf "replica %s" .Client.Name }}@{{ .Client.Address }} IDENTIFIED BY {{ .Client.Values.password }} ACCOUNT UNLOCK;
