# shellcheck shell=sh
# For the tests of prof-view: it runs in a tmux of the test's own. Load this after lib.sh.
SOCKET=$(mktemp -u)
unset NO_COLOR TMUX

terminal() {
	tmux -u -f /dev/null -S "$SOCKET" "$@"
}

# view COMMAND [COLUMNS ROWS]: starts the shell command, whose output goes to `printed`. Afterwards the
# terminal shows its status, and whether its modes are as before.
view() {
	terminal kill-server 2>/dev/null
	SOCKET=$(mktemp -u)
	rm -f printed
	terminal new-session -d -x "${2:-80}" -y "${3:-24}" sh -c "export TERM=tmux-256color
		before=\$(stty -g); trap : INT QUIT; $1 >printed; echo status \$?
		test \"\$before\" = \"\$(stty -g)\" && echo restored; sleep 60" >/dev/null 2>&1 3>&- 4>&- 5>&- 6>&- 7>&-
}

keys() {
	terminal send-keys "$@"
}

# shows PATTERN...: waits until the screen, which is left in `screen`, has a row for each.
shows() {
	for _ in $(seq 400); do
		terminal capture-pane -p >screen
		is_missing=
		for shown; do grep -q -e "$shown" screen || is_missing=t; done
		test -n "$is_missing" || return 0
		sleep 0.05
	done
	cat screen
	return 1
}

# quits: with status 0, and the terminal as it was.
quits() {
	keys q && shows "^status 0" "^restored"
}

# rows FILE: of a table, without its heads, blanks, and the marks of a tree.
rows() {
	sed -n '4,$ { s/▸ //; s/▾ //; s/ call[e][er]  / /; s/  */ /g; s/^ //; s/ $//; /^[-+0-9].*[0-9-] /p; }' "$1"
}

# agrees COMMAND: the rows on the screen are the first that it writes.
agrees() {
	sh -c "$1" >report && rows report >expect.all && sed '$d' screen >body && rows body >actual &&
		test -s actual && head -n "$(wc -l <actual)" expect.all | test_cmp - actual
}

# prints_itself: the pipeline that `p` prints gives the rows on the screen. It quits.
prints_itself() {
	cp screen before && keys p && shows "printed again" && keys Escape && shows "1 Top" && quits &&
		cp before screen && agrees "$(cat printed)"
}
