#!/usr/bin/perl
# unruly-trace.pl SEED [STEPS]: a stream with all that filters must remember, and in some seeds all that they
# repair. Its times lie between 0 and about 100,000. Fat marks make it 300 blocks of the index.
# With fewer STEPS on each thread, it has no fat and more faults.
use strict;
use warnings;

my ($seed, $steps) = @ARGV;
srand $seed;
my $run_length = (1, 40, 3000, 1e9)[ $seed % 4 ];
my $faults     = $seed % 3 ? ($steps ? 0.03 : 0.002) : 0;
my $switches   = $seed % 5 < 2;
my $padding    = $steps ? 'x' : 'x' x 20000;
my @threads = map { { id => $_, name => 'a', now => int rand 500, left => $steps // 6000, open => [], tag => '' } }
  qw(1/1 1/2 2/1 /2 3/3);

sub pick { $_[ rand @_ ] }

sub line {
    my ($t, $kind, $value, $metric, $stack, @attrs) = @_;
    my $attrs = join ';', grep { length } @attrs, $t->{tag};
    print join("\t", $kind, $t->{now}, "$t->{id}/$t->{name}", $value, $metric, $stack, $attrs || '-'), "\n";
}

sub readings {
    my ($t) = @_;
    map { "+$_:count=" . ($t->{$_} += int rand 9) } grep { rand() < ($_ eq 'ops' ? 0.9 : 0.01) } qw(ops rare);
}

sub fault {
    my ($t) = @_;
    pick(
        sub { $t->{now} -= int rand($t->{now} < 900 ? $t->{now} : 900) },
        sub { pop @{ $t->{open} } },
        sub { line $t, 'leave', 1, 'time:ns', pick qw(a b stray) },
        sub { $t->{name} = pick qw(a b) },
        sub { $t->{tag}  = pick '', '@input=one', '@input=two' },
        sub { print "#prof-stream 1:\n" if rand() < 0.2 },
        sub { line $t, 'meta', '-', '-', 'comment', 'text=timed' },
        sub { line $t, 'mark', '-', '-', 'SwitchUnknown' },
        sub { print "mark\t-\t$t->{id}/$t->{name}\t-\t-\ttimeless\n" },
        sub { local $t->{now} = int rand 100000; line $t, 'sample', 1, 'cpu:ns', 'late' },
        sub { print "meta\t-\t-\t-\t-\tclock\tname=unix;base:=", int(rand 999), "\n" if !($seed % 7) },
    )->();
}

sub step {
    my ($t) = @_;
    $t->{now} += pick 0, 0.5, int(rand 40), int(rand 40), rand() < 0.002 ? 3000 : 1;
    my ($roll, $open) = (rand, $t->{open});
    return fault $t if rand() < $faults;
    return line $t, 'mark', '-', '-', 'tick', "pad=$padding" if $roll < 0.13;
    return line $t, 'sample', 1 + int(rand 9), 'cpu:ns', 'a;b' if $roll < 0.16;
    if ($switches && $roll < 0.17 + 0.02 * ($t->{id} eq '1/1')) {
        my $event = pick qw(blocked blocked preempted woken running running running leaving unknown);
        return line $t, rand() < 0.1 && $seed % 2 ? ('sample', 1, 'switches:count', 'c;d') : ('mark', '-', '-', 'Switch'),
          "sched=$event";
    }
    # The outer spans last for long.
    if (@$open && rand() < (0.002, 0.02, 0.3, 0.5, 0.8)[ @$open > 5 ? 4 : $#$open ]) {
        my ($name, $start) = @{ pop @$open };
        return line $t, 'leave', $t->{now} - $start, 'time:ns', $name, readings($t), "at=$start";
    }
    push @$open, [ pick(qw(a b c d e)), $t->{now} ];
    line $t, 'enter', '-', '-', $open->[-1][0], readings($t), "at=$t->{now}";
}

while (my @living = grep { $_->{left} } @threads) {
    my $t = pick @living;
    for (my $count = 1 + rand $run_length; $count >= 1 && $t->{left}; $count--, $t->{left}--) {
        step $t;
    }
}
