<?php
// Written by Lipari, which undoes changes made here. Add your own with the snippet "config".

define('DB_HOST', {{ printf "%v:%v" .Use.database.host .Use.database.port }});
define('DB_NAME', {{ .Use.database.name }});
define('DB_USER', {{ .Use.database.user }});
define('DB_PASSWORD', {{ .Use.database.password }});
{{ if .Site.URL }}
define('WP_HOME', {{ .Site.URL }});
define('WP_SITEURL', WP_HOME);

// Whatever stands in front has ended the encryption.
if (str_starts_with(WP_HOME, 'https:')) {
    $_SERVER['HTTPS'] = 'on';
}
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

require '/etc/wordpress/hooks.php';
foreach (['/etc/wordpress/mail.php', '/etc/wordpress/snippet.php'] as $lipari_file) {
    if (is_file($lipari_file)) {
        require $lipari_file;
    }
}

// The snippet may have set these.
defined('DB_CHARSET') || define('DB_CHARSET', 'utf8mb4');
defined('DISALLOW_FILE_EDIT') || define('DISALLOW_FILE_EDIT', true);
defined('FS_METHOD') || define('FS_METHOD', 'direct');
defined('WP_DEFAULT_THEME') || define('WP_DEFAULT_THEME', 'twentytwentythree');
