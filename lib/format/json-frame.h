/* The parts of a frame, read from JSON. null leaves each of them unknown. */
#ifndef PROF_FORMAT_JSON_FRAME_H
#define PROF_FORMAT_JSON_FRAME_H
#include "base/json.h"
#include "record/frame.h"

/* NULL for an empty string. */
int prof_json_name(struct prof_json *json, const struct prof_name **name, struct prof_error *err);
/* A line or column that the source counts from `first`, and we from 1. Anything less is unknown. */
int prof_json_position(struct prof_json *json, int first, int32_t *position,
		       struct prof_error *err);
#endif
