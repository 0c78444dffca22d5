#include "format/perf-script/clocks.h"

#include <math.h>

#include "base/words.h"
#include "format/perf-event.h"

#define HIGHEST_FREQUENCY 100000
/* The stretch of text in which the samples' spacing is measured. */
#define SURVEY_BYTES ((size_t)256 << 10)
#define SURVEY_SAMPLES 256
#define FEWEST_GAPS 8

const struct prof_script_clock *prof_script_clock_of(const struct prof_script_layout *layout,
						     const struct prof_name *event)
{
	for (size_t i = 0; i < layout->clock_count; i++)
		if (layout->clocks[i].event == event)
			return &layout->clocks[i];
	return NULL;
}

static void add_clock(struct prof_script_layout *layout, struct prof_text event, int64_t frequency)
{
	if (layout->clock_count < PROF_SCRIPT_MOST_CLOCKS)
		layout->clocks[layout->clock_count++] =
			(struct prof_script_clock){ prof_name(event), frequency };
}

/* The first word of the value after `key`. perf leaves out the attributes that are 0. */
static struct prof_text attribute(struct prof_text line, const char *key)
{
	const char *at = memmem(line.data, line.len, key, strlen(key));
	if (!at)
		return PROF_TEXT("0");
	struct prof_text rest = prof_text_between(at + strlen(key), line.data + line.len);
	struct prof_text value = prof_text_cut(&rest, ',');
	return prof_first_word(&value);
}

/* "# event : name = clk, , id = { 7 }, type = 1, size = 128, config = 0x1, ...", from --header. */
static void read_description(struct prof_script_layout *layout, struct prof_text line)
{
	if (!prof_text_skip(&line, "# event : name = "))
		return;
	const char *name_end = memmem(line.data, line.len, ", ", 2);
	struct prof_text config = attribute(line, ", config = ");
	prof_text_skip(&config, "0x");
	if (!name_end || !prof_text_is(attribute(line, ", type = "), "1") ||
	    !(prof_text_is(config, "0") || prof_text_is(config, "1")))
		return;
	struct prof_text fields = attribute(line, ", sample_type = ");
	int64_t frequency = 0;
	if (prof_text_is(attribute(line, ", freq = "), "1") && !prof_text_holds(fields, "PERIOD") &&
	    !prof_text_holds(fields, "READ"))
		prof_parse_int(attribute(line, "sample_freq } = "), &frequency);
	add_clock(layout, prof_text_between(line.data, name_end), frequency);
}

/* Takes whole lines off the text, up to the next that starts a sample of the first event. */
static bool next_sample(const struct prof_script_layout *layout, struct prof_text *text,
			struct prof_script_header *header)
{
	while (text->data) {
		struct prof_text line = prof_text_cut(text, '\n');
		if (text->data &&
		    prof_script_classify(layout, line, header) == PROF_SCRIPT_HEADER &&
		    prof_text_equal(header->event, layout->first_event))
			return true;
	}
	return false;
}

/* True if every sample has this number, and a thread mostly has as many samples a second. */
static bool is_frequency(const struct prof_script_layout *layout, struct prof_text text,
			 int64_t number)
{
	struct {
		struct prof_text who;
		struct prof_num time;
	} seen[SURVEY_SAMPLES];
	size_t gaps = 0, fitting = 0;
	double expected = (double)prof_perf_clock_period((uint64_t)number);
	struct prof_script_header header;
	for (size_t count = 0; count < SURVEY_SAMPLES && next_sample(layout, &text, &header);
	     count++) {
		int64_t period;
		if (!prof_parse_int(header.period, &period) || period != number ||
		    prof_num_parse(header.time, 9, &seen[count].time) != PROF_PARSE_PLAIN)
			return false;
		seen[count].who = header.who;
		size_t before = count;
		while (before && !prof_text_equal(seen[before - 1].who, header.who))
			before--;
		if (!before)
			continue;
		double gap = (double)(seen[count].time.whole - seen[before - 1].time.whole);
		gaps++;
		fitting +=
			fabs(gap - expected) < PROF_MIN(expected / 10, fabs(gap - (double)number));
	}
	return fitting >= FEWEST_GAPS && 2 * fitting > gaps;
}

int prof_script_clocks_find(struct prof_input *in, struct prof_script_layout *layout,
			    struct prof_error *err)
{
	struct prof_text text = prof_input_window(in);
	for (struct prof_text rest = text; rest.data;) {
		struct prof_text line = prof_text_trim(prof_text_cut(&rest, '\n'));
		if (line.len && line.data[0] != '#')
			break;
		read_description(layout, line);
	}
	struct prof_script_header first;
	int64_t number;
	if (layout->clock_count || !layout->has_time ||
	    !prof_perf_event_is_time(layout->first_event) ||
	    prof_text_starts(layout->first_event, PROF_PERF_OFF_CPU) ||
	    !next_sample(layout, &text, &first) || !prof_parse_int(first.period, &number) ||
	    number > HIGHEST_FREQUENCY)
		return 0;
	if (prof_input_fill(in, SURVEY_BYTES, err) < 0)
		return -1;
	text = prof_input_window(in);
	text.len = PROF_MIN(text.len, SURVEY_BYTES);
	if (is_frequency(layout, text, number))
		add_clock(layout, layout->first_event, number);
	return 0;
}
