# pprof-raw.pl: the output of `pprof -raw` on standard input, without ids and order. Equal samples
# are summed.
use strict;
use warnings;

my ($head, $samples, $locations, $mappings) =
  split /^(?:Samples:|Locations|Mappings)\n/m, do { local $/; <STDIN> }, -1;
defined $mappings or die "not the output of pprof -raw\n";

my %mapping = $mappings =~ /^(\d+): (.*)$/mg;
my %location;
for (split /^(?= *\d+: 0x)/m, $locations) {
    my ($id, $text) = /^ *(\d+): (.*)\n/s or next;
    $text =~ s/^(\S+) M=(\d+)/$1 <$mapping{$2}>/;
    $location{$id} = $text =~ s/\n +/ in /gr;
}

(my $types, $samples) = split /\n/, $samples, 2;
my %sums;
for (split /^(?= *-?\d+[-\d ]*: )/m, $samples) {
    my ($values, $ids, $labels) = /^([-\d ]+):([\d ]*)\n(.*)/s or die "not a sample: $_";
    my $key = $labels . join '', map { "\t$location{$_}\n" } split ' ', $ids;
    my $column = 0;
    $sums{$key}[ $column++ ] += $_ for split ' ', $values;
}

print $head, "$types\n";
print "@{ $sums{$_} }\n$_" for sort keys %sums;
print "mapping $_\n" for sort values %mapping;
