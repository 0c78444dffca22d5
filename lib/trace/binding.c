#include "trace/binding.h"

int prof_binding_mark(struct prof_binding *binding, struct prof_track *track,
		      const struct prof_record *mark, const struct prof_flow *flow,
		      prof_bound_visit *visit, void *context, struct prof_error *err)
{
	if (flow->binds_next)
		return prof_record_pack(&binding->packing, mark, &binding->marks)
			       ? 0
			       : prof_fail_memory(err);
	return track->depth && !prof_flow_is_unbound(mark) ? visit(context, track, mark, flow, err)
							   : 0;
}

int prof_binding_release(struct prof_binding *binding, struct prof_track *track,
			 prof_bound_visit *visit, void *context, struct prof_error *err)
{
	struct prof_packing unpacking = { 0 };
	for (size_t at = 0; at < binding->marks.len;) {
		struct prof_record mark;
		struct prof_flow flow;
		at = prof_record_unpack(&unpacking, &binding->marks, at, &mark);
		if (prof_flow_of(&mark, &flow) && visit(context, track, &mark, &flow, err) < 0)
			return -1;
	}
	binding->marks.len = 0;
	binding->packing = (struct prof_packing){ 0 };
	return 0;
}

void prof_binding_free(struct prof_binding *binding)
{
	prof_buf_free(&binding->marks);
	*binding = (struct prof_binding){ 0 };
}
