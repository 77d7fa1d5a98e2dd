<?php
// An SMTP server that takes mail only after STARTTLS and a login, and adds it to /run/smtp/inbox.
$context = stream_context_create(['ssl' => ['local_cert' => '/run/smtp/server.pem']]);
$server = stream_socket_server("tcp://$argv[1]:587", context: $context);
while ($client = stream_socket_accept($server, -1)) {
    [$private, $known] = [false, false];
    $say = fn($text) => fwrite($client, "$text\r\n");
    $say('220 ready');
    while (($line = fgets($client)) !== false) {
        $verb = strtoupper(strtok($line, " \r"));
        if ($verb === 'EHLO') {
            $say("250-hello\r\n250 " . ($private ? 'AUTH PLAIN' : 'STARTTLS'));
        } elseif ($verb === 'STARTTLS') {
            $say('220 go on');
            $private = stream_socket_enable_crypto($client, true, STREAM_CRYPTO_METHOD_TLS_SERVER);
        } elseif ($verb === 'AUTH') {
            $known = $private && str_ends_with(base64_decode(substr($line, 11)), "\0" . file_get_contents('/run/smtp/account'));
            $say($known ? '235 welcome' : '535 unknown');
        } elseif ($verb === 'QUIT') {
            $say('221 bye');
            break;
        } elseif (!$known) {
            $say('530 log in first');
        } elseif ($verb === 'DATA') {
            $say('354 go on');
            file_put_contents('/run/smtp/inbox', stream_get_line($client, 1 << 20, "\r\n.\r\n") . "\n", FILE_APPEND);
            $say('250 taken');
        } else {
            file_put_contents('/run/smtp/inbox', $line, FILE_APPEND);
            $say('250 fine');
        }
    }
    fclose($client);
}
