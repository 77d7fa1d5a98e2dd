<!doctype html>
<title><?php bloginfo('name') ?></title>
<link rel="stylesheet" href="<?= get_stylesheet_uri() ?>">
<h1><?php bloginfo('name') ?></h1>
<?php
while (have_posts()) {
    the_post();
    the_title('<h2>', '</h2>');
    the_content();
}
echo is_user_logged_in() ? '<p>Signed in</p>' : '';
wp_footer();
