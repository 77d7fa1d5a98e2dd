<?php
// Answers 200 only if this replica can read the wiki's database. It does not load MediaWiki, so it is
// cheap enough to be asked every few seconds.
$design = require '/etc/mediawiki/design.php';
try {
    $db = mysqli_init();
    $db->options(MYSQLI_OPT_CONNECT_TIMEOUT, 3);
    $db->real_connect($design['host'], $design['user'], $design['password'], $design['database'], $design['port']);
    $healthy = $db->query('SELECT 1 FROM user LIMIT 1')->num_rows > 0;
} catch (mysqli_sql_exception) {
    $healthy = false;
}
http_response_code($healthy ? 200 : 503);
header('Cache-Control: no-store');
header('Content-Type: text/plain');
echo $healthy ? "healthy\n" : "cannot read the database\n";
