/* What a trace held that became no record, and what was wrong with it. */
#include <inttypes.h>

#include "format/perfetto/trace.h"
#include "record/meta.h"

/* The fields of TracePacket that are passed over. */
static const char *const kinds[] = {
	[0] = "other packets",
	[4] = "inode_file_map",
	[5] = "chrome_events",
	[7] = "sys_stats",
	[9] = "process_stats",
	[33] = "trace_config",
	[34] = "ftrace_stats",
	[38] = "battery",
	[39] = "android_log",
	[40] = "power_rails",
	[45] = "system_info",
	[46] = "trigger",
	[47] = "packages_list",
	[48] = "chrome_benchmark_metadata",
	[49] = "perfetto_metatrace",
	[51] = "chrome_metadata",
	[52] = "gpu_counter_event",
	[53] = "gpu_render_stage_event",
	[56] = "heap_graph",
	[57] = "graphics_frame_event",
	[62] = "vulkan_memory_event",
	[63] = "gpu_log",
	[64] = "deobfuscation_mapping",
	[65] = "vulkan_api_event",
	[67] = "cpu_info",
	[68] = "smaps_packet",
	[69] = "service_event",
	[70] = "initial_display_state",
	[71] = "gpu_mem_total_event",
	[72] = "extension_descriptor",
	[73] = "memory_tracker_snapshot",
	[74] = "streaming_allocation",
	[75] = "streaming_free",
	[76] = "frame_timeline_event",
	[77] = "android_energy_estimation_breakdown",
	[78] = "ui_state",
	[82] = "translation_table",
	[83] = "android_game_intervention_list",
	[84] = "statsd_atom",
	[86] = "android_system_property",
	[88] = "network_packet",
	[89] = "trace_uuid",
	[90] = "track_event_range_of_interest",
	[91] = "entity_state_residency",
	[92] = "network_packet_bundle",
	[93] = "surfaceflinger_layers_snapshot",
	[94] = "surfaceflinger_transactions",
	[95] = "etw_events",
	[99] = "v8_js_code",
	[100] = "v8_internal_code",
	[101] = "v8_wasm_code",
	[102] = "v8_reg_exp_code",
	[103] = "v8_code_move",
	[107] = "remote_clock_sync",
	[109] = "chrome_trigger",
	[110] = "pixel_modem_events",
	[111] = "pixel_modem_token_database",
	[113] = "clone_snapshot_trigger",
	[115] = "kernel_wakelock_data",
	[117] = "generic_kernel_task_state_event",
	[118] = "generic_kernel_cpu_freq_event",
	[119] = "cpu_per_uid_data",
	[120] = "generic_kernel_task_rename_event",
	[122] = "generic_kernel_process_tree",
	[123] = "user_list",
	[124] = "trace_provenance",
	[125] = "protovms",
	[126] = "trace_attributes",
	[127] = "android_aflags",
	[128] = "gpu_info",
	[129] = "generic_gpu_frequency_event",
	[130] = "interrupt_info",
	[131] = "art_process_metadata",
	[132] = "journald_event",
	[134] = "concurrent_session_event",
	[135] = "stack_sample",
};

static int put_unread(const struct prof_perfetto_trace *trace, struct prof_error *err)
{
	for (size_t i = 0; i < PROF_PERFETTO_KINDS; i++) {
		if (!trace->unread[i])
			continue;
		char numbered[PROF_NUMBER_ROOM];
		snprintf(numbered, sizeof numbered, "packet field %zu", i);
		const char *kind = i < PROF_COUNT_OF(kinds) && kinds[i] ? kinds[i] : numbered;
		if (prof_put_unread(trace->sink, kind, trace->unread[i], err) < 0)
			return -1;
	}
	if (prof_put_unread(trace->sink, "typed arguments of events", trace->unread_arguments,
			    err) < 0)
		return -1;
	return prof_put_unread(trace->sink, "ftrace events", trace->kernel.unread, err);
}

int prof_perfetto_put_findings(struct prof_perfetto_trace *trace, struct prof_error *err)
{
	const uint64_t *flaws = trace->flaws;
	const struct {
		const char *kind;
		uint64_t count;
		const char *text;
	} warnings[] = {
		{ "lost", flaws[FLAW_GAP],
		  "the recorder lost packets, so slices around them may be paired wrongly" },
		{ "lost", trace->discarded_chunks != 0,
		  "the recorder's buffer was full, and later packets were discarded" },
		{ "lost", flaws[FLAW_NO_STATE],
		  "a packet was skipped, as it builds on one that is lost" },
		{ "lost", flaws[FLAW_NO_TIME], "an event without a known time was skipped" },
		{ "lost", flaws[FLAW_NO_NUMBER],
		  "a counter's value was skipped, as it has no counter's track or is out of "
		  "range" },
		{ "lost", flaws[FLAW_OTHER_MACHINE],
		  "a packet from a further machine was skipped" },
		{ "lost", flaws[FLAW_HEAP_DUMP], "heapprofd stopped early for some process" },
		{ "repaired", flaws[FLAW_NO_NAME], "an event's name was never defined" },
		{ "repaired", flaws[FLAW_NO_STACK], "a sample's stack was never defined" },
		{ "repaired", trace->timeline.stray_ends,
		  "an end that names no open slice closes none" },
		{ "repaired", trace->clocks.adopted_count + trace->has_times > 1,
		  "no snapshot relates some of the clocks, so their times are as recorded" },
	};
	if (put_unread(trace, err) < 0)
		return -1;
	for (size_t i = 0; i < PROF_COUNT_OF(warnings); i++)
		if (prof_put_warning(trace->sink, trace->file, warnings[i].kind, warnings[i].count,
				     err, "%s", warnings[i].text) < 0)
			return -1;
	if (prof_put_warning(trace->sink, trace->file, "lost", flaws[FLAW_MALFORMED], err,
			     "byte %" PRIu64
			     ": a packet is malformed, and was skipped in whole or part",
			     trace->first_malformed) < 0)
		return -1;
	return prof_put_warning_with(
		trace->sink, trace->file, "lost", trace->lost_samples, "the recorder lost a sample",
		"of=samples;remedy=record with more ring_buffer_pages or a lower frequency", err);
}
