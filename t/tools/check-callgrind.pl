# check-callgrind.pl FILE EVENT TSV: callgrind_annotate must show the self and inclusive costs of
# prof-topcall's TSV. Self costs are summed over files and levels of recursion.
use strict;
use warnings;

my ($file, $event, $tsv_path) = @ARGV;
my %expected;

sub unescape {
    return $_[0] =~ s/\\x([0-9a-f]{2})/chr hex $1/ger;
}

sub annotate {
    my ($inclusive) = @_;
    my %costs;
    open my $report, '-|', 'callgrind_annotate', '--threshold=100', '--auto=no', '--show-percs=no',
      "--show=$event", "--sort=$event", "--inclusive=$inclusive", $file
      or die "callgrind_annotate: $!";
    while (<$report>) {
        my ($cost, $name) = /^\s*([\d,]+|\.)\s+(.*:.*)$/ or next;
        $cost =~ tr/,.//d;
        $name =~ s/ \[[^ ]*\]$//;
        next if $name =~ s/'\d+$// && $inclusive eq 'yes';

        # The row is FILE:FUNCTION, and either may hold colons.
        1 while $name =~ s/^[^:]*:// && !$expected{ unescape($name) };
        $costs{ unescape($name) } += $cost || 0;
    }
    close $report or die 'callgrind_annotate failed';
    return \%costs;
}

open my $tsv, '<', $tsv_path or die "$tsv_path: $!";
<$tsv>;
while (<$tsv>) {
    chomp;
    my ($self, $total, undef, $name) = split /\t/;
    $expected{ unescape($name) } = { no => $self, yes => $total };
}
die "$tsv_path has no rows\n" unless %expected;

my $failures = 0;
for my $inclusive ('no', 'yes') {
    my $shown = annotate($inclusive);
    for my $name (sort keys %expected) {
        my ($cost, $wanted) = ($shown->{$name} // 0, $expected{$name}{$inclusive});
        print STDERR "$name: $cost, not $wanted, with --inclusive=$inclusive\n"
          if $cost != $wanted && $failures++ < 10;
    }
}
exit($failures ? 1 : 0);
