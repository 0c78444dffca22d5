#!/usr/bin/perl
# random-trace.pl SEED: a well-formed stream with recursion, equal times, a running counter, marks
# and timed samples on three interleaved threads that start at different times.
use strict;
use warnings;

srand shift;
my @names = qw(a b c d e);
my @threads = map { { id => $_, now => int rand 50, count => 0, open => [] } }
  qw(1/1/main 1/2/worker 2/1/other);

sub line { print join("\t", @_), "\n" }
sub name { $names[ rand @names ] }

sub leave {
    my ($t) = @_;
    my ($name, $start, $attrs) = @{ pop @{ $t->{open} } };
    line 'leave', $t->{now}, $t->{id}, $t->{now} - $start, 'time:ns', $name,
      "+ops:count=$t->{count};$attrs";
}

for (1 .. 300) {
    my $t = $threads[ rand @threads ];
    $t->{now}   += rand() < 0.25 ? 0 : int rand 20;
    $t->{count} += int rand 9;
    my $roll = rand;
    if ($roll < 0.08) {
        line 'mark', $t->{now}, $t->{id}, '-', '-', 'tick';
    }
    elsif ($roll < 0.2) {
        line 'sample', $t->{now}, $t->{id}, 1 + int(rand 9), 'cpu:ns',
          join ';', map { name } 0 .. rand 5;
    }
    elsif (@{ $t->{open} } && $roll < 0.45 + 0.04 * @{ $t->{open} }) {
        leave $t;
    }
    else {
        my ($name, $attrs) = (name, 'cat=' . name);
        push @{ $t->{open} }, [ $name, $t->{now}, $attrs ];
        line 'enter', $t->{now}, $t->{id}, '-', '-', $name, "+ops:count=$t->{count};$attrs";
    }
}
for my $t (@threads) {
    while (@{ $t->{open} }) { $t->{now} += 3; leave $t }
}
