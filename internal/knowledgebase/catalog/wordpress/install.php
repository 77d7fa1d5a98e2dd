#!/usr/bin/php
<?php
// Installs the site if the database holds none, or brings its tables up to date. Then applies each of
// the design's settings that differs from what was last applied, so that changes made inside WordPress
// stay, as do an imported site's own.

define('ADMINISTRATOR', getenv('ADMIN_USER'));

function fail(string $message): never
{
    fwrite(STDERR, "$message\n");
    exit(1);
}

// The web server can write to some of the code that WordPress loads.
function become_web_user(): void
{
    $user = posix_getpwnam('www-data');
    if (!chdir('/') || !posix_initgroups('www-data', $user['gid']) || !posix_setgid($user['gid']) || !posix_setuid($user['uid'])) {
        fail('cannot become www-data');
    }
}

// Replaces WordPress's own, which sends mail.
function wp_new_blog_notification(): void
{
}

// An installation that was cut short has tables but no administrator. A failed query must never
// be taken for an empty database.
function is_installed(): bool
{
    global $wpdb;
    $found = $wpdb->get_var($wpdb->prepare('SHOW TABLES LIKE %s', $wpdb->esc_like($wpdb->usermeta)));
    if ($found !== null) {
        $found = $wpdb->get_var("SELECT user_id FROM $wpdb->usermeta WHERE meta_key = '{$wpdb->prefix}capabilities' AND meta_value LIKE '%\"administrator\"%' LIMIT 1");
    }
    if ($wpdb->last_error !== '') {
        fail("cannot read the database: $wpdb->last_error");
    }
    return $found !== null;
}

function install(string $email): void
{
    global $wp_rewrite;
    echo "installing the site\n";
    wp_install('', ADMINISTRATOR, $email, true, '', wp_generate_password(32));
    $wp_rewrite->set_permalink_structure('/%year%/%monthnum%/%day%/%postname%/');
    delete_option('rewrite_rules');
}

// Only a slow hash of each applied value is kept, since one of them is a password.
function apply_if_changed(string $name, string $value, callable $apply): void
{
    global $wpdb;
    $digest = hash('sha256', $value);
    $applied = $wpdb->get_var($wpdb->prepare("SELECT option_value FROM $wpdb->options WHERE option_name = %s", "lipari_$name"));
    if ($wpdb->last_error !== '') {
        fail("cannot read the database: $wpdb->last_error");
    }
    if (password_verify($digest, $applied ?? '')) {
        return;
    }
    if (get_option('lipari_imported')) {
        $apply = fn() => true;
    } else {
        echo "setting the $name\n";
    }
    if (!$apply($value) || !update_option("lipari_$name", password_hash($digest, PASSWORD_DEFAULT), false)) {
        fail("cannot set the $name: " . ($wpdb->last_error ?: 'WordPress refused the value'));
    }
}

function set_option(string $name, string $value): bool
{
    return update_option($name, $value) || get_option($name) === $value;
}

// An imported site may have no user of that name.
function administrator(): WP_User
{
    if (!username_exists(ADMINISTRATOR)) {
        echo 'adding the user ', ADMINISTRATOR, "\n";
        wp_insert_user(['user_login' => ADMINISTRATOR, 'user_pass' => wp_generate_password(32), 'role' => 'administrator']);
    }
    return get_user_by('login', ADMINISTRATOR) ?: fail('cannot add the user ' . ADMINISTRATOR);
}

function upgrade(): void
{
    [$stored, $wanted] = [(int) get_option('db_version'), $GLOBALS['wp_db_version']];
    if ($stored > $wanted) {
        echo "the database is from a later WordPress than {$GLOBALS['wp_version']}, which its themes and plugins may need; a later system has one\n";
    }
    if ($stored !== $wanted) {
        echo "waiting for the tables to be brought from version $stored to $wanted\n";
        wp_upgrade();
    }
}

// WordPress keeps the title as HTML.
function set_title(string $title): bool
{
    return set_option('blogname', htmlspecialchars($title, ENT_QUOTES));
}

function set_email(string $email): bool
{
    return set_option('admin_email', $email)
        && (!username_exists(ADMINISTRATOR) || !is_wp_error(wp_update_user(['ID' => administrator()->ID, 'user_email' => wp_slash($email)])));
}

// The login form compares the password with a backslash before each quote and backslash.
function set_password(string $password): bool
{
    wp_set_password(wp_slash($password), administrator()->ID);
    return wp_check_password(trim(wp_slash($password)), administrator()->user_pass);
}

become_web_user();
define('WP_INSTALLING', true);
$_SERVER['HTTP_HOST'] = 'localhost';
$_SERVER['REQUEST_URI'] = '/';

require '/usr/share/wordpress/wp-includes/plugin.php';
// WordPress would print a page and exit with 0.
add_filter('wp_die_handler', fn() => fn($error) => fail(is_wp_error($error) ? $error->get_error_message() : strip_tags($error)));
add_filter('pre_http_request', fn() => new WP_Error('offline', 'Installing contacts no site.'));
add_filter('pre_wp_mail', fn() => false);
require '/usr/share/wordpress/wp-load.php';
require ABSPATH . 'wp-admin/includes/upgrade.php';

if (!is_installed()) {
    if (get_option('lipari_imported')) {
        fail('the imported site has no administrator');
    }
    install(getenv('ADMIN_EMAIL'));
}
upgrade();
apply_if_changed('title', getenv('SITE_TITLE'), 'set_title');
apply_if_changed('email', getenv('ADMIN_EMAIL'), 'set_email');
apply_if_changed('password', getenv('ADMIN_PASSWORD'), 'set_password');
delete_option('lipari_imported');
Lipari\content_changed();
