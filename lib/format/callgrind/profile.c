#include "format/callgrind/profile.h"

int64_t prof_callgrind_add_function(struct prof_callgrind_profile *profile,
				    struct prof_callgrind_function function)
{
	uint32_t count = profile->function_keys.count;
	if (!PROF_GROW(profile->functions, profile->function_capacity, count + 1))
		return -1;
	uint32_t number = prof_set_add(&profile->function_keys, &function,
				       offsetof(struct prof_callgrind_function, file));
	if (number == count)
		profile->functions[number] = function;
	if (number >= PROF_CALLGRIND_SELF)
		return -1;
	struct prof_callgrind_function *known = &profile->functions[number];
	known->file = known->file ? known->file : function.file;
	known->module = known->module ? known->module : function.module;
	return number;
}

int64_t prof_callgrind_add_line(struct prof_callgrind_profile *profile,
				struct prof_callgrind_line line)
{
	size_t count = profile->line_count + 1;
	if (count == UINT32_MAX || !PROF_RESERVE(profile->lines, profile->line_capacity, count) ||
	    !PROF_RESERVE(profile->costs, profile->cost_capacity, count * profile->width))
		return -1;
	profile->lines[profile->line_count] = line;
	for (uint32_t i = 0; i < profile->width; i++)
		prof_callgrind_costs(profile, profile->line_count)[i] = 0;
	return (int64_t)profile->line_count++;
}

bool prof_callgrind_widen(struct prof_callgrind_profile *profile)
{
	size_t width = profile->width;
	if (!PROF_RESERVE(profile->costs, profile->cost_capacity,
			  profile->line_count * (width + 1)))
		return false;
	for (size_t line = profile->line_count; line--;) {
		int64_t *to = profile->costs + line * (width + 1);
		memmove(to, profile->costs + line * width, width * sizeof *to);
		to[width] = 0;
	}
	profile->width++;
	return true;
}

void prof_callgrind_profile_free(struct prof_callgrind_profile *profile)
{
	prof_set_free(&profile->function_keys);
	prof_set_free(&profile->files);
	prof_map_free(&profile->tally_numbers);
	free(profile->functions);
	free(profile->lines);
	free(profile->costs);
	free(profile->parts);
}
