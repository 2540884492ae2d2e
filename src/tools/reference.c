/* Builds and runs a Reference, and serves the calls that instrument.c put into it. */
#include "tools/reference.h"

#include "backend/emit/emit.h"
#include "base/host_compiler.h"
#include "base/shared_object.h"
#include "ir/walk.h"
#include "jit/jit_region.h"
#include "tools/tools.h"
#include "transform/scalar/private_memory.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

enum { CHUNK_BYTES = 256 };

/* Once as C, and once as text for the prelude. */
#define SERVICES                                                                                   \
    struct {                                                                                       \
        const void *(*load)(int, const void *);                                                    \
        void (*store)(int, void *, const void *);                                                  \
        void (*copy)(int, void *, const void *, long);                                             \
        void (*fill)(int, void *, int, long);                                                      \
        void (*begin)(int, const void *, long);                                                    \
        void (*loop)(int);                                                                         \
        void *(*allocate)(unsigned long);                                                          \
        void (*release)(void *);                                                                   \
    }
#define QUOTED(...) #__VA_ARGS__
#define EXPANDED(...) QUOTED(__VA_ARGS__)

/* Loads are pure, so that those of dead code go with it: its inputs need not be present. */
static const char prelude[] = "static const " EXPANDED(
    SERVICES) " *services;\n"
              "static __attribute__((pure, noinline)) const void *load(int site, const void "
              "*address) {\n"
              "    return services->load(site, address);\n}\n"
              "#define __builtin_shadow_load load\n"
              "#define __builtin_shadow_store services->store\n"
              "#define __builtin_shadow_copy services->copy\n"
              "#define __builtin_shadow_fill services->fill\n"
              "#define __builtin_shadow_begin services->begin\n"
              "#define __builtin_shadow_loop services->loop\n"
              "#define __builtin_malloc services->allocate\n"
              "#define __builtin_calloc(count, bytes) services->allocate((count) * (bytes))\n"
              "#define __builtin_free services->release\n";

static const char entry[] = "void run_region(const void *given, void *arguments) {\n"
                            "    services = given;\n    f_region(arguments);\n}\n";

static struct {
    Site *const *sites;
    Shadow *shadow;
} running;

static const void *serve_load(int site, const void *address) {
    return shadow_load(running.shadow, running.sites[site], address);
}

static void serve_store(int number, void *address, const void *value) {
    Site *site = running.sites[number];
    shadow_write(running.shadow, site, address, value, (size_t)ir_type_bytes(site->type));
}

static void serve_copy(int site, void *to, const void *from, long bytes) {
    char small[CHUNK_BYTES], *held = bytes <= CHUNK_BYTES ? small : malloc((size_t)bytes);
    if (!held)
        abort();
    shadow_read(running.shadow, running.sites[site], from, held, (size_t)bytes);
    shadow_write(running.shadow, running.sites[site], to, held, (size_t)bytes);
    if (held != small)
        free(held);
}

static void serve_fill(int site, void *to, int value, long bytes) {
    char chunk[CHUNK_BYTES];
    memset(chunk, value, sizeof chunk);
    for (long done = 0; done < bytes; done += CHUNK_BYTES)
        shadow_write(running.shadow, running.sites[site], (char *)to + done, chunk,
                     (size_t)(bytes - done < CHUNK_BYTES ? bytes - done : CHUNK_BYTES));
}

static void serve_begin(int site, const void *address, long bytes) {
    shadow_begin_life(running.shadow, running.sites[site]->watch, address, (size_t)bytes);
}

static void serve_loop(int step) {
    shadow_step_loop(running.shadow, step);
}

static void *serve_allocate(unsigned long bytes) {
    Shadow *shadow = running.shadow;
    char *memory = calloc(1, bytes + 1);
    if (memory)
        vector_push(shadow->arena, &shadow->heap,
                    (Range){(uintptr_t)memory, (uintptr_t)memory + bytes + 1});
    return memory;
}

static void serve_release(void *memory) {
    Shadow *shadow = running.shadow;
    for (int k = shadow->heap.count - 1; k >= 0; k--)
        if (shadow->heap.items[k].start == (uintptr_t)memory) {
            shadow->heap.items[k] = shadow->heap.items[--shadow->heap.count];
            free(memory);
            return;
        }
}

static void measure_axes(const IrRegion *region, const HeddleValue *arguments, Shadow *shadow) {
    int count = region->scope.variable_count;
    IrValue *values = arena_array(shadow->arena, IrValue, count);
    int *parameters = arena_array(shadow->arena, int, count);
    for (int k = 0; k < region->parameters.count; k++) {
        int id = region->parameters.items[k].variable->id;
        values[id].integer = arguments[k].integer;
        parameters[id] = k;
    }
    IrBindings bindings = {values, NULL, count};
    vector_each(note, &region->notes) {
        IrValue lower = {0}, stride = {0};
        if (note->kind != IR_NOTE_AXIS)
            continue;
        if (ir_evaluate(note->offset, &bindings, &lower))
            (void)ir_evaluate(note->value, &bindings, &stride);
        vector_push(shadow->arena, &shadow->axes,
                    (LaunchedAxis){parameters[note->variable->id], lower.integer, stride.integer});
    }
}

void reference_run(const Reference *reference, const HeddleValue *arguments, Shadow *shadow) {
    static const SERVICES services = {serve_load,  serve_store, serve_copy,     serve_fill,
                                      serve_begin, serve_loop,  serve_allocate, serve_release};
    vector_each(item, &reference->sites) {
        Site *site = *item;
        site->base = site->parameter < 0 ? 0 : (uintptr_t)arguments[site->parameter].pointer;
        site->largest_stored = site->largest_input = 0;
        site->reach = (Range){0};
    }
    vector_each(watch, &reference->watches) { /* their cells went with the last Shadow */
        (*watch)->memory = (Range){0};
        (*watch)->room = 0;
    }
    measure_axes(reference->region, arguments, shadow);
    running.sites = reference->sites.items;
    running.shadow = shadow;
    shadow->stack_top = (uintptr_t)__builtin_frame_address(0);
    reference->run(&services, arguments);
    if (shadow->heap.count)
        shadow->obstacle = "it keeps memory from malloc, whose address differs between runs";
    while (shadow->heap.count)
        free(address_of(shadow->heap.items[--shadow->heap.count].start));
}

const char *reference_compile(Arena *arena, Reference *reference) {
    Text source = {.arena = arena};
    IrFunction copy = *reference->function;
    copy.scope.arena = arena;
    copy.body = ir_clone(&copy.scope, &copy.body);
    keep_stack_small(&copy);
    IrFunctions functions = {&(const IrFunction *){&copy}, 1, 1};
    text_add(&source, prelude);
    emit_host_functions(&source, &functions);
    text_add(&source, entry);
    static const char *const flags[] = {"-O1", "-ffp-contract=off", "-fno-math-errno", "-lm", NULL};
    Text object = {.arena = arena}, log = object;
    if (!compile_shared_object(&source, flags, &object, &log))
        return text_string(&log);
    void *library = shared_object_open(object.bytes, object.length);
    if (library)
        reference->run = (void (*)(const void *, const HeddleValue *))dlsym(library, "run_region");
    return reference->run ? NULL : arena_string(arena, dlerror());
}

void host_arguments(const JitRegion *region, const ObservedHostRegion *host,
                    HeddleValue *arguments) {
    const JitSignature *signature = jit_signature(region);
    for (int k = 0; k < signature->count; k++) {
        const Parameter *parameter = &signature->parameters[k];
        if (k >= signature->own_count)
            arguments[k].pointer = parameter->source.address;
        else if (parameter->source.kind == FROM_SHARED_SCALAR)
            arguments[k] = jit_read_scalar(parameter, host->values[k].pointer);
        else
            arguments[k] = host->values[k];
    }
}
