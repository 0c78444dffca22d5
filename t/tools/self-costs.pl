#!/usr/bin/perl
# self-costs.pl STREAM...: the self cost of each metric and stack, summed over the files, worked
# out without the library. It dies unless each file's spans nest, close and state their true
# duration, and each thread's spans, marks and time without a stack are in order.
use strict;
use warnings;

my %cost;
for my $file (@ARGV) {
    open my $in, '<', $file or die "$file: $!\n";
    my (%open, %now);
    while (<$in>) {
        chomp;
        %now = () if /^#prof-stream/;
        next if /^(#|meta|arc)/;
        my ($kind, $time, $thread, $value, $metric, $stack, $attrs) = split /\t/;
        my %values = ($attrs // '') =~ /(?:^|;)\+([^=]*)=([^;]*)/g;
        if ($kind ne 'sample' || ($stack eq '-' && $time ne '-' && $metric eq 'time:ns' && ($attrs // '') !~ /depth:=/)) {
            die "$file:$.: time runs backwards\n" if $time < ($now{$thread} // $time);
            $now{$thread} = $time;
        }
        if ($kind eq 'sample') {
            $values{$metric} = $value if $value ne '-';
            $cost{"$_ $stack"} += $values{$_} for keys %values;
            next;
        }
        next if $kind eq 'mark';
        $values{'time:ns'} = $time;
        my $open = $open{$thread} //= [];
        if ($kind eq 'enter') {
            push @$open, { name => $stack, values => \%values };
            next;
        }
        my $path = join ';', map { $_->{name} } @$open;
        my $span = pop @$open;
        die "$file:$.: unmatched leave\n" unless $span && $span->{name} eq $stack;
        die "$file:$.: wrong duration\n" if $value != $time - $span->{values}{'time:ns'};
        my $parent = join ';', map { $_->{name} } @$open;
        for (keys %values) {
            my $total = $values{$_} - $span->{values}{$_};
            $cost{"$_ $path"}   += $total;
            $cost{"$_ $parent"} -= $total if @$open;
        }
    }
    @$_ and die "$file: a span stays open\n" for values %open;
}
$cost{$_} and print "$_ $cost{$_}\n" for sort keys %cost;
