#!/usr/bin/perl
# Answers with its arguments and the request, in headers. It takes its time, and a restart cuts every
# request short, so a balancer that does not drain it loses some.
use strict;
use warnings;
use IO::Socket::INET;

my ($instance, $release, $site) = @ARGV;
$SIG{CHLD} = 'IGNORE';
my $listener = IO::Socket::INET->new(LocalPort => 8080, Listen => 128, ReuseAddr => 1) or die "cannot listen: $!\n";
while (1) {
    my $client = $listener->accept or next;
    next if fork;
    answer($client);
    exit;
}

sub answer {
    my ($client) = @_;
    my (undef, $path) = split ' ', <$client> // return;
    my %header;
    while (<$client>) {
        my ($name, $value) = /^(\S+): (.*)\r/ or last;
        $header{lc $name} = join ', ', $header{lc $name} // (), $value;
    }
    if ($header{upgrade}) {
        # This accepts a key of sixteen zero bytes.
        print $client "HTTP/1.1 101 Switching Protocols\r\nConnection: upgrade\r\nUpgrade: websocket\r\n",
            "Sec-WebSocket-Accept: ICX+Yqv66kxgM0FcWaLWlFLwTAI=\r\n\r\n";
        print $client $_ while <$client>;
        return;
    }
    my ($length, $got) = ($header{'content-length'} // 0, 0);
    while ($got < $length) {
        $got += read($client, my $part, $length - $got > 65536 ? 65536 : $length - $got) || return;
    }
    select undef, undef, undef, 0.2 if $path eq '/slow';
    my $status = -e '/run/mirror-sick' ? '500 Sick' : '200 OK';
    my @seen = map { "Seen-$_: $header{$_}\r\n" } keys %header;
    print $client "HTTP/1.1 $status\r\nConnection: close\r\nContent-Length: 0\r\n", @seen,
        "Instance: $instance\r\nRelease: $release\r\nSite: $site\r\nReceived: $got\r\n\r\n";
}
