# Turns the --help of every program, which comes from its option tables, into bash completion.
function end_program() {
	if (program == "")
		return
	printf "\t%s)\n\t\toptions='%s'\n\t\tcase $3 in\n%s\t\tesac\n\t\t;;\n", program, options, values
	programs = programs " " program
}

function offer(option, words) {
	gsub(/[A-Z]+$/, "", words) # attr:KEY
	values = values sprintf("\t\t%s) words='%s' ;;\n", option, words)
}

BEGIN {
	print "# Bash completion for the prof programs."
	print "_prof() {\n\tlocal options='' words=''\n\tcase ${1##*/} in"
}

$1 == "Usage:" {
	end_program()
	program = $2
	options = values = ""
}

/^  (-.,|   ) --/ {
	field = $1 ~ /^--/ ? 1 : 2
	options = options (options == "" ? "" : " ") $field
	choices = $(field + 1)
	if (gsub(/\|/, " ", choices))
		offer($field, choices)
}

sub(/^Formats: /, "") {
	offer("--from", $0)
}

END {
	end_program()
	print "\tesac\n\t[[ -z $words && $2 == -* ]] && words=$options"
	print "\tmapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$2\")\n}"
	print "complete -o default -F _prof" programs
}
