# damage.pl COUNT CORPUS [PATTERN]: cuts each file of CORPUS and CORPUS-more, in the folders named
# after our formats, at COUNT places, and changes seeded bytes in COUNT copies, unpacked first where
# it is packed. prof-decode and prof-topcall must then end in time with status 0 or 1, a failure
# must be one line, and a cut that changes the result must draw a warning, unless it leaves what the
# format's own writer could have written.
use strict;
use warnings;
use File::Basename qw(basename);
use File::Temp qw(tempdir);

my ($count, $corpus, $only) = @ARGV;
$only //= '.';
my $scratch = tempdir(CLEANUP => 1);
my (%tally, $failed);

sub slurp {
    my ($path) = @_;
    open my $file, '<:raw', $path or die "$path: $!";
    local $/;
    return scalar <$file>;
}

sub spit {
    my ($path, $bytes) = @_;
    open my $file, '>:raw', $path or die "$path: $!";
    print {$file} $bytes;
    close $file or die "$path: $!";
}

# The exit status, the output, and the lines on standard error.
sub run {
    my @command = @_;
    my $child = fork // die "fork: $!";
    if (!$child) {
        open STDOUT, '>', "$scratch/out" or die;
        open STDERR, '>', "$scratch/err" or die;
        alarm 60;
        exec @command or die "$command[0]: $!";
    }
    waitpid $child, 0;
    return ($? & 127 ? 128 + ($? & 127) : $? >> 8, slurp("$scratch/out"), split /\n/, slurp("$scratch/err"));
}

sub is_whole_packets {
    my ($bytes) = @_;
    while ($bytes =~ /\G\n([\x80-\xff]*[\x00-\x7f])/gc) {
        my $len = 0;
        $len = $len << 7 | $_ & 0x7f for reverse unpack 'C*', $1;
        my $end = pos($bytes) + $len;
        return 0 if $end > length $bytes;
        pos($bytes) = $end;
    }
    return (pos($bytes) // 0) == length $bytes;
}

# Text that ends with a whole line, a Chrome array with a whole event, or a Perfetto trace with a
# whole packet, bears no sign of a cut.
sub is_traceless {
    my ($bytes) = @_;
    return $bytes =~ /\n\z/ || $bytes =~ /\A\s*\[(.*\},?)?\s*\z/s || is_whole_packets($bytes);
}

sub judge {
    my ($label, $input, $whole, $cut) = @_;
    for my $program (sort keys %$whole) {
        my ($status, $output, @said) = run(split(' ', $program), $input);
        my $outcome =
            $status > 1                      ? "BAD: status $status"
          : $status && @said != 1            ? 'BAD: not one line'
          : $status                          ? 'refused'
          : (grep { /: warning: / } @said)   ? 'read with a warning'
          : $output eq $whole->{$program}    ? 'read as before'
          : !defined $cut                    ? 'read as the valid file that it became'
          : is_traceless($cut)               ? 'cut between records'
          :                                    'BAD: a partial result without a warning';
        $tally{ (defined $cut ? 'cut' : 'changed') . ", $outcome" }++;
        next if $outcome !~ /^BAD/;
        print "$label: $program: $outcome\n", map { "  $_\n" } grep { defined } @said[ 0 .. 2 ];
        $failed = 1;
    }
}

# Damages the copy of one file, which is the input or a part of it.
sub damage {
    my ($name, $copy, $input, $count, @more_programs) = @_;
    my $bytes = slurp($copy);
    my %whole;
    for my $program ('prof-decode', 'prof-topcall -n 0', @more_programs) {
        (my $status, $whole{$program}) = run(split(' ', $program), $input);
        die "$name: $program does not read the undamaged file\n" if $status || $whole{$program} eq '';
    }
    srand length $bytes;
    for my $round (1 .. $count) {
        my $cut = substr $bytes, 0, 1 + int((length($bytes) - 1) * ($round - rand) / $count);
        spit($copy, $cut);
        judge("$name cut at " . length $cut, $input, \%whole, $cut);
        my $changed = $bytes;
        # Half of the rounds aim at the start, where the headers are.
        my $reach = $round % 2 && length $bytes > 512 ? 512 : length $bytes;
        substr($changed, int rand $reach, 1) = chr int rand 256 for 0 .. rand 4;
        spit($copy, $changed);
        judge("$name changed in round $round", $input, \%whole);
    }
    spit($copy, $bytes);
}

my @formats = split ' ', (`prof-decode --help` =~ /^Formats: (.*)/m)[0];
my @paths = map { glob "'$corpus'/$_/* '$corpus-more'/$_/*" } @formats;
for my $path (grep { !m{/tensorflow/text|\.yaml$} && /$only/ } @paths, glob "'$corpus'/tensorflow/*/run_meta") {
    if (-f "$path/traces.otf2") {
        my $archive = "$scratch/" . basename $path;
        system('cp', '-r', '--no-preserve=mode', $path, $archive) == 0 or die "cannot copy $path";
        damage("$path/$_", "$archive/$_", $archive, $count) for 'traces.otf2', 'traces.def', 'traces/0.def', 'traces/0.evt';
    } elsif (-f $path) {
        spit("$scratch/input", scalar `zstd -dcf '$path'`);
        damage($path, "$scratch/input", "$scratch/input", $count);
    }
}

# An indexed stream is damaged as it is packed.
if ('index' =~ /$only/) {
    system("prof-decode '$corpus/chrome/clang14-time-trace.json' -o '$scratch/input.zst'") == 0 or die "cannot index";
    damage('an indexed stream', "$scratch/input.zst", "$scratch/input.zst", 4 * $count, 'prof-cut --start +9ms --for 1ms');
}
printf "%6d %s\n", $tally{$_}, $_ for sort keys %tally;
exit($failed || !%tally ? 1 : 0);
