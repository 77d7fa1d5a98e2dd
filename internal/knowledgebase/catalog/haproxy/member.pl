#!/usr/bin/perl
# Sends no new connection to MEMBER, or puts it back in use and waits until its checks pass.
use strict;
use warnings;
use IO::Socket::UNIX;

sub ask {
    my $socket = IO::Socket::UNIX->new(Peer => '/run/haproxy/admin.sock') or die "cannot reach HAProxy: $!\n";
    print $socket "@_\n";
    return <$socket>;
}

# The 18th field of a server's statistics is its status.
sub statistics {
    my ($line) = grep { index($_, "database,$ENV{MEMBER},") == 0 } ask('show stat');
    return split /,/, $line // '';
}

sub set_state {
    my $refusal = join '', ask("set server database/$ENV{MEMBER} state", @_);
    die "HAProxy refuses: $refusal" if $refusal =~ /\S/;
}

# The configuration in use may not name it yet.
my @known = statistics();
exit unless @known;

if ($ENV{DO} eq 'drain') {
    set_state('drain');
    exit;
}

set_state('ready');
$| = 1;
print "waiting for the proxy to find $ENV{MEMBER} ready\n";
select undef, undef, undef, 0.2 until (statistics())[17] eq 'UP';
