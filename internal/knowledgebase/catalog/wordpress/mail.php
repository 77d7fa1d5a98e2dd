<?php
// Written by Lipari, which undoes changes made here.

// SMTP works where a web server's sandbox keeps sendmail from working.
add_action('phpmailer_init', function ($mailer) {
    $mailer->isSMTP();
    [$mailer->Host, $mailer->Port] = ['127.0.0.1', 25];
}, 0);
add_filter('wp_mail_from', fn($from) => str_starts_with($from, 'wordpress@') ? {{ .Use.mail.from }} : $from, 0);
