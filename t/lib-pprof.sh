# shellcheck shell=sh
# For the tests of pprof and TensorFlow; load it after lib.sh. protoc makes inputs and reads outputs,
# and pprof itself is the judge where it is installed.
if command -v pprof >/dev/null; then
	test_set_prereq PPROF
elif command -v go >/dev/null; then
	test_set_prereq PPROF
	pprof() { go tool pprof "$@"; }
fi

# pprof_from_text, pprof_to_text: between protobuf's text format and a pprof file.
pprof_from_text() {
	protoc -I"$ROOT/lib" -I"$DATA/pprof" --encode=Profile pprof.proto
}
pprof_to_text() {
	gzip -dc "$1" >unpacked.pb &&
		protoc -I"$ROOT/lib" -I"$DATA/pprof" --decode=Profile pprof.proto <unpacked.pb
}

# raw FILE: all that pprof shows of it, without ids and order.
raw() {
	pprof -symbolize=none -raw "$1" >raw.out && perl "$ROOT/t/tools/pprof-raw.pl" <raw.out
}

# survives_pprof FILE: pprof sees no change in it after the stream, nor is the direct way different.
survives_pprof() {
	prof-decode --strict "$1" >trip.prof &&
		prof-emit-pprof --strict <trip.prof >piped.pb.gz &&
		prof-emit-pprof -o direct.pb.gz "$1" &&
		cmp piped.pb.gz direct.pb.gz &&
		raw "$1" >expect &&
		raw piped.pb.gz >actual &&
		test_cmp expect actual
}
