<?php
// Written by Lipari, which undoes changes made here.
// Runs the scheduled jobs, unless another replica is doing so or has just done so. The turn is a
// lease in the database, which lapses within a minute if its holder is lost.
const LEASE_SECONDS = 50;

define('SHORTINIT', true);
require '/usr/share/wordpress/wp-load.php';

// The value is the time at which the lease ends, and its holder. Of two replicas that try at once, one changes no row.
function lease(string $holder): bool
{
    global $wpdb;
    return $wpdb->query($wpdb->prepare(
        "UPDATE $wpdb->options SET option_value = CONCAT(UNIX_TIMESTAMP() + %d, ' ', %s) WHERE option_name = 'lipari_cron_lease'
        AND (CAST(SUBSTRING_INDEX(option_value, ' ', 1) AS UNSIGNED) <= UNIX_TIMESTAMP() OR SUBSTRING_INDEX(option_value, ' ', -1) = %s)",
        LEASE_SECONDS, $holder, $holder,
    )) === 1;
}

$holder = gethostname();
$wpdb->query("INSERT IGNORE INTO $wpdb->options (option_name, option_value, autoload) VALUES ('lipari_cron_lease', '0', 'no')");
if (!lease($holder)) {
    exit($wpdb->last_error === '' ? 0 : 1);
}
$jobs = proc_open([PHP_BINARY, ABSPATH . 'wp-cron.php'], [], $pipes);
for ($tenths = 1; ($status = proc_get_status($jobs))['running']; $tenths++) {
    usleep(100000);
    if ($tenths % 100 === 0) {
        lease($holder);
    }
}
exit($status['exitcode']);
