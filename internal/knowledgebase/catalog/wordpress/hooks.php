<?php
// Written by Lipari, which undoes changes made here.

namespace Lipari;

require_once '/usr/share/wordpress/wp-includes/plugin.php';

// Tells the caches in front that pages have changed: the one that carries this request by a header,
// and the others by the version that health.php reports.
function content_changed(): void
{
    static $told = false;
    if ($told) {
        return;
    }
    $told = true;
    if (!headers_sent()) {
        header('X-Content-Changed: yes');
    }
    add_action('shutdown', fn() => update_option('lipari_content_version', bin2hex(random_bytes(8)), false), PHP_INT_MAX);
}

foreach ([
    'wp_update_comment_count', 'edit_comment', 'edited_term', 'delete_term', 'wp_update_nav_menu', 'edit_attachment',
    'delete_attachment', 'switch_theme', 'customize_save_after', 'activated_plugin', 'deactivated_plugin',
    'upgrader_process_complete', 'update_option_sidebars_widgets', 'update_option_sticky_posts',
] as $lipari_hook) {
    add_action($lipari_hook, content_changed(...), 10, 0);
}

// Templates and styles are posts too. Those that plugins keep out of sight, such as logs, are not content.
function is_content(\WP_Post $post): bool
{
    return is_post_type_viewable($post->post_type) || str_starts_with($post->post_type, 'wp_') || current_user_can('edit_posts');
}

add_action('transition_post_status', function ($new, $old, $post) {
    if (in_array('publish', [$new, $old], true) && $post->post_type !== 'oembed_cache' && is_content($post)) {
        content_changed();
    }
}, 10, 3);
add_action('deleted_post', function ($id, $post) {
    if ($post->post_status === 'publish' && is_content($post)) {
        content_changed();
    }
}, 10, 2);

// Plugins write options all the time, so only those count that someone saves as a setting.
add_action('updated_option', function ($name) {
    $saving = ($GLOBALS['pagenow'] ?? '') === 'options.php' || defined('REST_REQUEST') || str_starts_with($name, 'widget_');
    if ($saving && !str_starts_with($name, '_') && did_action('init') && current_user_can('edit_theme_options')) {
        content_changed();
    }
});

// Debian updates the themes and plugins that it packages, and WordPress cannot write to them.
foreach (['themes', 'plugins'] as $lipari_kind) {
    add_filter("site_transient_update_$lipari_kind", function ($updates) use ($lipari_kind) {
        foreach (array_keys((array) ($updates->response ?? [])) as $name) {
            if (is_link(WP_CONTENT_DIR . "/$lipari_kind/" . explode('/', $name)[0])) {
                unset($updates->response[$name]);
            }
        }
        return $updates;
    });
}

// Users who come from WordPress 6.8 or later have a kind of hash that earlier ones do not know.
add_filter('check_password', function ($matches, $password, $hash) {
    return $matches || str_starts_with($hash, '$wp$2')
        && password_verify(base64_encode(hash_hmac('sha384', $password, 'wp-sha384', true)), substr($hash, 3));
}, 0, 3);
