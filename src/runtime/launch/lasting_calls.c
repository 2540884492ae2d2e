/* Which directives a held launch can outlast, and which launches can outlast the host's code that
 * follows them. That code is unknown: it may write any variable, end it, or signal other threads.
 * The present table does not change meanwhile. */
#include "runtime/launch/launch.h"

#include "base/log.h"
#include "runtime/data/transfer.h"

enum { LARGEST_COPY = 1024 };

/* Whether attaching the pointer would change nothing but its count, which is above `own`. */
static bool is_attached(Gpu *gpu, const Need *need, const Mapping *target, long own) {
    const Mapping *holder = need->pointer ? mapping_find(gpu, need->pointer, sizeof(void *)) : NULL;
    const Attachment *attachment = holder ? attachment_at(holder, need->pointer) : NULL;
    return !holder ||
           (attachment && attachment->count > own &&
            attachment->device_value == mapping_translate(target, read_pointer(need->pointer)));
}

static int count_in(const Needs *needs, const Mapping *mapping, const void *pointer) {
    int count = 0;
    for (const Need *need = needs->items; need < needs->items + needs->count; need++)
        count += need->mapping == mapping && (!pointer || need->pointer == pointer);
    return count;
}

/* The name of a need that does more than count a reference, as it is entered or left; or NULL. */
static const char *active_need(Gpu *gpu, const Needs *needs, bool has_one_count) {
    for (const Need *need = needs->items; need < needs->items + needs->count; need++) {
        if (need->action == HEDDLE_ATTACH && !gpu->promises.root &&
            !mapping_find(gpu, need->pointer, sizeof(void *)))
            continue; /* what is left of a clause on managed memory */
        const Mapping *mapping = need->bytes ? mapping_find(gpu, need->start, need->bytes) : NULL;
        if (!mapping || !mapping_covers(mapping, need->start, need->bytes) || mapping->is_guess ||
            need->flags & HEDDLE_ALWAYS || need->is_table || need->renews_guess)
            return need->name;
        /* OpenMP's construct holds one dynamic reference, in place of structured ones. */
        bool stays = mapping->dynamic > mapping->unbounded + has_one_count || mapping->permanent ||
                     !need->mapping ||
                     mapping->structured > (has_one_count ? 0 : count_in(needs, mapping, NULL));
        if (!stays || !is_attached(gpu, need, mapping,
                                   need->attached ? count_in(needs, mapping, need->pointer) : 0))
            return need->name;
    }
    return NULL;
}

bool scope_only_counts(const Scope *scope) {
    return !scope->reads_managed && !scope->work.queue &&
           !active_need(scope->work.gpu, &scope->needs, scope->directive->has_one_count);
}

/* Such a clause would move along to the variable's copy, which is not present. */
static bool starts_clause(const HeddleDirective *directive, HostRange variable) {
    for (int k = 0; k < directive->data_count; k++)
        if (range_holds_address(variable, directive->data[k].start))
            return true;
    return false;
}

/* Small variables that the launch only reads. Gives false if it needs more of the host's memory. */
static bool keep_argument(const MapPlan *plan, int index, HeddleArgument *kept) {
    const Parameter *parameter = &plan->signature->parameters[index];
    const HeddleArgument *given = &plan->arguments[index].given;
    if (!parameter->usage.used)
        return true;
    bool is_read = given->kind == HEDDLE_ARGUMENT_FIRSTPRIVATE ||
                   (takes_scalar_value(parameter) && !plan->arguments[index].mapping);
    if (!is_read)
        return !(given->flags & HEDDLE_RESULT && parameter->usage.written);
    if (!kept || !given->value.pointer || given->bytes > LARGEST_COPY ||
        (given->section && given->section != given->value.pointer) ||
        starts_clause(&plan->call->directive, (HostRange){given->value.pointer, given->bytes}) ||
        device_streams_writing(plan->work->device, given->value.pointer, given->bytes))
        return false;
    kept->flags |= HEDDLE_FLEETING;
    return true;
}

/* Whether the program can see what the launch does only through libheddle. */
static bool is_hidden(const MapPlan *plan) {
    for (int k = 0; k < plan->signature->count; k++) {
        const Parameter *parameter = &plan->signature->parameters[k];
        const Argument *argument = &plan->arguments[k];
        if (takes_argument(parameter) && parameter->type == IR_POINTER &&
            argument->given.kind != HEDDLE_ARGUMENT_FIRSTPRIVATE &&
            (!argument->mapping || argument->mapping->mirror.is_given_out))
            return false;
    }
    return plan->signature->keeps_to_arguments;
}

static const char *find_obstacle(MapPlan *plan, JitRegion *region, HeddleArgument *arguments) {
    static _Thread_local char text[256];
    const Work *work = plan->work;
    const JitSignature *signature = jit_signature(region);
    plan_launch(plan, signature);
    const char *needed =
        plan->alone_for ? plan->alone_for : active_need(work->gpu, plan->needs, false);
    for (int k = 0; !needed && k < signature->count; k++)
        if (!keep_argument(plan, k, k < signature->own_count ? &arguments[k] : NULL))
            needed = plan->arguments[k].given.name;
    if (needed) {
        if (log_enabled(LOG_UNIT))
            snprintf(text, sizeof text, "it needs the host's '%s'", needed);
        return text;
    }
    if (launch_version(region, plan->call, plan) != region)
        return "a pointer may lead to one of its scalars";
    /* A plain store can tell another thread of the launch, and that can wait for it in CUDA. */
    if (work->stream != DEVICE_SYNC_STREAM)
        return is_hidden(plan) || device_caller_is_only_thread()
                   ? NULL
                   : "another thread may wait for it through CUDA, and see its effects";
    if (device_busy_streams(work->device))
        return "it waits for asynchronous work";
    return is_hidden(plan) ? NULL : "it is synchronous, and the program may see its effects";
}

const char *call_make_lasting(Gpu *gpu, JitRegion *region, const HeddleRegionCall *call,
                              HeddleRegionCall *lasting, HeddleArgument *arguments,
                              HeddleData *data) {
    *lasting = *call;
    lasting->arguments = arguments;
    lasting->directive.data = data;
    for (int k = 0; k < call->argument_count; k++)
        arguments[k] = call->arguments[k];
    for (int k = 0; k < call->directive.data_count; k++)
        data[k] = call->directive.data[k];
    Argument bound[jit_signature(region)->count + 1];
    Scope *scope = scope_open(gpu, &call->directive, false);
    MapPlan plan = launch_begin_plan(scope, call, bound);
    plan.is_early = true;
    const char *obstacle = find_obstacle(&plan, region, arguments);
    /* Such a pointer is attached already, and the host may change it. */
    for (int k = 0; k < call->directive.data_count; k++)
        if (data[k].pointer && mapping_find(gpu, data[k].pointer, sizeof(void *)))
            data[k].pointer = NULL;
    pthread_mutex_unlock(&gpu->lock);
    scope_close(scope);
    return obstacle;
}
