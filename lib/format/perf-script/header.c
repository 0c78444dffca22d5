/* A command's name may hold anything, so the fields are found from the time or the event
 * outwards. Where a bare number could be one field or another, the width that perf pads it to
 * decides. */
#include "format/perf-script/header.h"

#include "base/number.h"
#include "base/words.h"
#include "format/perf-script/frame.h"

#define COMM_WIDTH 16
#define TIME_DECIMALS 6
#define PERIOD_WIDTH 10
#define ADDRESS_WIDTH 17
#define SIDE_BAND "PERF_RECORD_"

static const char *end_of(struct prof_text text)
{
	return text.data + text.len;
}

static bool consists_of(struct prof_text word, const char *bytes)
{
	for (size_t i = 0; i < word.len; i++)
		if (!word.data[i] || !strchr(bytes, word.data[i]))
			return false;
	return word.len > 0;
}

static bool is_id(struct prof_text word)
{
	return prof_is_digits(word) || prof_text_is(word, "-1");
}

static bool read_ids(struct prof_text word, struct prof_text *pid, struct prof_text *tid)
{
	struct prof_text first = prof_text_cut(&word, '/');
	if (!is_id(first) || (word.data && !is_id(word)))
		return false;
	if (word.data)
		*pid = first;
	*tid = word.data ? word : first;
	return true;
}

static bool is_ids(struct prof_text word)
{
	struct prof_text pid, tid;
	return read_ids(word, &pid, &tid);
}

static bool is_cpu(struct prof_text word)
{
	return word.len > 2 && word.data[0] == '[' && prof_text_ends(word, "]") &&
	       is_id((struct prof_text){ word.data + 1, word.len - 2 });
}

static bool is_event(struct prof_text word)
{
	return word.len > 1 && prof_text_ends(word, ":");
}

/* Takes off the fields of -F +tod and +misc. */
static void drop_extras(struct prof_text *head)
{
	struct prof_text rest = *head, word = prof_last_word(&rest);
	if (word.len > 8 && word.data[2] == ':' && consists_of(word, "0123456789:.")) {
		prof_last_word(&rest);
		*head = rest;
		word = prof_last_word(&rest);
	}
	if (word.len && word.data[0] >= 'A' && word.len <= 3 && consists_of(word, "KUHGgMESp")) {
		struct prof_text before = rest;
		word = prof_last_word(&before);
		if (is_cpu(word) || is_ids(word))
			*head = rest;
	}
}

/* COMM PID/TID [CPU] MISC DATE */
static void read_head(struct prof_text head, struct prof_script_header *header)
{
	drop_extras(&head);
	struct prof_text rest = head, word = prof_last_word(&rest);
	if (is_cpu(word)) {
		header->cpu = (struct prof_text){ word.data + 1, word.len - 2 };
		head = rest;
		word = prof_last_word(&rest);
	}
	header->who = prof_text_trim(head);
	header->comm =
		read_ids(word, &header->pid, &header->tid) ? prof_text_trim(rest) : header->who;
}

/* Whether a 16-digit number that follows a tracepoint's fields starts a frame or is one of them. */
static bool is_frame_after_detail(struct prof_text rest)
{
	struct prof_text after = rest, symbol = prof_first_word(&after);
	return prof_script_find_module(rest) || (symbol.len && !prof_text_trim(after).len);
}

/* True if nothing but a symbol and its module is left. */
static bool is_last_frame(struct prof_text rest)
{
	uint64_t address;
	struct prof_text symbol = rest;
	prof_text_skip(&symbol, " ");
	if (!symbol.len || prof_is_blank(symbol.data[0]) ||
	    memchr(rest.data, ')', rest.len) != end_of(rest) - 1)
		return false;
	const char *after = prof_scan_hex(symbol.data, end_of(symbol), &address);
	return !after || after - symbol.data < ADDRESS_WIDTH - 1;
}

/* Takes the frame off the end. It starts at the last address, since a data address (-F +addr) may
 * come first, but before the arrow of a branch. */
static struct prof_text cut_frame(struct prof_text *tail)
{
	const char *start = end_of(*tail), *end = start;
	uint64_t address;
	for (struct prof_text rest = *tail; rest.len;) {
		const char *field = rest.data;
		struct prof_text word = prof_first_word(&rest);
		if (start < end && prof_text_is(word, "=>")) {
			end = field;
			break;
		}
		bool is_first = field == tail->data;
		bool is_wide = rest.data - field >= ADDRESS_WIDTH;
		if (!(is_wide || (is_first && word.len > 5 && prof_text_ends(rest, ")"))) ||
		    prof_scan_hex(word.data, rest.data, &address) != rest.data)
			continue;
		if (is_first || word.data - field > 1 || start < end || is_frame_after_detail(rest))
			start = word.data;
		if (start == word.data && is_last_frame(rest))
			break;
	}
	tail->len = (size_t)(start - tail->data);
	return prof_text_between(start, end);
}

static void read_tail(struct prof_text tail, struct prof_script_header *header)
{
	header->frame = cut_frame(&tail);
	header->detail = prof_text_trim(tail);
}

/* "SECONDS.FRACTION", which a colon follows. One with fewer decimals than perf prints may be part
 * of a name like "app 1.5: main", so it counts only if no other follows. */
static struct prof_text find_time(struct prof_text line)
{
	struct prof_text doubtful = { 0 };
	for (struct prof_text rest = line;;) {
		struct prof_text before = prof_text_cut(&rest, ':');
		if (!rest.data)
			return doubtful;
		size_t decimals = prof_trailing_digits(before);
		if (!decimals || (rest.len && !prof_is_blank(rest.data[0])))
			continue;
		struct prof_text whole = { before.data, before.len - decimals };
		if (!prof_text_ends(whole, "."))
			continue;
		whole.len--;
		const char *start = end_of(whole) - prof_trailing_digits(whole);
		if (start == end_of(whole) || (start > line.data && !prof_is_blank(start[-1])))
			continue;
		if (decimals >= TIME_DECIMALS)
			return prof_text_between(start, end_of(before));
		if (!doubtful.len)
			doubtful = prof_text_between(start, end_of(before));
	}
}

bool prof_script_header_timed(struct prof_text line, struct prof_script_header *header)
{
	struct prof_text time = find_time(line);
	if (!time.len)
		return false;
	*header = (struct prof_script_header){ .time = time };
	read_head(prof_text_between(line.data, time.data), header);

	struct prof_text tail = prof_text_between(end_of(time) + 1, end_of(line));
	struct prof_text rest = tail, word = prof_first_word(&rest);
	if (prof_text_starts(word, SIDE_BAND)) {
		header->side_band = prof_text_trim(tail);
		return true;
	}
	if (prof_is_digits(word)) {
		struct prof_text number = word, after = rest;
		word = prof_first_word(&rest);
		if (is_event(word) || after.data - tail.data < ADDRESS_WIDTH) {
			header->period = number;
			tail = after;
		}
	}
	if (is_event(word)) {
		header->event = (struct prof_text){ word.data, word.len - 1 };
		tail = rest;
	}
	read_tail(tail, header);
	return true;
}

/* The first word that ends in a colon, other than one in a name like "tmux: server". */
static struct prof_text find_event(struct prof_text line)
{
	struct prof_text found = { 0 }, previous = { 0 };
	for (struct prof_text rest = line; rest.len;) {
		struct prof_text word = prof_first_word(&rest);
		if (prof_text_starts(word, SIDE_BAND))
			return word;
		if (is_event(word)) {
			found = word;
			if (rest.data - line.data > COMM_WIDTH || is_ids(previous) ||
			    memchr(word.data, ':', word.len - 1))
				break;
		}
		previous = word;
	}
	return found;
}

static struct prof_text cut_period(struct prof_text *head)
{
	struct prof_text rest = *head, word = prof_last_word(&rest);
	if (!prof_is_digits(word))
		return (struct prof_text){ 0 };
	struct prof_text before = rest, previous = prof_last_word(&before);
	const char *field = previous.len ? end_of(previous) : head->data;
	if (end_of(word) - field < PERIOD_WIDTH && !is_cpu(previous))
		return (struct prof_text){ 0 };
	*head = rest;
	return word;
}

void prof_script_header_untimed(struct prof_text line, struct prof_script_header *header)
{
	*header = (struct prof_script_header){ 0 };
	struct prof_text head = line, frame = cut_frame(&head), event = find_event(head);
	if (prof_text_starts(event, SIDE_BAND)) {
		header->side_band = prof_text_between(event.data, end_of(line));
		return;
	}
	header->frame = frame;
	if (event.len) {
		header->event = (struct prof_text){ event.data, event.len - 1 };
		head = prof_text_between(line.data, event.data);
		read_tail(prof_text_between(end_of(event), end_of(line)), header);
	}
	header->period = cut_period(&head);
	read_head(head, header);
}
