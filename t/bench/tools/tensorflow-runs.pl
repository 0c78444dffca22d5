# tensorflow-runs.pl COUNT: a RunMetadata with this many runs of COUNT / 20 nodes on four devices.
use strict;
use warnings;

sub varint {
    my ($number, $bytes) = (shift, '');
    for (; $number >= 0x80; $number >>= 7) { $bytes .= chr($number & 0x7f | 0x80) }
    return $bytes . chr $number;
}
sub number { return varint($_[0] << 3) . varint($_[1]) }
sub bytes  { return varint($_[0] << 3 | 2) . varint(length $_[1]) . $_[1] }

my ($count, @runs) = (shift);
for my $run (0 .. $count - 1) {
    my $node = 'layer_' . $run % ($count / 20) . '/MatMul';
    $runs[ $run % 4 ] .= bytes(2,
            bytes(1, $node)
          . number(2, 1_700_000_000_000_000 + 10 * $run)
          . number(4, $run % 31)
          . number(5, $run % 37)
          . bytes(8, "$node = MatMul(x, w)")
          . number(10, $run % 7));
}
binmode STDOUT;
print bytes(1, join '', map { bytes(1, bytes(1, "/device:CPU:$_") . $runs[$_]) } 0 .. 3);
