# shellcheck shell=bash disable=SC2016,SC2154 # the harness expands $BENCH, and sets $skipping
# A million launches, from Nsight Systems and from JAX. JAX is a peer if the python3 on PATH has it.

# gpu_job TITLE FORMAT FILE: makes the file, once, beside the other workloads.
gpu_job() {
	job "$1"
	[ -n "$skipping" ] || [ -e "$3" ] ||
		{ python3 "$BENCH/tools/gpu-traces.py" "$2" 1000000 "$OUT/$3" && mv "$OUT/$3" .; }
}

gpu_job 'train.sqlite, kernels to top' nsys train.sqlite
peer "sqlite3, nsys's kernel summary" sqlite3 'sqlite3 -readonly train.sqlite <$BENCH/peers/nsys-kernels.sql'
ours direct 2 'prof-topcall --devices train.sqlite'
ours piped - 'prof-decode --devices train.sqlite | prof-topcall'

gpu_job 'train.sqlite, all to top' nsys train.sqlite
peer 'sqlite3, also calls and ranges' sqlite3 \
	'cat $BENCH/peers/nsys-*.sql | sqlite3 -readonly train.sqlite'
ours direct 2 'prof-topcall train.sqlite'
ours piped - 'prof-decode train.sqlite | prof-topcall'

gpu_job 'train.xplane.pb to top' xspace train.xplane.pb
peer jax.profiler.ProfileData "$(python3 -c 'import jax' 2>/dev/null && echo python3 || echo no-jax)" \
	'python3 $BENCH/peers/xspace-top.py train.xplane.pb'
ours direct 2 'prof-topcall train.xplane.pb'
ours piped - 'prof-decode train.xplane.pb | prof-topcall'
