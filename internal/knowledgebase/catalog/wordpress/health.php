<?php
// Answers 200 only if this replica can read the site's database. It loads no theme or plugin, so
// it is cheap enough to be asked twice a second.
define('SHORTINIT', true);
$_SERVER['HTTP_HOST'] ??= 'localhost';
require '/usr/share/wordpress/wp-load.php';

$found = $wpdb->get_results("SELECT option_name, option_value FROM $wpdb->options WHERE option_name IN ('db_version', 'lipari_content_version')", OBJECT_K);
$healthy = isset($found['db_version']);
http_response_code($healthy ? 200 : 503);
header('Cache-Control: no-store');
header('Content-Type: text/plain');
header('X-Content-Version: ' . md5($found['lipari_content_version']->option_value ?? ''));
echo $healthy ? "healthy\n" : "cannot read the database\n";
