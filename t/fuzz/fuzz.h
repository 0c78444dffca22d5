/* The parts of the libFuzzer target. It writes files in the working directory. */
#ifndef PROF_FUZZ_H
#define PROF_FUZZ_H
#include "format/format.h"

/* Makes the sinks' settings, which last for all inputs. */
void fuzz_sinks_prepare(void);
/* One of the emitters, reports and filters. Destroy it, then call fuzz_sink_clear. */
struct prof_sink *fuzz_sink_new(uint64_t choice, struct prof_output *out);
void fuzz_sink_clear(void);

/* Decodes the input as the format, into a sink that its hash picks. */
void fuzz_format(const struct prof_format *format, struct prof_text input);
/* Loads it as each file that an option names: prof-rename's rules, prof-gate's, and --ops. */
void fuzz_settings(struct prof_text input);
/* Takes it for a profiled program, and looks up names, lines and callers all over its code. */
void fuzz_program(struct prof_text input);

/* Indexes it as a stream, compares a window with the plain one, and reads a changed index. */
void fuzz_index(struct prof_text input);
/* Replaces the file. Without content there is none. */
void fuzz_write_file(const char *path, struct prof_text content);
#endif
