#include "format/chrome/links.h"

#include "base/json.h"

static uint32_t use_in_file_order(struct prof_chrome_links *links,
				  const struct prof_chrome_flow_event *event)
{
	uint64_t starts = prof_map_get(&links->starts, event->key);
	if (event->role == PROF_FLOW_START)
		prof_map_put(&links->starts, event->key, ++starts);
	return starts > 1 ? (uint32_t)starts : 0;
}

static void add_flow(struct prof_chrome_links *links, const struct prof_chrome_flow_event *event)
{
	if (!links->trace.len) {
		prof_chrome_flow_events_settle(&links->events);
		prof_flow_start_id(&links->trace, links->events.hash);
	}
	uint32_t use = links->in_file_order ? use_in_file_order(links, event)
					    : prof_chrome_flow_events_use(&links->events, event);
	struct prof_buf *id = &links->id;
	id->len = 0;
	prof_buf_put_text(id, prof_buf_text(&links->trace));
	prof_buf_put_hex(id, event->key);
	if (use) {
		prof_buf_putc(id, '.');
		prof_buf_put_uint(id, use);
	}
	prof_attrs_add_flow(&links->attrs, &(struct prof_flow){ prof_buf_text(id),
								(enum prof_flow_role)event->role,
								event->binds_next });
}

static void start_attrs(struct prof_chrome_links *links, struct prof_text attrs)
{
	links->attrs.len = 0;
	prof_buf_put_text(&links->attrs, attrs);
}

static PROF_OUT_OF_LINE int put_mark(struct prof_chrome_links *links, const struct prof_record *rec,
				     struct prof_error *err)
{
	struct prof_record mark = *rec;
	struct prof_chrome_flow_event event;
	prof_chrome_read_counter(&links->counter, &mark);
	if (prof_chrome_read_flow_event(rec, &event)) {
		start_attrs(links, rec->attrs);
		add_flow(links, &event);
		uint32_t thread = rec->thread->identity->id;
		if (!event.binds_next &&
		    (thread >= links->depth_capacity || !links->depths[thread]))
			prof_buf_puts(&links->attrs, PROF_FLOW_UNBOUND);
		mark.attrs = prof_buf_text(&links->attrs);
	}
	return prof_sink_put(links->sink.next, &mark, err);
}

/* A span that carries its own flow gets a mark right before it. */
static int put_bound_flow(struct prof_chrome_links *links, const struct prof_record *enter,
			  struct prof_error *err)
{
	struct prof_chrome_flow_event event;
	if (!prof_chrome_read_flow_event(enter, &event))
		return 0;
	start_attrs(links, PROF_TEXT(PROF_CHROME_BOUND));
	add_flow(links, &event);
	struct prof_record mark = *enter;
	mark.kind = PROF_MARK;
	mark.value_count = 0;
	mark.attrs = prof_buf_text(&links->attrs);
	return prof_sink_put(links->sink.next, &mark, err);
}

/* PyTorch numbers the operations of each process group alike on all ranks. Each rank has a file of
 * its own, so the id names no trace. Sends and receives are numbered apart, and are left out. */
static bool name_collective(struct prof_chrome_links *links, struct prof_text attrs)
{
	struct prof_text args = prof_attrs_text(attrs, "args", &links->scratch), group, number;
	if (!prof_text_starts(attrs, "ph=X;cat=kernel;") || !args.len ||
	    !prof_json_find(args, "Process Group Name", &group) || !prof_text_skip(&group, "\"") ||
	    !prof_json_find(args, "Seq", &number) || prof_json_find(args, "Src Rank", NULL) ||
	    prof_json_find(args, "Dst Rank", NULL))
		return false;
	number = prof_text_cut(&number, ',');
	links->id.len = 0;
	prof_buf_putc(&links->id, ':');
	prof_escape(&links->id, prof_text_cut(&group, '"'), PROF_ESCAPE_SEMICOLON);
	prof_buf_putc(&links->id, '.');
	prof_escape(&links->id, prof_text_cut(&number, '}'), PROF_ESCAPE_SEMICOLON);
	return true;
}

static PROF_OUT_OF_LINE int put_span(struct prof_chrome_links *links, const struct prof_record *rec,
				     struct prof_error *err)
{
	uint32_t thread = rec->thread->identity->id;
	if (!PROF_GROW(links->depths, links->depth_capacity, (size_t)thread + 1))
		return prof_fail_memory(err);
	if (rec->kind == PROF_ENTER)
		links->depths[thread]++;
	else if (links->depths[thread])
		links->depths[thread]--;
	if (!links->events.on_spans)
		return prof_sink_put(links->sink.next, rec, err);
	if (rec->kind == PROF_ENTER && put_bound_flow(links, rec, err) < 0)
		return -1;
	if (!prof_text_holds(rec->attrs, PROF_CHROME_SEQUENCE_ARG) ||
	    !name_collective(links, rec->attrs))
		return prof_sink_put(links->sink.next, rec, err);
	struct prof_record member = *rec;
	start_attrs(links, rec->attrs);
	prof_attrs_add_collective(
		&links->attrs,
		&(struct prof_collective){ prof_buf_text(&links->id), PROF_COLLECTIVE_BOTH });
	member.attrs = prof_buf_text(&links->attrs);
	return prof_sink_put(links->sink.next, &member, err);
}

static int put(struct prof_sink *self, const struct prof_record *rec, struct prof_error *err)
{
	struct prof_chrome_links *links = (struct prof_chrome_links *)self;
	if (rec->kind == PROF_MARK)
		return put_mark(links, rec, err);
	if ((links->events.hash || links->events.on_spans || links->in_file_order) &&
	    prof_is_span(rec))
		return put_span(links, rec, err);
	return prof_sink_put(self->next, rec, err);
}

struct prof_sink *prof_chrome_links_init(struct prof_chrome_links *links, struct prof_sink *next,
					 bool in_file_order)
{
	*links = (struct prof_chrome_links){
		.sink = { .wants = next->wants, .next = next, .put = put },
		.events.only_hashes = in_file_order,
		.in_file_order = in_file_order,
	};
	return next->wants & PROF_WANT_EVENT_ATTRS ? &links->sink : next;
}

void prof_chrome_links_free(struct prof_chrome_links *links)
{
	free(links->events.all);
	free(links->depths);
	prof_map_free(&links->starts);
	prof_chrome_counter_free(&links->counter);
	prof_buf_free(&links->trace);
	prof_buf_free(&links->id);
	prof_buf_free(&links->attrs);
	prof_buf_free(&links->scratch);
}
