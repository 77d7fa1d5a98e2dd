<?php
// Installs the wiki if its database is empty, updates its tables if MediaWiki or its extensions have
// changed, and sets the administrator's password if the design's has changed.

const MEDIAWIKI_FOLDER = '/usr/share/mediawiki';
// This table exists only during an installation, so one that was cut short is known.
const UNFINISHED = 'lipari_installing';

function fail(string $message): never
{
    fwrite(STDERR, "$message\n");
    exit(1);
}

// What a script prints is shown only if it fails.
function run(string $script, array $arguments, array $environment = []): void
{
    $runner = is_file(MEDIAWIKI_FOLDER . '/maintenance/run.php') ? [MEDIAWIKI_FOLDER . '/maintenance/run.php'] : [];
    $process = proc_open([PHP_BINARY, ...$runner, $script, ...$arguments], [['null'], ['pipe', 'w'], ['redirect', 1]], $pipes, '/', $environment + getenv());
    $output = stream_get_contents($pipes[1]);
    if (proc_close($process) !== 0) {
        fail(substr($output, -4000) . "\n" . basename($script) . ' failed');
    }
}

function connect(array $design): mysqli
{
    $db = new mysqli($design['host'], $design['user'], $design['password'], $design['database'], $design['port']);
    // An outside server may be MySQL, which has no such variables.
    if ($db->query("SHOW VARIABLES WHERE Variable_name = 'wsrep_on' AND Value = 'ON'")->num_rows > 0) {
        $db->query('SET SESSION wsrep_sync_wait = 1');
    }
    return $db;
}

function tables(mysqli $db): array
{
    return array_column($db->query('SHOW TABLES')->fetch_all(), 0);
}

function install(mysqli $db, array $design): void
{
    echo "waiting for the wiki to be installed\n";
    $db->query('CREATE TABLE IF NOT EXISTS ' . UNFINISHED . ' (id INT PRIMARY KEY)');
    foreach (array_diff(tables($db), [UNFINISHED]) as $table) {
        $db->query("DROP TABLE `$table`");
    }
    $work = sys_get_temp_dir() . '/mediawiki-' . bin2hex(random_bytes(8));
    mkdir($work, 0700);
    register_shutdown_function(fn() => array_map('unlink', glob("$work/*")) && rmdir($work));
    file_put_contents("$work/database", $design['password']);
    file_put_contents("$work/admin", bin2hex(random_bytes(16)));
    run(MEDIAWIKI_FOLDER . '/maintenance/install.php', [
        "--dbserver=$design[host]:$design[port]", "--dbname=$design[database]", "--dbuser=$design[user]", "--dbpassfile=$work/database",
        "--passfile=$work/admin", "--confpath=$work", "--lang=$design[language]", '--server=http://localhost', '--scriptpath=', 'Wiki', getenv('ADMIN_USER'),
    ], ['MW_CONFIG_FILE' => "$work/none.php"]);
    $db->query('DROP TABLE ' . UNFINISHED);
}

// MediaWiki's own log of updates also keeps what Lipari last applied.
function recall(mysqli $db, string $name): string
{
    return $db->query("SELECT ul_value FROM updatelog WHERE ul_key = 'lipari-$name'")->fetch_row()[0] ?? '';
}

function remember(mysqli $db, string $name, string $value): void
{
    $db->prepare('REPLACE INTO updatelog (ul_key, ul_value) VALUES (?, ?)')->execute(["lipari-$name", $value]);
}

function update(mysqli $db, array $design): void
{
    preg_match("~'MW_VERSION', '(\d+\.\d+)~", file_get_contents(MEDIAWIKI_FOLDER . '/includes/Defines.php'), $found);
    [$version, $recorded, $extensions] = [$found[1], recall($db, 'version'), implode(' ', $design['extensions'])];
    if (version_compare($recorded, $version, '>')) {
        fail("the database belongs to MediaWiki $recorded, and this machine has $version; run every replica on the newer system");
    }
    if (getenv('UPDATE') !== 'always' && $recorded === $version && recall($db, 'extensions') === $extensions) {
        return;
    }
    echo "waiting for the wiki's tables to be updated\n";
    run(MEDIAWIKI_FOLDER . '/maintenance/update.php', ['--quick']);
    // Only InnoDB is replicated by a cluster, and dumped without stopping writes.
    foreach ($db->query("SHOW TABLE STATUS WHERE Engine = 'MyISAM'")->fetch_all() as [$table]) {
        $db->query("ALTER TABLE `$table` ENGINE = InnoDB");
    }
    remember($db, 'version', $version);
    remember($db, 'extensions', $extensions);
}

// A password that was changed inside the wiki stays until the design's changes.
function set_password(mysqli $db): void
{
    $digest = hash('sha256', getenv('ADMIN_PASSWORD'));
    if (!password_verify($digest, recall($db, 'password'))) {
        echo "setting the administrator's password\n";
        run(__DIR__ . '/password.php', []);
        remember($db, 'password', password_hash($digest, PASSWORD_DEFAULT));
    }
}

$design = require '/etc/mediawiki/design.php';
foreach ($design['extensions'] as $name) {
    if (!is_file(MEDIAWIKI_FOLDER . "/extensions/$name/extension.json")) {
        fail("MediaWiki has no extension $name; it has " . implode(', ', array_map('basename', glob(MEDIAWIKI_FOLDER . '/extensions/*'))));
    }
}
try {
    $db = connect($design);
    $tables = tables($db);
    if (!$tables || in_array(UNFINISHED, $tables, true)) {
        install($db, $design);
    } elseif (!in_array('updatelog', $tables, true)) {
        fail("the database $design[database] holds tables that are not a wiki's; set database.name to another");
    }
    update($db, $design);
    set_password($db);
} catch (mysqli_sql_exception $error) {
    fail("cannot use the database: {$error->getMessage()}");
}
