/* The profiles inside an LNT report, as base64. Format 2 has them as a test's `profile`; format 1
 * as the `Data` of a test whose `Name` ends in ".profile". */
#include "base/json-fields.h"
#include "base/set.h"
#include "format/lnt/read.h"
#include "record/meta.h"

struct reader {
	struct prof_json json;
	struct prof_lnt_target target;
	struct prof_set names; /* of the tests with profiles; they number the processes */
	/* The test being read. Its name may come last, so its strings are kept until it ends. */
	struct prof_buf name;
	struct prof_buf strings; /* each followed by NUL */
	bool is_format_1;
	struct prof_buf profile;
};

bool prof_lnt_is_report(struct prof_text start)
{
	static const char *const keys[] = { "tests", "Tests", "Machine" };
	bool found = prof_json_find(start, "format_version", NULL) &&
		     prof_json_find(start, "machine", NULL);
	for (size_t i = 0; i < PROF_COUNT_OF(keys) && !found; i++)
		found = prof_json_find(start, keys[i], NULL);
	return found && !prof_json_find(start, "traceEvents", NULL);
}

static int decode_base64(const char *text, struct prof_buf *to, struct prof_error *err)
{
	static const char alphabet[] =
		"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
	uint8_t places[256] = { 0 };
	for (uint8_t i = 0; alphabet[i]; i++)
		places[(uint8_t)alphabet[i]] = i + 1;
	uint32_t bits = 0, count = 0;
	to->len = 0;
	for (const char *at = text; *at; at++) {
		uint32_t place = places[(uint8_t)*at];
		if (!place && !strchr("=\r\n ", *at))
			return prof_fail_byte(err, at - text, "not base64");
		if (!place)
			continue;
		bits = bits << 6 | (place - 1);
		count += 6;
		if (count >= 8) {
			count -= 8;
			prof_buf_putc(to, (char)(bits >> count));
		}
	}
	return 0;
}

static int put_profile(struct reader *r, const char *base64, struct prof_error *err)
{
	if (decode_base64(base64, &r->profile, err) < 0)
		return -1;
	struct prof_text file = prof_buf_text(&r->profile);
	if (prof_lnt_is_v1(file))
		return prof_lnt_read_v1(file, &r->target, err);
	if (prof_lnt_is_v2(file))
		return prof_lnt_read_v2(file, &r->target, err);
	return prof_fail(err, "neither an LNT V1 nor a V2 profile");
}

static int put_test(struct reader *r, struct prof_error *err)
{
	struct prof_text name = prof_buf_text(&r->name);
	if (!r->strings.len || (r->is_format_1 && !prof_text_ends(name, ".profile")))
		return 0;
	name.len -= r->is_format_1 ? strlen(".profile") : 0;
	int64_t pid = (int64_t)prof_set_add(&r->names, name.data, name.len) + 1, tid = 0;
	if (prof_put_meta_text(r->target.sink, "process", prof_thread_numbered(pid, 1, name),
			       "name", name, err) < 0)
		return -1;
	for (size_t at = 0; at < r->strings.len; at += strlen(r->strings.data + at) + 1) {
		r->target.thread = prof_thread_numbered(pid, ++tid, name);
		if (put_profile(r, r->strings.data + at, err) < 0)
			return prof_lnt_error_within(err, "profile of test '%.*s'",
						     PROF_QUOTE(name));
	}
	return 0;
}

static int keep_if_string(void *context, struct prof_error *err)
{
	struct reader *r = context;
	struct prof_text text;
	if (prof_json_peek(&r->json, err) != PROF_JSON_STRING)
		return prof_json_skip(&r->json, err);
	if (prof_json_string(&r->json, &text, err) < 0)
		return -1;
	prof_buf_put_text(&r->strings, text);
	if (text.len)
		prof_buf_putc(&r->strings, '\0');
	return prof_memory_check(err);
}

static int read_test_member(void *context, struct prof_text key, struct prof_error *err)
{
	struct reader *r = context;
	if (prof_text_is(key, r->is_format_1 ? "Data" : "profile"))
		return prof_json_peek(&r->json, err) == PROF_JSON_ARRAY
			       ? prof_json_each_element(&r->json, keep_if_string, r, err)
			       : keep_if_string(r, err);
	if (!prof_text_is(key, "name") && !prof_text_is(key, "Name"))
		return prof_json_skip(&r->json, err);
	struct prof_text name;
	if (prof_json_string(&r->json, &name, err) < 0)
		return -1;
	r->name.len = 0;
	prof_buf_put_text(&r->name, name);
	return 0;
}

static int read_test(void *context, struct prof_error *err)
{
	struct reader *r = context;
	r->name.len = r->strings.len = 0;
	return prof_json_each_member(&r->json, read_test_member, r, err) < 0 ? -1
									     : put_test(r, err);
}

static int read_report_member(void *context, struct prof_text key, struct prof_error *err)
{
	struct reader *r = context;
	r->is_format_1 = prof_text_is(key, "Tests");
	if (r->is_format_1 || prof_text_is(key, "tests"))
		return prof_json_each_element(&r->json, read_test, r, err);
	return prof_json_skip(&r->json, err);
}

static int read_report(struct reader *r, struct prof_error *err)
{
	if (prof_json_each_member(&r->json, read_report_member, r, err) < 0 ||
	    prof_json_end(&r->json, err) < 0)
		return -1;
	return r->names.count ? 0 : prof_fail(err, "no test in this LNT report has a profile");
}

int prof_lnt_read_report(struct prof_input *in, const struct prof_lnt_target *target,
			 struct prof_error *err)
{
	struct reader r = { .target = *target };
	prof_json_open(&r.json, in);
	int result = read_report(&r, err);
	prof_json_close(&r.json);
	prof_set_free(&r.names);
	prof_buf_free(&r.name);
	prof_buf_free(&r.strings);
	prof_buf_free(&r.profile);
	return result;
}
