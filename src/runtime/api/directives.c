/* The entry points for data directives and `wait`. On the host device memory is shared, so they
 * move nothing. */
#include "heddle_abi.h"

#include "runtime/data/nvc_data.h"
#include "runtime/host/host_device.h"
#include "runtime/launch/launch.h"
#include "runtime/per_thread.h"
#include "runtime/scope.h"

#include <stdlib.h>

/* The thread's `data` constructs that have begun on a GPU, innermost first. Each remembers what it
 * mapped, so it ends rightly whatever has happened to its pointers and to the current device. */
PER_THREAD(Scope *, open_constructs)

/* Opens a scope and takes the GPU's lock; NULL where there is nothing to do. */
static inline Scope *begin(const HeddleDirective *directive, bool is_exit, bool may_keep_holding) {
    Gpu *gpu = gpu_of(directive);
    if (!may_keep_holding || directive->wait_count || directive->other_gpu)
        queue_flush();
    if (!gpu) {
        if (!is_exit)
            host_data_enters(directive);
        return NULL;
    }
    Scope *scope = scope_open(gpu, directive, is_exit);
    pthread_mutex_lock(&gpu->lock);
    return scope;
}

static void end(Scope *scope) {
    pthread_mutex_unlock(&scope->work.gpu->lock);
    scope_close(scope);
}

/* OpenMP has one count, the dynamic one, which a directive changes once for each mapping. */
static void count_repeats(Scope *scope, int change) {
    Needs *needs = &scope->needs;
    const Mapping *previous = NULL;
    needs_sort(needs);
    for (const Need *need = needs->items; need < needs->items + needs->count; need++) {
        Mapping *mapping =
            need->bytes ? mapping_find(scope->work.gpu, need->start, need->bytes) : NULL;
        if (mapping && mapping == previous && mapping->dynamic)
            mapping->dynamic += change;
        previous = mapping ? mapping : previous;
    }
}

static void enter(Scope *scope, Lifetime lifetime) {
    bool has_one_count = scope->directive->has_one_count;
    data_enter(&scope->work, &scope->needs, has_one_count ? DYNAMIC : lifetime);
    if (has_one_count)
        count_repeats(scope, -1);
}

static void leave(Scope *scope, Lifetime lifetime) {
    bool has_one_count = scope->directive->has_one_count;
    if (has_one_count)
        count_repeats(scope, 1);
    data_exit(&scope->work, &scope->needs, has_one_count ? DYNAMIC : lifetime);
}

/* Launches stay held across a `data` construct that finds all of its data present. */
static void flush_unless_idle(Scope *scope) {
    Work *work = &scope->work;
    if (!queue_is_holding() || scope_only_counts(scope))
        return;
    pthread_mutex_unlock(&work->gpu->lock);
    work_end(work); /* what it does from here on follows those launches */
    queue_flush();
    pthread_mutex_lock(&work->gpu->lock);
}

static void resume_program(const void *resume) {
    if (queue_is_holding() && !unit_is_running())
        queue_resume(resume);
}

static void begin_construct(const HeddleDirective *directive) {
    Scope *scope = begin(directive, false, true);
    if (!scope)
        return;
    nvc_bound_needs(&scope->work, &scope->needs, false);
    flush_unless_idle(scope);
    enter(scope, STRUCTURED);
    pthread_mutex_unlock(&scope->work.gpu->lock);
    work_end(&scope->work);
    Scope **innermost = own_open_constructs();
    scope->next = *innermost;
    *innermost = scope;
}

static void end_construct(const HeddleDirective *directive) {
    unit_before_data_end(directive);
    Scope **link = own_open_constructs();
    while (*link && (*link)->directive != directive)
        link = &(*link)->next;
    Scope *scope = *link;
    if (!scope || !(directive->enabled || directive->other_gpu))
        return;
    *link = scope->next;
    Gpu *gpu = scope->work.gpu;
    pthread_mutex_lock(&gpu->lock);
    if (gpu->device && device_serial(gpu->device) == scope->serial) {
        flush_unless_idle(scope);
        leave(scope, STRUCTURED);
    } else {
        data_abandon(directive->site, &scope->needs);
        scope->reads_managed = false;
    }
    end(scope);
}

void heddle_data_begin(const HeddleDirective *directive) {
    begin_construct(directive);
    resume_program(__builtin_return_address(0));
}

void heddle_data_end(const HeddleDirective *directive) {
    end_construct(directive);
    resume_program(__builtin_return_address(0));
}

void *heddle_data_open(const HeddleDirective *directive) {
    HeddleDirective *kept = NULL;
    if (gpu_of(directive)) {
        kept = allocate(sizeof *kept + directive_table_bytes(directive));
        char *room = (char *)(kept + 1);
        directive_copy(kept, &room, directive);
        begin_construct(kept);
    } else {
        host_data_enters(directive);
    }
    resume_program(__builtin_return_address(0));
    return kept;
}

void heddle_data_close(void *construct) {
    if (construct)
        end_construct(construct);
    free(construct);
    resume_program(__builtin_return_address(0));
}

void heddle_fail(const HeddleDirective *directive, const char *message) {
    fail(directive->site, "%s", message);
}

static void change_lifetimes(const HeddleDirective *directive, bool is_exit) {
    Scope *scope = begin(directive, is_exit, false);
    if (!scope)
        return;
    nvc_bound_needs(&scope->work, &scope->needs, is_exit);
    (is_exit ? leave : enter)(scope, DYNAMIC);
    end(scope);
}

void heddle_enter_data(const HeddleDirective *directive) {
    change_lifetimes(directive, false);
}

void heddle_exit_data(const HeddleDirective *directive) {
    change_lifetimes(directive, true);
}

void heddle_update(const HeddleDirective *directive) {
    Scope *scope = begin(directive, false, false);
    if (!scope)
        return;
    data_update(&scope->work, &scope->needs);
    end(scope);
}

void heddle_wait(const HeddleDirective *directive) {
    Scope *scope = begin(directive, false, false);
    if (scope)
        end(scope);
}

void *heddle_use_device(const HeddleDirective *directive, const char *name, const void *host,
                        int flags) {
    Gpu *gpu = host ? gpu_of(directive) : NULL;
    if (!gpu)
        return (void *)host;
    Work work = work_begin_declared(directive->site, gpu, directive->queue);
    void *address = (void *)host;
    pthread_mutex_lock(&gpu->lock);
    Mapping *mapping =
        flags & HEDDLE_IF_PRESENT ? mapping_led_into(gpu, host) : mapping_locate(gpu, host);
    mapping = mapping ? mapping : nvc_keep_promise(&work, host, 1);
    if (mapping)
        address = mapping_publish(gpu, mapping, host);
    else if (!(flags & HEDDLE_IF_PRESENT) && !allocation_find(gpu, host) &&
             !empty_section_exists(gpu, host))
        fail_absent(&work, name, host, 0, ", so it has no device address");
    pthread_mutex_unlock(&gpu->lock);
    work_end(&work);
    return address;
}
