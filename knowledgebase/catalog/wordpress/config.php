<?php
// Written by Lipari, which undoes changes made here.

define('DB_HOST', {{ printf "%v:%v" .Use.database.host .Use.database.port }});
define('DB_NAME', {{ .Use.database.name }});
define('DB_USER', {{ .Use.database.user }});
define('DB_PASSWORD', {{ .Use.database.password }});
define('DB_CHARSET', 'utf8mb4');
{{ if .Site.URL }}
define('WP_HOME', {{ .Site.URL }});
define('WP_SITEURL', WP_HOME);
{{ end }}
// Every replica derives the same keys, so a cookie from one is good at all.
foreach (['AUTH', 'SECURE_AUTH', 'LOGGED_IN', 'NONCE'] as $lipari_use) {
    foreach (["{$lipari_use}_KEY", "{$lipari_use}_SALT"] as $lipari_name) {
        define($lipari_name, hash_hmac('sha256', $lipari_name, {{ .Var.secret_key }}));
    }
}

// wordpress-cron.timer runs scheduled jobs, even when a cache answers every visitor.
define('DISABLE_WP_CRON', true);
define('WP_HTTP_BLOCK_EXTERNAL', {{ not .Var.internet_access }});
define('DISALLOW_FILE_EDIT', true);
define('FS_METHOD', 'direct');
{{- if gt .Self.Replicas 1 }}

// A plugin or theme installed from the browser would reach only one replica.
define('DISALLOW_FILE_MODS', true);
{{- end }}
