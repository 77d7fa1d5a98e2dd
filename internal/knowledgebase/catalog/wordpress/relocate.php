#!/usr/bin/php
<?php
// Rewrites the address that the database gives as the site's to the present one, in every table. It
// loads no plugin, and makes no object from stored text.

// The options that hold the site's address.
const ADDRESSES = "('home', 'siteurl')";

function fail(string $message): never
{
    fwrite(STDERR, "$message\n");
    exit(1);
}

// An address also occurs with the other scheme or none, and escaped for JSON and for URLs.
// "//a.example" must not match "//a.example.org".
function rewrite_text(string $text, array $old, string $new): string
{
    $spellings = [];
    foreach (['strval', fn($url) => str_replace('/', '\/', $url), 'rawurlencode'] as $spell) {
        foreach ($old as $url) {
            $rest = strstr($url, '//');
            $spellings += [$spell("http:$rest") => $spell($new), $spell("https:$rest") => $spell($new), $spell($rest) => $spell(strstr($new, '//'))];
        }
    }
    uksort($spellings, fn($a, $b) => strlen($b) <=> strlen($a));
    $pattern = '~(?:(?=http)|(?<!:|%3A))(?:' . implode('|', array_map(fn($url) => preg_quote($url, '~'), array_keys($spellings))) . ')(?![\w-]|\.\w|(?::|%3A)\d)~';
    return preg_replace_callback($pattern, fn($found) => $spellings[$found[0]], $text) ?? fail('cannot search a value: ' . preg_last_error_msg());
}

// A serialised string states its length, and may hold another serialised value.
function rewrite(string $text, string|array $old, string $new): string
{
    $old = (array) $old;
    if (!preg_match('~^(?:[aOC]:\d+:["{]|s:\d+:")~', $text)) {
        return rewrite_text($text, $old, $new);
    }
    $result = '';
    $done = 0;
    while (preg_match('~([sC]):(\d+):"~', $text, $found, PREG_OFFSET_CAPTURE, $done)) {
        [$start, $length] = [$found[0][1] + strlen($found[0][0]), (int) $found[2][0]];
        [$opening, $closing] = ['s:%d:"', '";'];
        // An object that serialises itself states the length of its data after its class.
        if ($found[1][0] === 'C' && preg_match('~\G":(\d+):\{~', $text, $data, 0, min($start + $length, strlen($text)))) {
            [$opening, $closing] = [$found[0][0] . substr($text, $start, $length) . '":%d:{', '}'];
            [$start, $length] = [$start + $length + strlen($data[0]), (int) $data[1]];
        }
        if ($length > strlen($text) || substr($text, $start + $length, strlen($closing)) !== $closing) {
            return rewrite_text($text, $old, $new);
        }
        $inner = rewrite(substr($text, $start, $length), $old, $new);
        $result .= substr($text, $done, $found[0][1] - $done) . str_replace('%d', (string) strlen($inner), $opening) . $inner;
        $done = $start + $length;
    }
    return $result . substr($text, $done);
}

function quoted(string $name): string
{
    return '`' . str_replace('`', '``', $name) . '`';
}

// Rows are read over one connection as they come, and written over another.
function rewrite_column(mysqli $reader, mysqli $writer, string $table, string $column, array $keys, array $old, string $new): int
{
    $keys = array_map('quoted', $keys ?: [$column]);
    [$table, $column] = [quoted($table), quoted($column)];
    $hosts = array_unique(array_map(fn($url) => $reader->real_escape_string(parse_url($url, PHP_URL_HOST)), $old));
    $wanted = '(' . implode(' OR ', array_map(fn($host) => "INSTR($column, '$host')", $hosts)) . ')';
    if ($table === '`wp_options`') {
        $wanted .= ' AND option_name NOT IN ' . ADDRESSES;
    }
    $update = $writer->prepare("UPDATE $table SET $column = ? WHERE " . implode(' AND ', array_map(fn($key) => "$key = ?", $keys)));
    $rows = $reader->query("SELECT $column, " . implode(', ', $keys) . " FROM $table WHERE $wanted", MYSQLI_USE_RESULT);
    $changed = 0;
    while ($row = $rows->fetch_row()) {
        $value = rewrite($row[0], $old, $new);
        if ($value !== $row[0]) {
            $update->execute([$value, ...array_slice($row, 1)]);
            $changed++;
        }
    }
    return $changed;
}

function connect(): mysqli
{
    $link = new mysqli(getenv('DB_HOST'), getenv('DB_USER'), getenv('DB_PASSWORD'), getenv('DB_NAME'), (int) getenv('DB_PORT'));
    $link->set_charset('utf8mb4');
    return $link;
}

function relocate(string $also, string $new): void
{
    [$reader, $writer] = [connect(), connect()];
    $reader->query('SET SESSION net_write_timeout = 3600 /*M! , wsrep_sync_wait = IF(@@wsrep_on, 1, 0) */');
    if ($reader->query("SHOW TABLES LIKE 'wp\\_options'")->num_rows === 0) {
        return;
    }
    $old = [$also, ...array_column($reader->query('SELECT option_value FROM wp_options WHERE option_name IN ' . ADDRESSES)->fetch_all(), 0)];
    $old = array_diff(preg_grep('~^https?://[^/]~', array_unique(array_map(fn($url) => rtrim(trim($url), '/'), $old))), [$new]);
    if (!$old) {
        return;
    }
    echo 'waiting for ', implode(' and ', $old), " to be rewritten as $new\n";
    $changed = 0;
    foreach ($reader->query("SHOW FULL TABLES WHERE table_type = 'BASE TABLE'")->fetch_all() as [$table]) {
        $columns = $reader->query('SHOW COLUMNS FROM ' . quoted($table))->fetch_all(MYSQLI_ASSOC);
        $keys = array_column(array_filter($columns, fn($column) => $column['Key'] === 'PRI'), 'Field');
        foreach ($columns as ['Field' => $column, 'Type' => $type, 'Extra' => $extra]) {
            // Feed readers know a post by its guid, which WordPress never changes.
            $fixed = $column === 'guid' && str_ends_with($table, 'posts') || str_contains($extra, 'GENERATED');
            if (!$fixed && preg_match('~char|text|blob|json~', $type)) {
                $changed += rewrite_column($reader, $writer, $table, $column, $keys, $old, $new);
            }
        }
    }
    // These go last, so that a run that is cut short is repeated.
    $writer->prepare('UPDATE wp_options SET option_value = ? WHERE option_name IN ' . ADDRESSES)->execute([$new]);
    echo 'rewrote ', implode(' and ', $old), " as $new in $changed values\n";
}

// Its own tests include this file.
if (get_included_files()[0] === __FILE__) {
    try {
        if (getenv('SITE_URL')) {
            relocate((string) getenv('LIPARI_BACKUP_URL'), getenv('SITE_URL'));
        }
    } catch (mysqli_sql_exception $error) {
        fail("cannot rewrite the site's address: {$error->getMessage()}");
    }
}
