<?php
// Written by Lipari, which undoes changes made here.
return [
    'title' => {{ .Var.title }},
    'language' => {{ .Var.language }},
    'access' => {{ .Var.access }},
    'url' => {{ or .Site.URL "http://localhost" }},
    'secret_key' => {{ .Var.secret_key }},
    'upload_limit' => {{ .Var.upload_limit }},
    'extensions' => [{{ range .Var.extensions }}{{ . }}, {{ end }}],
    'host' => {{ .Use.database.host }},
    'port' => (int) {{ .Use.database.port }},
    'database' => {{ .Use.database.name }},
    'user' => {{ .Use.database.user }},
    'password' => {{ .Use.database.password }},
    'memcached' => [{{ range .Providers.cache }}{{ printf "%v:%v" .Values.host .Values.port }}, {{ end }}],
    'mail_from' => {{ if .Use.mail }}{{ .Use.mail.from }}{{ else }}''{{ end }},
];
