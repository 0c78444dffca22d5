/* json-tokens PIECE: reads documents, one a line in hexadecimal, and prints for each what the JSON
 * reader makes of it when its bytes arrive PIECE at a time, or with 0 lie in memory. The columns
 * are the tokens, the raw value without white space, and whether it is valid. */
#include <inttypes.h>
#include <pthread.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/json.h"

typedef int walk(struct prof_json *json, struct prof_buf *out, struct prof_error *err);

static void put_hex(struct prof_buf *out, char kind, struct prof_text text)
{
	prof_buf_putc(out, kind);
	for (size_t i = 0; i < text.len; i++)
		prof_buf_printf(out, "%02x", (unsigned char)text.data[i]);
	prof_buf_putc(out, ' ');
}

static int put_tokens(struct prof_json *json, struct prof_buf *out, struct prof_error *err)
{
	struct prof_text text = { 0 };
	int type = prof_json_peek(json, err), more;
	bool is_object = type == PROF_JSON_OBJECT;
	if (is_object || type == PROF_JSON_ARRAY) {
		prof_buf_puts(out, is_object ? "{ " : "[ ");
		more = is_object ? prof_json_object(json, err) : prof_json_array(json, err);
		while (more >= 0 && (more = is_object ? prof_json_member(json, &text, err)
						      : prof_json_element(json, err)) > 0) {
			if (is_object)
				put_hex(out, 's', text);
			more = put_tokens(json, out, err);
		}
		prof_buf_puts(out, ". ");
		return more;
	}
	more = type == PROF_JSON_STRING	  ? prof_json_string(json, &text, err)
	       : type == PROF_JSON_NUMBER ? prof_json_number(json, &text, err)
					  : prof_json_raw(json, &text, err);
	if (more == 0)
		put_hex(out, type == PROF_JSON_STRING ? 's' : 'w', text);
	return more;
}

static int put_raw(struct prof_json *json, struct prof_buf *out, struct prof_error *err)
{
	struct prof_text raw;
	struct prof_buf compact = { 0 };
	if (prof_json_raw(json, &raw, err) < 0)
		return -1;
	prof_json_compact(&compact, raw);
	put_hex(out, 'r', prof_buf_text(&compact));
	prof_buf_free(&compact);
	return 0;
}

struct feed {
	struct prof_text text;
	size_t piece;
	int fd;
};

/* On this kind of socket, one read returns one write. */
static void *feed_pieces(void *context)
{
	const struct feed *feed = context;
	for (size_t at = 0; at < feed->text.len; at += feed->piece)
		send(feed->fd, feed->text.data + at, PROF_MIN(feed->piece, feed->text.len - at),
		     MSG_NOSIGNAL);
	close(feed->fd);
	return NULL;
}

static void print_walk(struct prof_json *json, walk *put)
{
	struct prof_buf out = { 0 };
	struct prof_error err = { 0 };
	if (put(json, &out, &err) == 0 && prof_json_end(json, &err) == 0)
		printf("%s\t", prof_buf_string(&out));
	else
		printf("%s at %" PRIu64 "\t", json->was_cut ? "cut" : "bad", err.position);
	prof_json_close(json);
	prof_buf_free(&out);
}

static void print_column(struct prof_text document, size_t piece, walk *put)
{
	struct prof_json json;
	if (!piece) {
		prof_json_open_text(&json, document, 0);
		print_walk(&json, put);
		return;
	}
	int ends[2];
	pthread_t feeder;
	struct prof_input in;
	struct prof_error err = { 0 };
	if (socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends) < 0 || dup2(ends[0], STDIN_FILENO) < 0)
		abort();
	struct feed feed = { document, piece, ends[1] };
	if (pthread_create(&feeder, NULL, feed_pieces, &feed) ||
	    prof_input_open(&in, "-", &err) < 0)
		abort();
	prof_json_open(&json, &in);
	print_walk(&json, put);
	prof_input_close(&in);
	shutdown(ends[0], SHUT_RD);
	pthread_join(feeder, NULL);
	close(ends[0]);
}

int main(int argc, char **argv)
{
	uint64_t piece, byte;
	FILE *documents = fdopen(dup(STDIN_FILENO), "r");
	if (argc != 2 || !prof_parse_uint(prof_text_of(argv[1]), &piece) || !documents)
		return 2;
	char *line = NULL;
	size_t capacity = 0;
	for (ssize_t got; (got = getline(&line, &capacity, documents)) > 0;) {
		/* Of the exact size, so that a sanitizer sees a read beyond it. */
		size_t len = (size_t)got / 2;
		char *bytes = prof_alloc(len + !len, 1);
		for (size_t i = 0; bytes && i < len; i++)
			if (prof_scan_hex(line + 2 * i, line + 2 * i + 2, &byte))
				bytes[i] = (char)byte;
		struct prof_text document = { bytes, len };
		print_column(document, piece, put_tokens);
		print_column(document, piece, put_raw);
		puts(prof_json_is_valid(document) ? "valid" : "invalid");
		free(bytes);
	}
	free(line);
	return fclose(documents);
}
