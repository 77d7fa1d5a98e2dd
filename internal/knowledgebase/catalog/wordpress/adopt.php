#!/usr/bin/php
<?php
// Fits an imported database to this site. Its tables get the prefix wp_, so that every replica finds
// them, and what the old host alone could mean is forgotten. It loads no code of the site.

function fail(string $message): never
{
    fwrite(STDERR, "$message\n");
    exit(1);
}

function quoted(string $name): string
{
    return '`' . str_replace('`', '``', $name) . '`';
}

// Views, triggers, routines and events name tables in their text, so they are made again.
function take_programs(mysqli $db): array
{
    $definitions = [];
    foreach ($db->query("
        SELECT 'VIEW', table_name FROM information_schema.views WHERE table_schema = DATABASE()
        UNION ALL SELECT 'TRIGGER', trigger_name FROM information_schema.triggers WHERE trigger_schema = DATABASE()
        UNION ALL SELECT routine_type, routine_name FROM information_schema.routines WHERE routine_schema = DATABASE()
        UNION ALL SELECT 'EVENT', event_name FROM information_schema.events WHERE event_schema = DATABASE()
    ")->fetch_all() as [$kind, $name]) {
        $shown = $db->query("SHOW CREATE $kind " . quoted($name))->fetch_assoc();
        $text = $shown['SQL Original Statement'] ?? $shown['Create ' . ucfirst(strtolower($kind))];
        $definitions["DROP $kind " . quoted($name)] = preg_replace('~ DEFINER=`[^`]*`@`[^`]*`~', '', $text, 1);
    }
    array_map($db->query(...), array_keys($definitions));
    return $definitions;
}

// A view may rest on another, so what fails is tried again for as long as something succeeds.
function make_programs(mysqli $db, array $definitions): void
{
    while ($definitions) {
        $failed = [];
        foreach ($definitions as $definition) {
            try {
                $db->query($definition);
            } catch (mysqli_sql_exception $error) {
                $failed[] = $definition;
            }
        }
        if (count($failed) === count($definitions)) {
            throw $error;
        }
        $definitions = $failed;
    }
}

function rename_tables(mysqli $db, string $prefix): void
{
    [$names, $moves] = [[], []];
    $tables = array_column($db->query('SHOW FULL TABLES')->fetch_all(), 1, 0);
    foreach ($tables as $table => $type) {
        if (str_starts_with($table, $prefix)) {
            $names[$table] = 'wp_' . substr($table, strlen($prefix));
        }
    }
    // What is left of another installation makes way.
    foreach (array_diff(array_intersect($names, array_keys($tables)), array_keys($names)) as $table) {
        $names = [$table => "old_$table"] + $names;
    }
    $programs = take_programs($db);
    foreach ($names as $old => $new) {
        if ($tables[$old] !== 'VIEW') {
            $moves[] = quoted($old) . ' TO ' . quoted($new);
        }
    }
    $db->query('RENAME TABLE ' . implode(', ', $moves));
    make_programs($db, preg_replace_callback('~[\w$]+~', fn($word) => $names[$word[0]] ?? $word[0], $programs));

    // Roles, and each user's part in them, are stored under names that have the prefix too.
    $db->query("DELETE FROM wp_options WHERE option_name = 'wp_user_roles'");
    $db->prepare("UPDATE wp_options SET option_name = 'wp_user_roles' WHERE option_name = ?")->execute(["{$prefix}user_roles"]);
    $keys = ['capabilities', 'user_level', 'user-settings', 'user-settings-time', 'dashboard_quick_press_last_post_id', 'media_library_mode', 'persisted_preferences'];
    foreach ($keys as $key) {
        // One left by an earlier change of prefix would come into force.
        $db->prepare('DELETE FROM wp_usermeta WHERE meta_key = ?')->execute(["wp_$key"]);
        $db->prepare('UPDATE wp_usermeta SET meta_key = ? WHERE meta_key = ?')->execute(["wp_$key", "$prefix$key"]);
    }
    echo "renamed the tables from $prefix* to wp_*\n";
}

try {
    $db = new mysqli(getenv('DB_HOST'), getenv('DB_USER'), getenv('DB_PASSWORD'), getenv('DB_NAME'), (int) getenv('DB_PORT'));
    $db->set_charset('utf8mb4');
    if (getenv('LIPARI_TABLE_PREFIX') !== 'wp_') {
        rename_tables($db, getenv('LIPARI_TABLE_PREFIX'));
    }
    $db->query("DELETE FROM wp_options WHERE option_name IN ('template_root', 'stylesheet_root', 'rewrite_rules', 'recently_edited')
        OR option_name LIKE 'lipari\\_%' OR option_name LIKE '\\_site\\_transient\\_%' OR option_name = '_transient_doing_cron'");
    $db->query("UPDATE wp_options SET option_value = '' WHERE option_name = 'upload_path'");
    $db->query("INSERT INTO wp_options (option_name, option_value, autoload) VALUES ('lipari_imported', '1', 'no')");
} catch (mysqli_sql_exception $error) {
    fail("cannot fit the imported database to this site: {$error->getMessage()}");
}
