# check-callgrind.pl FILE EVENT TSV: callgrind_annotate must show the self and inclusive costs of
# prof-topcall's TSV. Self costs are summed over files and levels of recursion.
use strict;
use warnings;

my ($file, $event, $tsv_path) = @ARGV;

sub annotate {
    my ($inclusive) = @_;
    my %costs;
    open my $report, '-|', 'callgrind_annotate', '--threshold=100', '--auto=no', '--show-percs=no',
      "--show=$event", "--sort=$event", "--inclusive=$inclusive", $file
      or die "callgrind_annotate: $!";
    while (<$report>) {
        my ($cost, $name) = /^\s*([\d,]+|\.)\s+(?:php:internal|[^:]*):(.*)$/ or next;
        $cost =~ tr/,.//d;
        $name =~ s/ \[(?:\?\?\?|[^ ]*)\]$//;
        next if $name =~ s/'\d+$// && $inclusive eq 'yes';
        $name =~ s/\\x([0-9a-f]{2})/chr hex $1/ge;
        $costs{$name} += $cost || 0;
    }
    close $report or die 'callgrind_annotate failed';
    return \%costs;
}

my @shown = (annotate('no'), annotate('yes'));
my ($rows, $failures) = (0, 0);
open my $tsv, '<', $tsv_path or die "$tsv_path: $!";
<$tsv>;
while (<$tsv>) {
    chomp;
    my @row = split /\t/;
    (my $name = $row[3]) =~ s/\\x([0-9a-f]{2})/chr hex $1/ge;
    $rows++;
    for my $column (0, 1) {
        my $cost = $shown[$column]{$name} // 0;
        next if $cost == $row[$column];
        printf STDERR "%s: %s is %s, not %s\n", $name, ('self', 'inclusive')[$column], $cost,
          $row[$column]
          if $failures++ < 10;
    }
}
die "$tsv_path has no rows\n" unless $rows;
exit($failures ? 1 : 0);
