# check-callgrind.pl FILE EVENT TSV [FUNCTIONS]: callgrind_annotate must show the self and inclusive costs of
# prof-topcall's TSV by name. Self costs are summed over files and levels of recursion. Code that was
# inlined from another file has a row of its own, though the function's row includes it. The totals
# of namesakes, which are missing from the table by function, may overlap and are not compared.
use strict;
use warnings;
use List::Util qw(max);

my ($file, $event, $tsv_path, $functions_path) = @ARGV;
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
        my $known = \$costs{ unescape($name) };
        $$known = $inclusive eq 'yes' ? max($$known // 0, $cost || 0) : ($$known // 0) + ($cost || 0);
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

open my $functions, '<', $functions_path // $tsv_path or die "the table by function: $!";
my %is_unique = map { chomp; (unescape((split /\t/)[3]) => 1) } <$functions>;

my $failures = 0;
for my $inclusive ('no', 'yes') {
    my $shown = annotate($inclusive);
    for my $name (grep { $inclusive eq 'no' || $is_unique{$_} } sort keys %expected) {
        my ($cost, $wanted) = ($shown->{$name} // 0, $expected{$name}{$inclusive});
        print STDERR "$name: $cost, not $wanted, with --inclusive=$inclusive\n"
          if $cost != $wanted && $failures++ < 10;
    }
}
exit($failures ? 1 : 0);
