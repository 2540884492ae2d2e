/* Follows all paths from an address to libheddle or a return, and from a return on to the caller
 * that the stack names. Each piece of code is read once. */
#include "runtime/foresight/foresight.h"

#include "base/table.h"
#include "heddle_abi.h"
#include "openacc.h"
#include "runtime/data/host_range.h"
#include "runtime/foresight/instruction.h"
#include "runtime/loaded_code.h"

#undef NDEBUG /* for the declaration of __assert_fail */
#include <assert.h>
#include <pthread.h>
#include <string.h>
#include <unwind.h>

enum {
    LONGEST_PATH = 8192, /* in instructions: about as long as a launch takes */
    LONGEST_COPY = 8192, /* in elements */
    MOST_READ = 1 << 17, /* instructions for one answer */
    DEEPEST_FORK = 512,
    MOST_CALLERS = 12,  /* in a refusal that is remembered */
    MOST_REFUSALS = 32, /* for one place in the code and on the stack */
};

/* Of all paths from an address. */
typedef struct {
    Foresight ahead;
    bool may_return;
    bool copies; /* it is memcpy or its like */
    int longest;
    /* The last slot on the way to the obstacle, and what that held: it may not have been bound. */
    const uint8_t *slot, *slot_target;
} HostPaths;

static const HostPaths in_loop = {.ahead.obstacle = "a loop"},
                       too_long = {.ahead.obstacle = "much host code"},
                       computed = {.ahead.obstacle = "a jump or call through a pointer"},
                       opaque = {.ahead.obstacle = "a system call or an atomic operation"},
                       may_join = {.ahead.may_launch = true}, ends_holding,
                       copies = {.may_return = true, .copies = true};

/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the C library's */
void __stack_chk_fail(void);

/* Each of libheddle's launches what is held back, or else asks again. */
#define KNOWN(function, paths)                                                                     \
    { #function, (void (*)(void))(function), &(paths) }
static const struct {
    const char *name;
    void (*address)(void);
    const HostPaths *paths;
} known_functions[] = {
    KNOWN(heddle_launch, may_join),
    KNOWN(heddle_unit_begin, may_join),
    KNOWN(heddle_data_begin, may_join),
    KNOWN(heddle_data_end, may_join),
    KNOWN(heddle_data_open, may_join),
    KNOWN(heddle_data_close, may_join),
    KNOWN(heddle_enter_data, ends_holding),
    KNOWN(heddle_exit_data, ends_holding),
    KNOWN(heddle_update, ends_holding),
    KNOWN(heddle_wait, ends_holding),
    KNOWN(acc_wait, ends_holding),
    KNOWN(acc_wait_all, ends_holding),
    KNOWN(heddle_fail, ends_holding),
    KNOWN(__stack_chk_fail, ends_holding), /* these two abort, and no queue would go on */
    KNOWN(__assert_fail, ends_holding),
    KNOWN(memcpy, copies),
    KNOWN(memmove, copies),
    KNOWN(memset, copies),
};

/* A thread's own, so that it needs no lock. */
typedef struct {
    Table paths; /* by address */
    Table refusals;
    uint64_t epoch;
    int allowance, depth;
} CodeMap;

static _Thread_local CodeMap code_map;
static pthread_key_t thread_exit;

static void forget_code(void *unused) {
    (void)unused;
    if (code_map.paths.arena)
        arena_destroy(code_map.paths.arena);
    code_map.paths = code_map.refusals = (Table){0};
}

static void watch_thread_exits(void) {
    pthread_key_create(&thread_exit, forget_code);
}

static void renew_map(CodeMap *map) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_thread_exits);
    pthread_setspecific(thread_exit, map);
    forget_code(NULL);
    map->paths.arena = map->refusals.arena = arena_create();
}

/* ---- Within a function ---- */

static HostPaths paths_from(CodeMap *map, const uint8_t *start);

static const uint8_t *read_slot(const uint8_t *slot) {
    return __atomic_load_n((const uint8_t *const *)slot, __ATOMIC_RELAXED);
}

/* A slot that has never been used is known only by its name. */
static const HostPaths *known_paths(const uint8_t *address, const char *name) {
    for (int k = 0; k < COUNT_OF(known_functions); k++)
        if ((uintptr_t)address == (uintptr_t)known_functions[k].address ||
            (name && strcmp(name, known_functions[k].name) == 0))
            return known_functions[k].paths;
    return NULL;
}

static HostPaths paths_behind(CodeMap *map, const MachineInstruction *transfer) {
    const char *name = NULL;
    if (!transfer->target && (!transfer->slot || !loaded_slot_is_fixed(transfer->slot, &name)))
        return computed;
    const uint8_t *target = transfer->target ? transfer->target : read_slot(transfer->slot);
    const HostPaths *known = known_paths(target, name);
    HostPaths paths = known ? *known : paths_from(map, target);
    if (name && paths.ahead.obstacle)
        paths.ahead.callee = *name ? name : paths.ahead.callee;
    if (name && paths.ahead.obstacle && !paths.slot) {
        paths.slot = transfer->slot;
        paths.slot_target = target;
    }
    return paths;
}

/* The paths so far go on with `next`. */
static HostPaths joined(HostPaths paths, HostPaths next) {
    next.ahead.may_launch |= paths.ahead.may_launch;
    next.longest += paths.longest;
    return next.longest > LONGEST_PATH && !next.ahead.obstacle ? too_long : next;
}

static HostPaths both_arms(CodeMap *map, const MachineInstruction *branch, const uint8_t *next) {
    HostPaths one = paths_behind(map, branch);
    HostPaths other = one.ahead.obstacle ? one : paths_from(map, next);
    if (one.copies || other.copies)
        return in_loop;
    other.ahead.may_launch |= one.ahead.may_launch;
    other.may_return |= one.may_return;
    other.longest = one.longest > other.longest ? one.longest : other.longest;
    return other;
}

/* `small` has the registers into which this stretch of code has moved a short length. */
static HostPaths read_stretch(CodeMap *map, const uint8_t *at) {
    const uint8_t *end = loaded_code_end(at);
    HostPaths paths = {0};
    for (unsigned small = 0; end && at < end && map->allowance-- > 0; paths.longest++) {
        MachineInstruction instruction = instruction_decode(at);
        InstructionKind kind = instruction.kind;
        at += instruction.bytes;
        if (kind == OPAQUE_INSTRUCTION)
            return opaque;
        if (kind == REPEATED_INSTRUCTION && !(small >> REGISTER_RCX & 1))
            return in_loop;
        if (kind == RETURN_INSTRUCTION)
            return joined(paths, (HostPaths){.may_return = true});
        if (kind == BRANCH_INSTRUCTION)
            return joined(paths, both_arms(map, &instruction, at));
        if (kind == JUMP_INSTRUCTION || kind == CALL_INSTRUCTION) {
            paths = joined(paths, paths_behind(map, &instruction));
            paths.copies &= !(small >> REGISTER_RDX & 1);
            /* Only a stub of the linker's, which does no more than jump, leaves the length open. */
            if (paths.copies && (kind == CALL_INSTRUCTION || paths.longest > 1))
                return in_loop;
            if (kind == JUMP_INSTRUCTION || paths.ahead.obstacle || !paths.may_return)
                return paths;
            small = 0;
        }
        small &= ~instruction.registers;
        if (instruction.constant >= 0 && instruction.constant <= LONGEST_COPY)
            small |= instruction.registers;
    }
    return end ? too_long : computed;
}

/* Until they are known, a path that comes back here is in a loop. */
static HostPaths paths_from(CodeMap *map, const uint8_t *start) {
    HostPaths *paths = table_get(&map->paths, start);
    if (paths || map->depth == DEEPEST_FORK)
        return paths ? *paths : too_long;
    paths = arena_copy(map->paths.arena, &in_loop, sizeof in_loop);
    table_set(&map->paths, start, paths);
    map->depth++;
    *paths = read_stretch(map, start);
    map->depth--;
    return *paths;
}

/* ---- Up the stack ---- */

static bool is_current(const HostPaths *paths) {
    return !paths->slot || read_slot(paths->slot) == paths->slot_target;
}

static HostPaths paths_after_call(const uint8_t *resume) {
    CodeMap *map = &code_map;
    for (;; renew_map(map)) {
        map->allowance = MOST_READ;
        HostPaths paths = paths_from(map, resume);
        if (is_current(&paths))
            return paths.copies && !paths.ahead.obstacle ? in_loop : paths;
    }
}

typedef struct StackWalk {
    const void *resume; /* NULL once the frames of libheddle, and that one, have been passed */
    HostPaths paths;
    int count;
    struct {
        const void *const *place, *resume;
    } callers[MOST_CALLERS];
    const struct StackWalk *next;
} StackWalk;

static bool goes_on_in_caller(const HostPaths *paths) {
    return paths->may_return && !paths->ahead.obstacle;
}

static _Unwind_Reason_Code visit_frame(struct _Unwind_Context *frame, void *context) {
    StackWalk *walk = context;
    const void *resume = offset_by(NULL, (long)_Unwind_GetIP(frame));
    if (walk->resume) {
        walk->resume = resume == walk->resume ? NULL : walk->resume;
        return _URC_NO_REASON;
    }
    walk->paths = joined(walk->paths, paths_after_call(resume));
    if (walk->count++ < MOST_CALLERS) {
        walk->callers[walk->count - 1].place =
            (const void *const *)offset_by(NULL, (long)_Unwind_GetCFA(frame)) - 1;
        walk->callers[walk->count - 1].resume = resume;
    }
    return goes_on_in_caller(&walk->paths) ? _URC_NO_REASON : _URC_NORMAL_STOP;
}

/* Stale words may deceive this, which costs only a fusion. */
__attribute__((no_sanitize_address)) static bool seems_same_stack(const StackWalk *walk) {
    for (int k = 0; k < walk->count; k++)
        if (*walk->callers[k].place != walk->callers[k].resume)
            return false;
    return is_current(&walk->paths);
}

/* Unwinding takes longer than the rest of a launch, so a stack that has led to none is remembered.
 */
static HostPaths paths_through_callers(const void *resume, HostPaths own) {
    const void *key[] = {resume, __builtin_frame_address(0)};
    int count = 0;
    for (const StackWalk *known = table_find(&code_map.refusals, key, sizeof key); known;
         known = known->next, count++)
        if (seems_same_stack(known))
            return known->paths;
    StackWalk walk = {resume, .paths = own};
    _Unwind_Backtrace(visit_frame, &walk);
    if (goes_on_in_caller(&walk.paths))
        walk.paths = (HostPaths){.ahead.obstacle = "a function without unwind tables"};
    bool refuses = walk.paths.ahead.obstacle || !walk.paths.ahead.may_launch;
    if (refuses && walk.count <= MOST_CALLERS && count < MOST_REFUSALS) {
        void **latest = table_place(&code_map.refusals, key, sizeof key);
        walk.next = *latest;
        *latest = arena_copy(code_map.refusals.arena, &walk, sizeof walk);
    }
    return walk.paths;
}

Foresight foresee_host(const void *resume) {
#ifndef __x86_64__
    return (Foresight){.obstacle = "machine code other than x86-64's"};
#endif
    uint64_t epoch = loaded_code_epoch();
    if (!code_map.paths.arena || epoch != code_map.epoch)
        renew_map(&code_map);
    code_map.epoch = epoch;
    HostPaths own = paths_after_call(resume);
    return (goes_on_in_caller(&own) ? paths_through_callers(resume, own) : own).ahead;
}
