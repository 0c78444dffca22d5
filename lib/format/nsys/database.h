/* Queries on an SQLite file that is not trusted. It is only read: nothing is locked, and no journal
 * is looked for or made. Several connections may share the file, each on one thread at a time. */
#ifndef PROF_FORMAT_NSYS_DATABASE_H
#define PROF_FORMAT_NSYS_DATABASE_H
#include "base/whole-file.h"

#define PROF_SQLITE_MAGIC "SQLite format 3"

struct prof_database;
struct prof_query;
/* One value of a row, which lasts while the row is visited. */
typedef struct sqlite3_value prof_cell;
typedef int prof_row_visitor(void *context, prof_cell **row, struct prof_error *err);

/* NULL on failure. The file must outlast it. */
struct prof_database *prof_database_open(const struct prof_whole_file *file,
					 struct prof_error *err);
/* Also frees its queries. Accepts NULL. */
void prof_database_close(struct prof_database *db);

/* Views do not count. A NULL column asks for the table alone. */
bool prof_database_has(struct prof_database *db, const char *table, const char *column);

/* Prepares `SELECT columns FROM table AS t rest`, where `{name}` stands for that column or, if the
 * table lacks it, for NULL. Returns NULL on failure. The rows come in the order of the scan. */
struct prof_query *prof_database_query(struct prof_database *db, const char *columns,
				       const char *table, const char *rest, struct prof_error *err);
/* Visits the rows, with `?1` and `?2` set to `first` and `last`. The visitor may run other queries.
 */
int prof_query_run(struct prof_query *query, int64_t first, int64_t last, prof_row_visitor *visit,
		   void *context, struct prof_error *err);
/* The least and greatest rowid of a table: 1, or 0 if it is empty or absent. */
int prof_database_rowids(struct prof_database *db, const char *table, int64_t *first, int64_t *last,
			 struct prof_error *err);

bool prof_cell_is_null(prof_cell *cell);
/* These give 0 and empty text for NULL. */
int64_t prof_cell_int(prof_cell *cell);
struct prof_text prof_cell_text(prof_cell *cell);
#endif
