/* Writing any bytes so that they stay text in another language. Bytes that are not valid UTF-8,
 * and control bytes that the language cannot hold, are spelled \xHH. */
#ifndef PROF_BASE_QUOTE_H
#define PROF_BASE_QUOTE_H
#include "base/buf.h"

/* With its quotes. It is a valid YAML scalar too. */
void prof_quote_json(struct prof_buf *to, struct prof_text text);
/* For XML and HTML, as content or inside a quoted attribute. */
void prof_quote_xml(struct prof_buf *to, struct prof_text text);
/* One field. What a spreadsheet would take for a formula gets a leading apostrophe. */
void prof_quote_csv(struct prof_buf *to, struct prof_text text);
/* For running text and table cells. */
void prof_quote_markdown(struct prof_buf *to, struct prof_text text);
/* One word of a shell command. */
void prof_quote_shell(struct prof_buf *to, struct prof_text text);
/* For a terminal or a message: one line, without control sequences. */
void prof_quote_plain(struct prof_buf *to, struct prof_text text);
#endif
