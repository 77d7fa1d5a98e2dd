<?php
// Plugin Name: Tides
add_action('wp_footer', fn() => printf('<a href="%s">%s</a>', get_option('tides')['table'], get_option('tides')['note']));

// A job that is always due, and that leaves a line each time that it runs.
add_action('tides', fn() => file_put_contents(WP_CONTENT_DIR . '/uploads/tides.log', gethostname() . "\n", FILE_APPEND));
add_filter('pre_get_ready_cron_jobs', fn() => [1 => ['tides' => [['schedule' => false, 'args' => []]]]]);
