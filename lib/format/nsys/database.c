#include "format/nsys/database.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <sqlite3.h>
#include <unistd.h>

/* Linked in the usual way, its thousand symbols would be bound at every start of every program. */
#define LIBRARY "libsqlite3.so.0"
/* clang-format off */
#define EACH_FUNCTION(DO)                                                                        \
	DO(bind_int64) DO(close) DO(column_int64) DO(column_type) DO(create_function)            \
	DO(db_config) DO(errcode) DO(errmsg) DO(exec) DO(finalize) DO(limit) DO(open_v2)         \
	DO(prepare_v2) DO(progress_handler) DO(reset) DO(result_error) DO(step)                  \
	DO(table_column_metadata) DO(user_data) DO(value_bytes) DO(value_int64) DO(value_text)   \
	DO(value_type) DO(vfs_find) DO(vfs_register) DO(vfs_unregister)
/* clang-format on */

#define DECLARE(name) __typeof__(sqlite3_##name) *name; /* NOLINT(bugprone-macro-parentheses) */
static struct {
	EACH_FUNCTION(DECLARE)
} sqlite;

#define HEADER_SIZE 100
/* A damaged tree can lead to the same pages without end. No sound scan takes so many of SQLite's
 * steps for each byte of the file. */
#define STEPS_PER_BYTE 64
#define STEPS_PER_CHECK (1 << 20)

struct prof_database {
	sqlite3_vfs vfs; /* of this connection alone, and so leads back to it */
	char vfs_name[32];
	const struct prof_whole_file *file;
	uint64_t last_read, checks;
	sqlite3 *connection;
	struct prof_query *queries, *running;
};

struct prof_query {
	struct prof_database *db;
	struct prof_query *next;
	sqlite3_stmt *statement;
	/* While it runs. */
	prof_row_visitor *visit;
	void *context;
	struct prof_error *err;
	bool has_failed;
};

struct open_file {
	sqlite3_file base;
	struct prof_database *db;
};

static int load_library(struct prof_error *err)
{
	if (sqlite.vfs_unregister)
		return 0;
	void *library = dlopen(LIBRARY, RTLD_NOW);
#define FIND(name) &&(sqlite.name = (__typeof__(sqlite.name))dlsym(library, "sqlite3_" #name))
	return library EACH_FUNCTION(FIND) ? 0 : prof_fail(err, "%s", dlerror());
}

static int read_pages(sqlite3_file *file, void *to, int len, sqlite3_int64 offset)
{
	struct prof_database *db = ((struct open_file *)file)->db;
	db->last_read = PROF_MIN((uint64_t)offset, db->file->size);
	ssize_t got = pread(db->file->fd, to, (size_t)len, offset);
	if (got < 0)
		return SQLITE_IOERR_READ;
	memset((char *)to + got, 0, (size_t)(len - got));
	return got < len ? SQLITE_IOERR_SHORT_READ : SQLITE_OK;
}

static int tell_size(sqlite3_file *file, sqlite3_int64 *size)
{
	*size = (sqlite3_int64)((struct open_file *)file)->db->file->size;
	return SQLITE_OK;
}

static int do_nothing(sqlite3_file *file)
{
	(void)file;
	return SQLITE_OK;
}

static int ignore_control(sqlite3_file *file, int operation, void *argument)
{
	(void)file, (void)operation, (void)argument;
	return SQLITE_NOTFOUND;
}

/* This spares all locks and journals, and so their methods. */
static int tell_immutable(sqlite3_file *file)
{
	(void)file;
	return SQLITE_IOCAP_IMMUTABLE;
}

/* SQLite opens files by name, which standard input and a copy in TMPDIR do not have. */
static int open_file(sqlite3_vfs *vfs, const char *name, sqlite3_file *file, int flags,
		     int *granted)
{
	static const sqlite3_io_methods methods = {
		.iVersion = 1,
		.xClose = do_nothing,
		.xRead = read_pages,
		.xFileSize = tell_size,
		.xFileControl = ignore_control,
		.xSectorSize = do_nothing,
		.xDeviceCharacteristics = tell_immutable,
	};
	(void)name;
	bool is_main = flags & SQLITE_OPEN_MAIN_DB;
	*(struct open_file *)file =
		(struct open_file){ { is_main ? &methods : NULL }, (struct prof_database *)vfs };
	if (granted)
		*granted = flags;
	return is_main ? SQLITE_OK : SQLITE_CANTOPEN;
}

static int keep_name(sqlite3_vfs *vfs, const char *name, int room, char *to)
{
	(void)vfs;
	snprintf(to, (size_t)room, "%s", name);
	return SQLITE_OK;
}

static int fail(const struct prof_database *db, struct prof_error *err)
{
	int code = sqlite.errcode(db->connection);
	if (code == SQLITE_NOMEM)
		return prof_fail_memory(err);
	return prof_fail_byte(err, db->last_read, "cannot read the database: %s",
			      code == SQLITE_INTERRUPT ? "its pages lead in a circle"
						       : sqlite.errmsg(db->connection));
}

static int check_progress(void *context)
{
	struct prof_database *db = context;
	return db->checks++ > db->file->size * STEPS_PER_BYTE / STEPS_PER_CHECK;
}

/* Rows reach us as the arguments of an aggregate function, which is faster than to stop the
 * statement at each. */
static void visit_row(sqlite3_context *call, int count, sqlite3_value **row)
{
	(void)count;
	struct prof_query *query = ((struct prof_database *)sqlite.user_data(call))->running;
	if (query->visit(query->context, row, query->err) < 0) {
		query->has_failed = true;
		sqlite.result_error(call, "", 0);
	}
}

static void end_rows(sqlite3_context *call)
{
	(void)call;
}

static uint64_t big_endian(const char *bytes, size_t len)
{
	uint64_t value = 0;
	for (size_t i = 0; i < len; i++)
		value = value << 8 | (unsigned char)bytes[i];
	return value;
}

/* SQLite would call a cut file malformed, or take the missing end of a page for zeros. */
static int check_size(const struct prof_whole_file *file, struct prof_error *err)
{
	char header[HEADER_SIZE];
	if (pread(file->fd, header, sizeof header, 0) != sizeof header)
		return prof_fail_byte(err, file->size, "the database is cut short in its header");
	if (memcmp(header, PROF_SQLITE_MAGIC, sizeof PROF_SQLITE_MAGIC) != 0)
		return prof_fail_byte(err, 0, "this is no SQLite database");
	uint64_t page_size = big_endian(header + 16, 2);
	uint64_t size = (page_size == 1 ? 65536 : page_size) * big_endian(header + 28, 4);
	if (file->size < size)
		return prof_fail_byte(err, file->size,
				      "the database is cut short: it should have %" PRIu64 " bytes",
				      size);
	char more[sizeof PROF_SQLITE_MAGIC];
	if (size && pread(file->fd, more, sizeof more, (off_t)size) == sizeof more &&
	    !memcmp(more, header, sizeof more))
		return prof_fail_byte(err, size,
				      "a second database starts here; give each file as an input "
				      "of its own");
	return 0;
}

static int connect(struct prof_database *db, struct prof_error *err)
{
	const sqlite3_vfs *usual = sqlite.vfs_find(NULL);
	if (!usual)
		return prof_fail_memory(err);
	db->vfs = *usual;
	snprintf(db->vfs_name, sizeof db->vfs_name, "prof%p", (void *)db);
	db->vfs.zName = db->vfs_name;
	db->vfs.szOsFile = sizeof(struct open_file);
	db->vfs.xOpen = open_file;
	db->vfs.xFullPathname = keep_name;
	sqlite.vfs_register(&db->vfs, false);
	if (sqlite.open_v2("input", &db->connection, SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX,
			   db->vfs_name))
		return fail(db, err);
	sqlite3 *connection = db->connection;
	sqlite.limit(connection, SQLITE_LIMIT_LENGTH, PROF_MAX_LINE);
	sqlite.progress_handler(connection, STEPS_PER_CHECK, check_progress, db);
	if (sqlite.db_config(connection, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL) ||
	    sqlite.db_config(connection, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL) ||
	    sqlite.create_function(connection, "visit", -1, SQLITE_UTF8 | SQLITE_DIRECTONLY, db,
				   NULL, visit_row, end_rows) ||
	    sqlite.exec(connection,
			"PRAGMA cell_size_check = ON; PRAGMA temp_store = MEMORY; "
			"PRAGMA cache_size = 128; SELECT 1 FROM sqlite_master LIMIT 1",
			NULL, NULL, NULL))
		return fail(db, err);
	return 0;
}

struct prof_database *prof_database_open(const struct prof_whole_file *file, struct prof_error *err)
{
	if (check_size(file, err) < 0 || load_library(err) < 0)
		return NULL;
	struct prof_database *db = prof_alloc(1, sizeof *db);
	if (db)
		db->file = file;
	if ((db ? connect(db, err) : prof_fail_memory(err)) == 0)
		return db;
	prof_database_close(db);
	return NULL;
}

void prof_database_close(struct prof_database *db)
{
	if (!db)
		return;
	for (struct prof_query *query = db->queries, *next; query; query = next) {
		next = query->next;
		sqlite.finalize(query->statement);
		free(query);
	}
	sqlite.close(db->connection);
	sqlite.vfs_unregister(&db->vfs);
	free(db);
}

bool prof_database_has(struct prof_database *db, const char *table, const char *column)
{
	int code = sqlite.table_column_metadata(db->connection, NULL, table, column, NULL, NULL,
						NULL, NULL, NULL);
	if (code == SQLITE_NOMEM)
		prof_memory_ran_out();
	return code == SQLITE_OK;
}

static void put_quoted(struct prof_buf *sql, const char *name)
{
	prof_buf_putc(sql, '"');
	for (; *name; name++)
		prof_buf_put(sql, *name == '"' ? "\"\"" : name, *name == '"' ? 2 : 1);
	prof_buf_putc(sql, '"');
}

static void put_expanded(struct prof_database *db, struct prof_buf *sql, const char *text,
			 const char *table)
{
	for (struct prof_text rest = prof_text_of(text);;) {
		prof_buf_put_text(sql, prof_text_cut(&rest, '{'));
		if (!rest.data)
			return;
		size_t start = sql->len;
		prof_buf_put_text(sql, prof_text_cut(&rest, '}'));
		if (!prof_database_has(db, table, prof_buf_string(sql) + start)) {
			sql->len = start;
			prof_buf_puts(sql, "NULL");
		}
	}
}

/* Frees the text. */
static struct prof_query *prepare(struct prof_database *db, struct prof_buf *sql,
				  struct prof_error *err)
{
	const char *text = prof_buf_string(sql);
	struct prof_query *query = prof_alloc(1, sizeof *query);
	int result = query ? prof_memory_check(err) : prof_fail_memory(err);
	if (query) {
		*query = (struct prof_query){ .db = db, .next = db->queries };
		db->queries = query;
	}
	if (result == 0 && sqlite.prepare_v2(db->connection, text, -1, &query->statement, NULL))
		result = fail(db, err);
	prof_buf_free(sql);
	return result < 0 ? NULL : query;
}

struct prof_query *prof_database_query(struct prof_database *db, const char *columns,
				       const char *table, const char *rest, struct prof_error *err)
{
	struct prof_buf sql = { 0 };
	prof_buf_puts(&sql, "SELECT visit(");
	put_expanded(db, &sql, columns, table);
	prof_buf_puts(&sql, ") FROM ");
	put_quoted(&sql, table);
	prof_buf_puts(&sql, " AS t ");
	put_expanded(db, &sql, rest, table);
	return prepare(db, &sql, err);
}

int prof_query_run(struct prof_query *query, int64_t first, int64_t last, prof_row_visitor *visit,
		   void *context, struct prof_error *err)
{
	struct prof_database *db = query->db;
	struct prof_query *outer = db->running;
	if (!outer)
		db->checks = 0;
	db->running = query;
	query->visit = visit;
	query->context = context;
	query->err = err;
	sqlite.bind_int64(query->statement, 1, first);
	sqlite.bind_int64(query->statement, 2, last);
	int result = 0;
	if (sqlite.step(query->statement) != SQLITE_ROW)
		result = query->has_failed ? prof_error_at(err, PROF_PLACE_BYTE, db->last_read)
					   : fail(db, err);
	sqlite.reset(query->statement);
	db->running = outer;
	return result;
}

int prof_database_rowids(struct prof_database *db, const char *table, int64_t *first, int64_t *last,
			 struct prof_error *err)
{
	if (!prof_database_has(db, table, NULL))
		return 0;
	struct prof_buf sql = { 0 };
	prof_buf_puts(&sql, "SELECT (SELECT min(rowid) FROM ");
	put_quoted(&sql, table);
	prof_buf_puts(&sql, "), (SELECT max(rowid) FROM ");
	put_quoted(&sql, table);
	prof_buf_putc(&sql, ')');
	const struct prof_query *query = prepare(db, &sql, err);
	if (!query)
		return -1;
	if (sqlite.step(query->statement) != SQLITE_ROW)
		return fail(db, err);
	bool has_rows = sqlite.column_type(query->statement, 0) != SQLITE_NULL;
	*first = sqlite.column_int64(query->statement, 0);
	*last = sqlite.column_int64(query->statement, 1);
	sqlite.reset(query->statement);
	if (*last < *first)
		return prof_fail_byte(err, db->last_read, "the rows of %s are out of order", table);
	return has_rows;
}

bool prof_cell_is_null(prof_cell *cell)
{
	return sqlite.value_type(cell) == SQLITE_NULL;
}

int64_t prof_cell_int(prof_cell *cell)
{
	return sqlite.value_int64(cell);
}

struct prof_text prof_cell_text(prof_cell *cell)
{
	const char *text = (const char *)sqlite.value_text(cell);
	if (!text && !prof_cell_is_null(cell))
		prof_memory_ran_out();
	return text ? (struct prof_text){ text, (size_t)sqlite.value_bytes(cell) } : PROF_TEXT("");
}
