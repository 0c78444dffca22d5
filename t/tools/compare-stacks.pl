# compare-stacks.pl THEIRS OURS: both have columns 2 to 6 of the same samples, perf's and ours.
# perf's unwinder skips frames in the dynamic linker, so a few of our stacks may have more. In a
# program that is not position-independent it may also stop two frames short of _start.
use strict;
use warnings;

# perf looks a caller up at its return address, which after these calls is in the next function.
my %next_function = (after_exec => 'use_plugin', farewell => 'after_exec', _start => '_dl_start_user');

sub agrees {
    my ($theirs, $ours) = @_;
    return 1 if $theirs =~ /^\[/ || $theirs eq $ours || $theirs eq ($next_function{$ours} // '');
    return $ours =~ /\@plt$/ || $theirs eq '_init';    # perf 6.1 misnames much of the PLT
}

# From the leaf, every frame that perf names is among ours, in order.
sub is_within {
    my ($theirs, $ours) = @_;
    my $at = 0;
    for my $name (@$theirs) {
        $at++ while $at < @$ours && !agrees($name, $ours->[$at]);
        return 0 if $at++ >= @$ours && $name !~ /^\[/;
    }
    return 1;
}

sub samples {
    open my $file, '<', $_[0] or die "$_[0]: $!";
    return map { chomp; [/(.*)\t(.*)/] } <$file>;
}

sub frames { return [ $_[0] eq '-' ? () : reverse split /;/, $_[0] ] }

my @theirs = samples($ARGV[0]);
my @ours   = samples($ARGV[1]);
die @theirs . ' samples, not ' . @ours . "\n" if @theirs != @ours;
my $same = 0;
for my $i (0 .. $#ours) {
    my ($their_frames, $our_frames) = (frames($theirs[$i][1]), frames($ours[$i][1]));
    die "perf: @{ $theirs[$i] }\nours: @{ $ours[$i] }\n"
      unless $theirs[$i][0] eq $ours[$i][0] && is_within($their_frames, $our_frames);
    my $more = @$our_frames - @$their_frames;
    $same += !$more || ($more == 2 && $our_frames->[-1] eq '_start');
}
die "only $same of " . @ours . " stacks have perf's depth\n" if $same < 0.8 * @ours;
