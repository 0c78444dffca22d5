# make-perf-data.pl [--file|--pipe]: turns a script on standard input into a recording.
#
#   event NAME|- [KEY=VALUE...]     type, config, adds (more sample_type bits), read, regs, branches,
#                                   frequency (which takes the period out of its samples)
#   feature NUMBER TEXT             a string, such as 6 for the machine
#   build-id HEX PATH [kernel]
#   kernel START SIZE OFFSET PATH
#   mmap TIME PID START SIZE OFFSET PATH [BUILD-ID]
#   comm TIME PID TID NAME [exec]
#   fork TIME PID TID PARENT
#   sample TIME PID TID PERIOD ADDRESS...    leaf first; k and u are the chain's markers
#   words TIME PID TID PERIOD WORD...        the fields that follow the period, as given
#   tracepoint TIME PID TID TEMPLATE VALUE...    for adds=0x400: its fields, as pack makes them
#   tracing FILE...                 the tracepoints' descriptions
#   switch TIME PID TID in|out|preempt [wide]
#   exit TIME PID TID
#   use N                           later samples are of the Nth event
#   round
#   record TYPE WORD...             any record, as it is
use strict;
use warnings;
no warnings 'portable';

my ($KERNEL, $USER) = (1, 2);
my %markers = (k => -128, u => -512);
my (@events, %features, $data);
my $id = 1;

sub number { my ($text) = @_; return $text =~ /^0x/ ? hex $text : $text }
sub words { return pack 'Q*', map { $markers{$_} // number($_) } @_ }
sub padded { my ($text) = @_; return pack 'Z' . (8 + (length($text) & ~7)), $text }
sub string { return pack 'L/a', padded(@_) }

sub record {
    my ($type, $misc, $body) = @_;
    return pack('LSS', $type, $misc, 8 + length $body) . $body;
}

sub timed {
    my ($type, $misc, $time, $pid, $body, $tid) = @_;
    $data .= record($type, $misc, $body . pack 'llQQ', $pid, $tid // $pid, $time, $id);
}

sub sample {
    my ($misc, $address, $time, $pid, $tid, $period, @rest) = @_;
    $data .= record(9, $misc, words($id, $address) . pack('ll', $pid, $tid) .
        words($time, $events[ $id - 1 ]{frequency} ? () : $period, @rest));
}

my %commands = (
    event => sub {
        my ($name, @settings) = @_;
        my %set = (type => 1, config => 0, adds => 0x20, read => 0, regs => 0, branches => 0, frequency => 0,
            map { /(.*)=(.*)/ ? ($1, number($2)) : () } @settings);
        # Identifier, address, thread, time and period; sample_id_all and exclude_guest.
        my $attr = pack 'LLQQQQQx24QQx40', $set{type}, 128, $set{config}, $set{frequency} || 1000,
          ($set{frequency} ? 0x10007 : 0x10107) | $set{adds},
          $set{read}, 1 << 18 | 1 << 20 | ($set{frequency} ? 1 << 10 : 0), $set{branches}, $set{regs};
        push @events, { name => $name eq "-" ? "" : $name, attr => $attr, frequency => $set{frequency} };
    },
    feature    => sub { $features{ $_[0] } = string($_[1]) },
    'build-id' => sub {
        my ($hex, $path, $in_kernel) = @_;
        my $body = pack('lH40L', -1, $hex, length($hex) / 2) . padded($path);
        $features{2} .= record(67, 0x8000 | ($in_kernel ? $KERNEL : $USER), $body);
    },
    kernel => sub { timed(1, $KERNEL, 0, -1, pack('ll', -1, 0) . words(@_[ 0 .. 2 ]) . padded($_[3])) },
    mmap   => sub {
        my ($time, $pid, $start, $size, $offset, $path, $hex) = @_;
        my $file = pack 'LH40LL', length($hex // '') / 2, $hex // '', 5, 2;
        timed(10, $USER | ($hex ? 0x4000 : 0), $time, $pid,
            pack('ll', $pid, $pid) . words($start, $size, $offset) . $file . padded($path));
    },
    comm => sub { timed(3, $_[4] ? 0x2000 : 0, @_[ 0, 1 ], pack('ll', @_[ 1, 2 ]) . padded($_[3])) },
    fork => sub { timed(7, 0, @_[ 0, 1 ], pack 'llllQ', @_[ 1, 3, 2, 3, 0 ]) },
    sample => sub {
        my @chain = splice @_, 4;
        unshift @chain, 'u' unless $markers{ $chain[0] };
        sample($chain[0] eq 'k' ? $KERNEL : $USER, $chain[1], @_, scalar @chain, @chain);
    },
    tracepoint => sub {
        my ($time, $pid, $tid, $template, @values) = @_;
        my $raw = pack $template, @values;
        $raw .= "\0" x (-(4 + length $raw) % 8);
        sample($KERNEL, 0x1000, $time, $pid, $tid, 1, unpack 'Q*', pack 'L/a', $raw);
    },
    tracing => sub {
        local ($/, @ARGV) = (undef, @_);
        $features{1} = pack '(Q/a)*', <<>>;
        $features{1} .= "\0" x (-length($features{1}) % 8);
    },
    switch => sub {
        my ($time, $pid, $tid, $way, $is_wide) = @_;
        timed($is_wide ? 15 : 14, { in => 0, out => 0x2000, preempt => 0x6000 }->{$way},
            $time, $pid, $is_wide ? words(0) : '', $tid);
    },
    exit   => sub { timed(4, 0, @_[ 0, 1 ], pack('llllQ', @_[ 1, 1, 2, 2, 0 ]), $_[2]) },
    words  => sub { sample($USER, 0x1000, @_) },
    use    => sub { $id = shift },
    round  => sub { $data .= record(68, 0, '') },
    record => sub { $data .= record(shift, 0, words(@_)) },
);

$data = '';
while (<STDIN>) {
    my ($command, @arguments) = split or next;
    ($commands{$command} // die "unknown command: $command")->(@arguments);
}
$features{12} = pack 'LL', scalar @events, 128;
$features{12} .= $events[ $_ - 1 ]{attr} . pack('L', 1) . string($events[ $_ - 1 ]{name}) . words($_)
  for 1 .. @events;
my @numbers = sort { $a <=> $b } keys %features;

binmode STDOUT;
if (grep { $_ eq "--pipe" } @ARGV) {
    print 'PERFILE2', words(16), map { record(64, 0, $events[ $_ - 1 ]{attr} . words($_)) } 1 .. @events;
    print $_ == 1 ? record(66, 0, words(length $features{1})) . $features{1}
      : $_ == 2   ? $features{2}
      :             record(80, 0, words($_) . $features{$_} . "\0" x (-length($features{$_}) % 8))
      for @numbers;
    print $data;
    exit;
}
my $attrs_at = 104 + 8 * @events;
my $data_at  = $attrs_at + 144 * @events;
my $at       = $data_at + length($data) + 16 * @numbers;
my $bits     = 0;
$bits |= 1 << $_ for @numbers;
print 'PERFILE2', words(104, 144, $attrs_at, 144 * @events, $data_at, length $data, 0, 0, $bits, 0, 0, 0);
print words(1 .. @events), map { $events[$_]{attr} . words(104 + 8 * $_, 8) } 0 .. $#events;
print $data;
for (@numbers) {
    print words($at, length $features{$_});
    $at += length $features{$_};
}
print @features{@numbers};
