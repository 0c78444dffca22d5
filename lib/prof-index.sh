#!/bin/bash
# prof-index.sh DIR TITLE GATE OUTPUT...: writes prof.mk's index page. Standard input has the names
# of the profiles, one on each line, and DIR holds NAME.OUTPUT for each. GATE is the gate's folder in
# DIR, or empty.
set -euo pipefail
export LC_ALL=C
declare -r dir=$1 title=$2 gate=$3
declare -ra outputs=("${@:4}")
declare -ri max_frame_height=640
declare -a names
mapfile -t names < <(grep . || true)

escape() {
	sed -e 's/&/\&amp;/g' -e 's/</\&lt;/g' -e 's/>/\&gt;/g' -e 's/"/\&quot;/g' "$@"
}

# url PATH: with every byte percent-encoded that could mean something.
url() {
	local -i i
	local byte
	for ((i = 0; i < ${#1}; i++)); do
		byte=${1:i:1}
		case $byte in
		[A-Za-z0-9._/-]) printf %s "$byte" ;;
		*) printf %%%02X "'$byte" ;;
		esac
	done
}

# heading NAME: the path that prof.mk made the name from.
heading() {
	escape -e 's|^_merged$|merged|' -e 's|^_root/|/|' -e 's|_up/|../|g' <<<"$1"
}

# show FILE LINK: what can be seen on the page itself.
show() {
	local -i height
	case $1 in
	*.top.txt | *.diff.txt)
		printf '<pre>%s</pre>\n' "$(escape -- "$1")"
		;;
	*.flame.svg | *.chart.svg | *[./]diff.svg)
		height=$(sed -n '2{s/.* height="\([0-9]*\)".*/\1/p;q}' -- "$1")
		printf '<iframe loading="lazy" title="Flame graph" height="%d" src="%s"></iframe>\n' \
			$((height < max_frame_height ? height : max_frame_height)) "$2"
		;;
	*.graph.svg)
		printf '<a href="%s"><img loading="lazy" alt="Call graph" src="%s"></a>\n' "$2" "$2"
		;;
	esac
}

section() {
	local -r name=$2
	local link output
	link=$(url "$name")
	printf '<section id="p%d">\n<h2>%s</h2>\n<p>\n' "$1" "$(heading "$name")"
	for output in "${outputs[@]}"; do
		printf '<a href="%s.%s">%s</a>\n' "$link" "$output" "$output"
	done
	printf '</p>\n'
	for output in "${outputs[@]}"; do
		show "$dir/$name.$output" "$link.$output"
	done
	printf '</section>\n'
}

# table FILE: our Markdown, a line and a table, as HTML. Its own escapes have left no markup in it.
table() {
	sed -e 's/\\\\/\&#92;/g; s/\\|/\&#124;/g; s/\\//g; /^| ---/d' -e '1s|.*|<p>&</p><table>|' \
		-e 's/^| /<tr><td>/; s/ |$//; s/ | /<td>/g' -- "$1"
	printf '</table>\n'
}

verdict() {
	local file
	printf '<section id="gate">\n<h2 class="status%d">%s</h2>\n<p>\n' "$(<"$dir/$gate/status")" \
		"$(escape -e 1q -- "$dir/$gate/verdict.txt")"
	for file in comment.md junit.xml diff.svg; do
		printf '<a href="%s/%s">%s</a>\n' "$gate" "$file" "$file"
	done
	printf '</p>\n<pre>%s</pre>\n<h2>Largest changes</h2>\n' "$(escape -e 1,2d -- "$dir/$gate/verdict.txt")"
	table "$dir/$gate/changes.md"
	show "$dir/$gate/diff.svg" "$gate/diff.svg"
	printf '</section>\n'
}

cat <<END
<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<title>$(escape <<<"$title")</title>
<style>
body { max-width: 1280px; margin: 2rem auto; padding: 0 1.5rem; color: #26211c;
  background: #f6f3ee; font: 15px/1.5 system-ui, sans-serif; }
h2 { margin: 2.5rem 0 0; font-size: 1.2rem; overflow-wrap: anywhere; }
.status0 { color: #2b7a3d; }
.status3 { color: #c62f24; }
.status4 { color: #a86a00; }
a { color: #b4471f; text-decoration: none; }
a:hover { text-decoration: underline; }
p { margin: 0.2rem 0; }
p a, nav a { margin-right: 1em; }
pre, iframe, img { display: block; width: 100%; margin: 0.8rem 0; border: 1px solid #e2ddd4;
  border-radius: 8px; background: #fffdfa; }
pre { box-sizing: border-box; padding: 1rem; overflow-x: auto; font: 12px/1.5 ui-monospace, monospace; }
table { margin: 0.8rem 0; border-collapse: collapse; }
tr:first-child { font-weight: 600; }
td { padding: 0.15rem 0 0.15rem 1.5rem; border-bottom: 1px solid #e2ddd4; text-align: right; white-space: nowrap; }
td:first-child { padding-left: 0; text-align: left; white-space: normal; overflow-wrap: anywhere; }
img { max-height: ${max_frame_height}px; object-fit: contain; }
</style>
<h1>$(escape <<<"$title")</h1>
END
[[ -z $gate ]] || verdict
printf '<nav>\n'
for i in "${!names[@]}"; do
	printf '<a href="#p%d">%s</a>\n' "$i" "$(heading "${names[i]}")"
done
printf '</nav>\n'
for i in "${!names[@]}"; do
	section "$i" "${names[i]}"
done
