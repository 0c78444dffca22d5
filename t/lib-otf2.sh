# shellcheck shell=sh
# Loaded by the OTF2 tests, after lib.sh.
EXAMPLE=$DATA/examples/mpi
export EXAMPLE TZ=UTC

# printed DIR: all that otf2-print says of an archive, less what no copy shares with it.
printed() {
	otf2-print -A "$1/traces.otf2" >printed.all 2>printed.errors &&
		grep -a -v -e '^Trace identifier' -e '^Version ' printed.all
}

# same_archive DIR COPY: as otf2-print and the library see them.
same_archive() {
	printed "$1" >original.txt && printed "$2" >copy.txt &&
		grep -q '^LOCATION ' original.txt && test_cmp original.txt copy.txt &&
		otf2-bits "$1/traces.otf2" >original.bits && otf2-bits "$2/traces.otf2" >copy.bits &&
		test_cmp original.bits copy.bits
}

# is_sound DIR: otf2-print has no complaint, no reference dangles, and the counts and the length are
# those of the events. Leaves its output, with single spaces, in sound.txt.
is_sound() {
	otf2-print -Werror -A "$1/traces.otf2" >sound.all && tr -s ' ' <sound.all >sound.txt &&
		! grep -a INVALID sound.txt &&
		perl -ne '
			($offset, $length) = ($1, $2) if /Global Offset: (\d+), Length: (\d+)/;
			$count{$1} += $2 if /^LOCATION (\d+) .* # Events: (\d+)/;
			$events = 1 if /^=== Events/;
			next unless $events && /^[A-Z_0-9]+ (\d+) (\d+) /;
			$count{$1}--;
			die "before the offset: $_" if $2 < $offset;
			$last = $2;
			END { $? ||= grep({ $_ } values %count) || ($last && $last != $offset + $length) }
		' sound.txt
}

# writable_copy DIR COPY
writable_copy() {
	rm -rf "$2" && cp -r --no-preserve=mode "$1" "$2"
}

# poke FILE OFFSET BYTES: overwrites with bytes as printf spells them.
poke() {
	# shellcheck disable=SC2059
	printf "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}
