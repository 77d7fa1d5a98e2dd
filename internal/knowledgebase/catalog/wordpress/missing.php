#!/usr/bin/php
<?php
// Names the theme and the plugins that the database has in use and that wp-content lacks.
$user = posix_getpwnam('www-data');
if (!chdir('/') || !posix_initgroups('www-data', $user['gid']) || !posix_setgid($user['gid']) || !posix_setuid($user['uid'])) {
    exit(1);
}
define('SHORTINIT', true);
$_SERVER['HTTP_HOST'] = 'localhost';
require '/usr/share/wordpress/wp-load.php';

foreach (array_unique([get_option('template'), get_option('stylesheet')]) as $theme) {
    if (!is_dir(WP_CONTENT_DIR . "/themes/$theme")) {
        echo "the theme $theme is missing, so pages are blank until you import it or choose another in /wp-admin/\n";
    }
}
foreach (get_option('active_plugins') ?: [] as $plugin) {
    if (!is_file(WP_CONTENT_DIR . "/plugins/$plugin")) {
        echo "the plugin $plugin is missing\n";
    }
}
