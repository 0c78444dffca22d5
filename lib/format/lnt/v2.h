/* V2: the number 2, an offset and a size for each of these sections, and then the sections. Numbers
 * are ULEB128, percentages are the bits of a float as a number, and strings end in a newline. */
#ifndef PROF_FORMAT_LNT_V2_H
#define PROF_FORMAT_LNT_V2_H

#define PROF_LNT_V2_VERSION 2

enum prof_lnt_section {
	PROF_LNT_HEADER,	/* the disassembly format */
	PROF_LNT_COUNTER_NAMES, /* n; n strings */
	PROF_LNT_TOTALS,	/* n; n times a counter and its total */
	/* These four are packed with bzip2. */
	PROF_LNT_ROW_SHARES, /* per row, a percentage for each of its function's counters, by name
			      */
	PROF_LNT_ROW_ADDRESSES, /* per row, the step from the one before, or from 0 */
	PROF_LNT_ROW_TEXTS,	/* per row, an offset in the pool; a 0 after each function */
	PROF_LNT_TEXT_POOL,	/* strings. In the table, the name of an outside pool follows it. */
	/* n; n times a name, a count of rows, an offset in each of the three sections of rows, k,
	 * and k times a counter and its percentage */
	PROF_LNT_FUNCTIONS,
	PROF_LNT_SECTION_COUNT,
};

#define PROF_LNT_ROW_SECTIONS 3
#endif
