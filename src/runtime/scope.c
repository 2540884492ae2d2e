#include "runtime/scope.h"

#include "runtime/data/mapping.h"
#include "runtime/per_thread.h"

#include <stdlib.h>

PER_THREAD(Scope *, spare_scopes)
static pthread_key_t thread_exit;

static void free_spare_scopes(void *unused) {
    (void)unused;
    while (spare_scopes) {
        Scope *scope = spare_scopes;
        spare_scopes = scope->next;
        free(scope->needs.items);
        free(scope->members.items);
        free(scope);
    }
}

static void watch_thread_exits(void) {
    pthread_key_create(&thread_exit, free_spare_scopes);
}

APART static Scope *new_scope(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    Scope *scope = allocate(sizeof *scope);
    list_add(&scope->needs); /* so that `items` is never NULL */
    pthread_once(&once, watch_thread_exits);
    pthread_setspecific(thread_exit, scope);
    return scope;
}

static Scope *take_scope(void) {
    Scope **spare = own_spare_scopes();
    Scope *scope = *spare ? *spare : new_scope();
    *spare = scope->next;
    scope->needs.count = 0;
    return scope;
}

/* What is left to do for a need of managed memory: its pointer may have a copy on the device. */
static bool keep_pointer(Need *need) {
    if (!need->pointer || managed_find(need->pointer))
        return false;
    if (need->action == HEDDLE_UPDATE_SELF || need->action == HEDDLE_UPDATE_DEVICE)
        return need->flags & HEDDLE_UNBOUNDED;
    *need = (Need){need->name, HEDDLE_ATTACH, .start = need->start, .pointer = need->pointer};
    return true;
}

/* Managed memory is always present, and has no second copy. */
APART static void drop_managed(Scope *scope, bool is_exit) {
    Needs *needs = &scope->needs;
    size_t kept = 0;
    for (size_t i = 0; i < needs->count; i++) {
        int action = needs->items[i].action;
        bool is_managed = managed_find(needs->items[i].start);
        scope->reads_managed |= is_managed && (action == HEDDLE_COPY || action == HEDDLE_COPYOUT ||
                                               action == HEDDLE_UPDATE_SELF);
        if (is_managed && !is_exit)
            managed_prefetch(&scope->work, &needs->items[i]);
        if ((!is_managed || keep_pointer(&needs->items[i])) && kept++ != i)
            needs->items[kept - 1] = needs->items[i];
    }
    needs->count = kept;
}

Scope *scope_open(Gpu *gpu, const HeddleDirective *directive, bool is_exit) {
    Scope *scope = take_scope();
    scope->directive = directive;
    declarations_catch_up(directive->site, gpu);
    work_begin_at(&scope->work, directive->site, gpu, directive->queue);
    scope->serial = device_serial(scope->work.device);
    if (directive->wait_count)
        work_after(&scope->work, directive->wait_count, directive->waits);
    for (int i = 0; i < directive->data_count; i++)
        needs_add_variable(&scope->needs, directive->site, &directive->data[i]);
    scope->reads_managed = false;
    if (managed_is_in_use())
        drop_managed(scope, is_exit);
    return scope;
}

void scope_close(Scope *scope) {
    if (scope->reads_managed) /* it waits as the copy would have */
        work_queue(&scope->work);
    work_end(&scope->work);
    Scope **spare = own_spare_scopes();
    scope->next = *spare;
    *spare = scope;
}
