/* What comes and goes with a program or a shared library: its modules, its `declare` directives at
 * file scope, and the device copies of its variables. */
#include "base/table.h"
#include "ir/ir_text.h"
#include "openacc.h"
#include "runtime/data/nvc_data.h"
#include "runtime/data/transfer.h"
#include "runtime/scope.h"

#include <link.h>
#include <stdlib.h>
#include <string.h>

typedef struct Declaration {
    struct Declaration *next;
    const HeddleDirective *directive; /* a static variable of its file */
    int serial;
    bool is_kept; /* its initial values are */
} Declaration;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Declaration *declarations; /* oldest first */
static atomic_int last_serial;
static Table initial_values; /* of OpenMP's variables, by their addresses */

/* ---- declare ---- */

void heddle_declare(const HeddleDirective *directive) {
    HOLD(&lock);
    Declaration **end = &declarations;
    while (*end)
        end = &(*end)->next;
    *end = allocate(sizeof **end);
    **end = (Declaration){.directive = directive, .serial = ++last_serial};
}

static Needs declared_needs(const HeddleDirective *directive) {
    Needs needs = {0};
    for (int i = 0; i < directive->data_count; i++) {
        HeddleData data = directive->data[i];
        /* Even `create` starts from the variable's initializer, as a static variable must. */
        data.action = data.action == HEDDLE_CREATE ? HEDDLE_COPYIN : data.action;
        needs_add_variable(&needs, directive->site, &data);
    }
    return needs;
}

/* Pages of zeros take no memory, in the copy as in the variable. */
static void keep_initial_value(const Need *need) {
    static const char zeros[4096];
    if (!initial_values.arena)
        initial_values.arena = arena_create();
    free(table_get(&initial_values, need->start));
    char *value = calloc(need->bytes, 1);
    if (!value)
        fail((HeddleSite){0}, "out of host memory");
    table_set(&initial_values, need->start, value);
    for (size_t at = 0, bytes; at < need->bytes; at += bytes) {
        bytes = need->bytes - at < sizeof zeros ? need->bytes - at : sizeof zeros;
        if (memcmp(need->start + at, zeros, bytes) != 0)
            memcpy(value + at, need->start + at, bytes);
    }
}

static bool keeps_initial_value(const HeddleDirective *directive, const Need *need) {
    return directive->has_one_count && need->bytes && !(need->flags & HEDDLE_CONSTANT);
}

void heddle_keep_initial_values(void) {
    HOLD(&lock);
    for (Declaration *each = declarations; each; each = each->next) {
        Needs needs = each->is_kept ? (Needs){0} : declared_needs(each->directive);
        each->is_kept = true;
        for (size_t k = 0; k < needs.count; k++)
            if (keeps_initial_value(each->directive, &needs.items[k]))
                keep_initial_value(&needs.items[k]);
        free(needs.items);
    }
}

/* Several files may declare a variable; only the first to map it gives it its value. */
static void restore_initial_value(Work *work, const Need *need) {
    const void *value = table_get(&initial_values, need->start);
    Mapping *mapping = mapping_find(work->gpu, need->start, need->bytes);
    if (value && mapping && mapping->structured == 1 &&
        memcmp(value, need->start, need->bytes) != 0)
        transfer_write(work, mapping, need->start, need->bytes, value);
}

static void apply_declaration(Gpu *gpu, const HeddleDirective *directive) {
    Needs needs = declared_needs(directive);
    Work work = work_begin(directive->site, gpu, acc_async_sync);
    pthread_mutex_lock(&gpu->lock);
    nvc_bound_needs(&work, &needs, false);
    data_enter(&work, &needs, STRUCTURED);
    for (size_t k = 0; k < needs.count; k++)
        if (keeps_initial_value(directive, &needs.items[k]))
            restore_initial_value(&work, &needs.items[k]);
    pthread_mutex_unlock(&gpu->lock);
    work_end(&work);
    free(needs.items);
}

APART static void apply_declarations(HeddleSite site, Gpu *gpu) {
    work_seat(site, gpu);
    HOLD(&gpu->opening);
    pthread_mutex_lock(&lock);
    for (const Declaration *each = declarations; each; each = each->next)
        if (each->serial > gpu->declared)
            apply_declaration(gpu, each->directive);
    gpu->declared = last_serial;
    pthread_mutex_unlock(&lock);
}

void declarations_catch_up(HeddleSite site, Gpu *gpu) {
    if (gpu->declared != last_serial)
        apply_declarations(site, gpu);
}

/* ---- dlclose ---- */

/* Widens the range to the shared library that holds its start. The program itself has no name. */
static int find_library(struct dl_phdr_info *object, size_t bytes, void *context) {
    (void)bytes;
    HostRange *wanted = context, hull = {0};
    for (const ElfW(Phdr) *part = object->dlpi_phdr; part < object->dlpi_phdr + object->dlpi_phnum;
         part++)
        if (part->p_type == PT_LOAD)
            hull = range_hull(
                hull, (HostRange){offset_by(NULL, (long)(object->dlpi_addr + part->p_vaddr)),
                                  part->p_memsz});
    bool is_found = range_holds_address(hull, wanted->start);
    if (is_found && *object->dlpi_name)
        *wanted = hull;
    return is_found;
}

/* Other data may outlast the library that mapped it, and then needs names of its own. */
static void unmap_library(Gpu *gpu, HostRange library) {
    Work work = work_begin((HeddleSite){"dlclose", 0}, gpu, acc_async_sync);
    work_wait_each(&work, device_busy_streams(work.device));
    pthread_mutex_lock(&gpu->lock);
    for (Mapping *own; (own = mapping_find(gpu, library.start, library.bytes));)
        mapping_destroy(&work, own);
    for (Mapping *other = mapping_next(gpu, NULL); other; other = mapping_next(gpu, other)) {
        if (!range_holds_address(library, other->name))
            continue;
        other->name = lasting_string(other->name);
        other->site.file = lasting_string(other->site.file);
    }
    pthread_mutex_unlock(&gpu->lock);
    work_end(&work);
}

/* At exit the data stays, since other threads may still use it. */
static void close_library(const void *address) {
    HostRange library = {(char *)address, 0};
    dl_iterate_phdr(find_library, &library);
    if (!library.bytes || program_is_stopping())
        return;
    pthread_mutex_lock(&lock);
    for (Declaration **link = &declarations, *each; (each = *link);) {
        if (range_holds_address(library, each->directive)) {
            *link = each->next;
            free(each);
        } else {
            link = &each->next;
        }
    }
    pthread_mutex_unlock(&lock);
    for (Gpu *gpu = gpu_next_open(NULL); gpu && work_goes_on(); gpu = gpu_next_open(gpu))
        unmap_library(gpu, library);
}

/* ---- Modules ---- */

void heddle_register(HeddleModule *module) {
    SCRATCH_ARENA(arena);
    IrHeading heading = ir_read_heading(arena, module->ir);
    if (module->abi_version != HEDDLE_ABI_VERSION || heading.version != IR_TEXT_VERSION)
        fail((HeddleSite){.file = heading.file}, IR_RECOMPILE);
    jit_register(module);
}

void heddle_unregister(HeddleModule *module) {
    close_library(module->ir);
    if (!program_is_stopping())
        jit_unregister(module);
}

void *heddle_offer(const char *ir, const char *const *routines, const void *globals) {
    HeddleModule *module = allocate(sizeof *module);
    *module = (HeddleModule){HEDDLE_ABI_VERSION, ir, .globals = globals, .routines = routines};
    heddle_register(module);
    return module;
}

void heddle_withdraw(void *offer) {
    heddle_unregister(offer);
    free(offer);
}

void heddle_check_calls(HeddleModule *module) {
    fail_on((HeddleSite){0}, jit_check_host_calls(module));
}
