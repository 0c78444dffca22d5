# check-skips.awk LIST TAP...: fails on a skip that the list does not give a reason for.
BEGIN { FS = "\t" }

NR == FNR {
	if (($1 == "always" || ($1 == "sanitized" && sanitized != "")) && $4 != "")
		is_expected[$2, $3] = 1
	next
}

FNR == 1 {
	script = FILENAME
	sub(/.*\//, "", script)
	scripts++
}

/^(ok|1\.\.0).*# *([Ss][Kk][Ii][Pp]|TODO)|^not ok.*# TODO/ {
	lacking = "?"
	if (match($0, /\(missing [^ )]*/))
		lacking = substr($0, RSTART + 9, RLENGTH - 9)
	for (i = split(lacking, names, ","); i > 0; i--) {
		if (!((script, names[i]) in is_expected)) {
			print script ": not an expected skip: " $0
			failed = 1
		}
	}
}

END {
	if (!scripts)
		print "no test has run"
	exit failed || !scripts
}
