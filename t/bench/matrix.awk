# Sums up the cells of the matrix: program format shape way size stream-bytes wall cpu MiB.
# It goes by processor time, which does not depend on how well a job divides among threads.
function median(list,    values, count, i, j, swap) {
	count = split(list, values, " ")
	for (i = 2; i <= count; i++)
		for (j = i; j > 1 && values[j - 1] + 0 > values[j] + 0; j--) {
			swap = values[j]; values[j] = values[j - 1]; values[j - 1] = swap
		}
	return values[int((count + 1) / 2)]
}

BEGIN { FS = "\t" }

{ cell = $1 " " $2 " " $3 " " $4 }

$5 == "tiny" && $4 == "direct" { start = start " " $7 * 1000 }

$5 == "large" { cpu[cell] = $8; bytes[cell] = $6 }

# Shorter runs are mostly start-up and noise.
$5 == "tenfold" && $8 >= 0.05 {
	cells[++count] = cell
	cost[cell] = $8 * 1e9 / $6
	# n log n makes ten times the input about 12 times dearer; caches add a little to that.
	growth[cell] = 10 * cost[cell] / (cpu[cell] * 1e9 / bytes[cell])
	memory[cell] = $9
	# Spans make short lines, so only spans are their neighbours.
	group[cell] = $1 " " $4 " " ($2 ~ /spans|indexed|chrome|otf2|perfetto|nsys|xspace|ftrace|ninja/)
	neighbours[group[cell]] = neighbours[group[cell]] " " cost[cell]
}

END {
	printf "%d timings. A tiny input takes %.1f ms (median).\n", NR, median(start)
	printf "Cells that grow over 20-fold, or cost over 3 times their neighbours' median:\n"
	printf "%-48s %9s %7s %7s %6s\n", "", "ns/byte", "median", "growth", "MiB"
	for (i = 1; i <= count; i++) {
		cell = cells[i]
		usual = median(neighbours[group[cell]])
		if (growth[cell] > 20 || cost[cell] > 3 * usual)
			printf "%-48s %9.2f %7.2f %7.1f %6.0f\n", cell, cost[cell], usual, growth[cell], memory[cell]
	}
}
