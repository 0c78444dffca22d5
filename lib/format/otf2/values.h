/* One typed value of an event as an attr, and back, exactly. A reference is the name of what it
 * means: NAME#ID where the name is not enough, the number where there is no name, null for none. */
#ifndef PROF_FORMAT_OTF2_VALUES_H
#define PROF_FORMAT_OTF2_VALUES_H
#include "format/otf2/definitions.h"
#include "record/attrs.h"

/* The attrs of a line that is being built. Zero it and set defs. */
struct prof_otf2_attrs {
	const struct prof_otf2_defs *defs;
	struct prof_buf text;
	const char *prefix; /* of each key, or NULL */
	struct prof_buf key, value;
};

void prof_otf2_attrs_free(struct prof_otf2_attrs *attrs);
void prof_otf2_put_value(struct prof_otf2_attrs *attrs, struct prof_text key,
			 enum prof_otf2_type type, uint64_t number);
/* Adds key=TEXT, where the text is what was put in attrs->value, and empties that. */
void prof_otf2_put_text(struct prof_otf2_attrs *attrs, struct prof_text key);
/* The event's attribute list. */
void prof_otf2_put_attributes(struct prof_otf2_attrs *attrs, const struct prof_otf2_event *event);

/* A string that is not there is defined. */
int prof_otf2_parse_value(struct prof_otf2_defs *defs, const struct prof_attr *attr,
			  enum prof_otf2_type type, uint64_t *number, struct prof_buf *scratch,
			  struct prof_error *err);
/* The attribute that an unescaped key names, with the type of its value. False if there is none. */
bool prof_otf2_parse_key(const struct prof_otf2_defs *defs, struct prof_text key,
			 struct prof_otf2_attribute *attribute);
/* Makes the attributes whose names mean something else on a line go by id. Call it before any of
 * the above. */
void prof_otf2_reserve_keys(struct prof_otf2_defs *defs);

/* Integers and floats alone. Putting is false for what JSON cannot hold. */
bool prof_otf2_put_number(struct prof_buf *to, enum prof_otf2_type type, uint64_t number);
bool prof_otf2_parse_number(struct prof_text text, enum prof_otf2_type type, uint64_t *number);
/* NONE if this is not the name of an attribute's type. */
enum prof_otf2_type prof_otf2_type_named(struct prof_text name);

static inline double prof_otf2_double(uint64_t bits)
{
	return (OTF2_AttributeValue){ .uint64 = bits }.float64;
}

static inline uint64_t prof_otf2_double_bits(double value)
{
	return (OTF2_AttributeValue){ .float64 = value }.uint64;
}
#endif
