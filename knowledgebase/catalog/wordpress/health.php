<?php
// Answers 200 only if this replica can read the site's database. It loads no theme or plugin, so
// it is cheap enough to be asked every few seconds.
define('SHORTINIT', true);
$_SERVER['HTTP_HOST'] ??= 'localhost';
require '/usr/share/wordpress/wp-load.php';

$healthy = $wpdb->get_var("SELECT option_value FROM $wpdb->options WHERE option_name = 'db_version'") !== null;
http_response_code($healthy ? 200 : 503);
header('Cache-Control: no-store');
header('Content-Type: text/plain');
echo $healthy ? "healthy\n" : "cannot read the database\n";
