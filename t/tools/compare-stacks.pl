# compare-stacks.pl THEIRS OURS: both have columns 2 to 6 of the same samples, perf's and ours.
# Stacks are compared from the leaf, wherever perf has a name.
use strict;
use warnings;

# perf looks a caller up at its return address, which after these calls is in the next function.
my %next_function = (after_exec => 'use_plugin', farewell => 'after_exec', _start => '_dl_start_user');

sub agrees {
    my ($theirs, $ours) = @_;
    return 1 if $theirs =~ /^\[/;
    return 0 unless defined $ours;
    return 1 if $theirs eq $ours || $theirs eq ($next_function{$ours} // '');
    return $ours =~ /\@plt$/;    # perf 6.1 gives stubs the wrong name, or that of _init
}

sub samples {
    open my $file, '<', $_[0] or die "$_[0]: $!";
    return map { chomp; [/(.*)\t(.*)/] } <$file>;
}

my @theirs = samples($ARGV[0]);
my @ours   = samples($ARGV[1]);
die @theirs . ' samples, not ' . @ours . "\n" if @theirs != @ours;
my $same = 0;
for my $i (0 .. $#ours) {
    my ($their_head, $their_stack, $our_head, $our_stack) = (@{ $theirs[$i] }, @{ $ours[$i] });
    my @their_frames = $their_stack eq '-' ? () : reverse split /;/, $their_stack;
    my @our_frames   = reverse split /;/, $our_stack;
    die "perf: $their_head $their_stack\nours: $our_head $our_stack\n"
      if $their_head ne $our_head || grep { !agrees($their_frames[$_], $our_frames[$_]) } 0 .. $#their_frames;
    $same += @their_frames == @our_frames;
}
die "only $same of " . @ours . " stacks have perf's depth\n" if $same < 0.8 * @ours;
