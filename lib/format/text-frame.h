/* Frames as tools print them, where several formats share a spelling. */
#ifndef PROF_FORMAT_TEXT_FRAME_H
#define PROF_FORMAT_TEXT_FRAME_H
#include "record/frame.h"

/* Takes a final ":NUMBER" off the text. 0 if there is none, or if it is too large for a line. */
int32_t prof_cut_position(struct prof_text *text);
/* Takes a final " (...)" off the text and returns its inside, which may have pairs of its own. */
struct prof_text prof_cut_parenthesis(struct prof_text *text);
/* Sets the file and line of an instruction. They may be those of a macro or of inlined code, so
 * the file is the function's home only if it is one that a compiler starts from. */
void prof_frame_set_line(struct prof_frame *frame, const struct prof_name *file, int64_t line);
/* The same from "FILE", "FILE:LINE" or "FILE:LINE:COLUMN". */
void prof_frame_read_line(struct prof_frame *frame, struct prof_text place);
/* Without a final "+12" or "+0x1f". */
struct prof_text prof_without_offset(struct prof_text symbol);

/* Valgrind's "0xADDRESS: NAME (FILE:LINE)" or "0xADDRESS: NAME (in MODULE)". */
struct prof_frame prof_valgrind_frame(struct prof_text text);
/* Valgrind gives inlined code the address of its caller, as recursion has too. */
static inline bool prof_valgrind_is_inlined(const struct prof_frame *frame,
					    const struct prof_frame *caller)
{
	return frame->address && frame->address == caller->address && frame->name != caller->name;
}

/* Go's "#  0xADDRESS  NAME+0xOFFSET  FILE:LINE". False if the line is none. */
bool prof_go_frame(struct prof_text line, struct prof_frame *frame);

/* Appends a Java class as its source spells it, given "java/lang/String", "[B" or that spelling.
 * A hidden class, such as a lambda, loses the numbers that change from run to run. */
void prof_java_put_class(struct prof_buf *to, struct prof_text name);
/* A method's frame. Its file is in the package's directory, and unless given is named after the
 * outermost class. */
struct prof_frame prof_java_frame(struct prof_text class_name, struct prof_text method,
				  struct prof_text file, struct prof_buf *scratch);
#endif
