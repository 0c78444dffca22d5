# check-expected.pl METRIC ROWS TSV: compares prof-topcall's TSV with rows of expected.tsv.
use strict;
use warnings;
use Math::BigFloat;

my ($metric, $rows_path, $tsv_path) = @ARGV;
my (%got, $failed);
my ($whole, $fraction) = (0, 0);    # apart, since a double holds neither sum exactly

open my $tsv, '<', $tsv_path or die "$tsv_path: $!";
(<$tsv> // "") =~ /^self\t/ or die "$tsv_path has no header\n";
while (<$tsv>) {
    chomp;
    my ($self, $total, undef, $name) = split /\t/;
    $name =~ s/\\x([0-9a-f]{2})/chr hex $1/ge;
    $got{$name} = [ $self, $total ];
    my ($sign, $digits, $decimals) = $self =~ /^(-?)(\d+)(\.\d+)?$/ or die "not a number: $self";
    $whole    += "$sign$digits";
    $fraction += "${sign}0$decimals" if $decimals;
}
$got{'*'} = [ Math::BigFloat->new($whole) + $fraction ];

open my $rows, '<', $rows_path or die "$rows_path: $!";
while (<$rows>) {
    my (undef, $row_metric, $name, $self, $total, $tolerance) = split /\t/;
    next if $row_metric ne $metric;
    for my $column (0, 1) {
        my $expected = ($self, $total)[$column];
        my $actual   = $got{$name}[$column];
        next if $expected eq '-';
        next if defined $actual && abs(Math::BigFloat->new($actual) - $expected) <= $tolerance;
        printf STDERR "%s %s: %s is %s, not %s\n", $metric, $name, ('self', 'total')[$column],
          $actual // 'missing', $expected;
        $failed = 1;
    }
}
exit($failed ? 1 : 0);
