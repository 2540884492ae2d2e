/* What code made by heddlecc and libheddle agree on. Not for programs to use.
 *
 * A release that changes this raises HEDDLE_ABI_VERSION and libheddle's soname, and refuses older
 * objects. This file is read before every file with directives, so it is C89, and includes nothing.
 */
#ifndef HEDDLE_ABI_H
#define HEDDLE_ABI_H

#define HEDDLE_ABI_VERSION 4

/* An integer extended by its own sign, a float or double as a double, or a pointer. */
typedef union {
    long integer;
    double real;
    void *pointer;
} HeddleValue;

typedef struct {
    const char *file;
    int line;
} HeddleSite;

/* Under its own name, compilers would expand it into code that is longer and slower. */
void *heddle_copy_table(void *table, const void *constants, unsigned long bytes) __asm__("memcpy");

/* ---- Data ---- */

enum {
    HEDDLE_COPY,
    HEDDLE_COPYIN,
    HEDDLE_COPYOUT,
    HEDDLE_CREATE,
    HEDDLE_PRESENT,
    HEDDLE_NO_CREATE,
    HEDDLE_DELETE,
    HEDDLE_ATTACH, /* for these two, only `pointer` is set */
    HEDDLE_DETACH,
    HEDDLE_UPDATE_SELF,
    HEDDLE_UPDATE_DEVICE
};

/* Flags of a clause's variable, and of an argument. */
enum {
    HEDDLE_ZERO = 1,
    HEDDLE_FINALIZE = 2,
    HEDDLE_IF_PRESENT = 4,      /* of an argument: it stays a host pointer if absent */
    HEDDLE_CONSTANT = 8,        /* perhaps in read-only memory: never copied back */
    HEDDLE_UNBOUNDED = 16,      /* a bare pointer, `start`; `bytes` is its struct's size, or 0 */
    HEDDLE_COUNT_OR_INDEX = 32, /* a[0:k], but written as a[k], which may mean the element */
    HEDDLE_ALWAYS = 64,         /* it is copied even if it is present */
    HEDDLE_ALIGNED = 128,       /* its element 0 stays aligned, rather than its section */

    HEDDLE_MUST_BE_PRESENT = 256,
    HEDDLE_EXPOSED = 512,   /* a scalar variable to which a pointer may lead */
    HEDDLE_INDIRECT = 1024, /* it may be, or lead to, a variable that the region does not name */
    HEDDLE_RESULT = 2048,   /* a pointer variable that the region assigns */
    HEDDLE_FLEETING = 4096, /* a small variable that is not present, and may end with the call */
    HEDDLE_UNSET = 8192     /* a firstprivate copy that needs no values */
};

/* One subscript [first:length] of a section. */
typedef struct {
    long first, length;
    unsigned long stride; /* bytes of one element */
    int through_pointer;  /* what is subscripted is a pointer, not an array */
} HeddleDimension;

/* One variable of a data clause. Without dimensions it is the `bytes` at `start`. With them,
 * `start` is where element 0 of the first would be, and `bytes` is unused. */
typedef struct {
    const char *name; /* as the user wrote it, without the section */
    int action, flags;
    void *start;
    unsigned long bytes;
    void *pointer; /* the address of the pointer that `start` was read from, to attach; or 0 */
    int dimension_count;
    const HeddleDimension *dimensions;
    void *root; /* where the array or struct starts of which it is a row or member; or 0 */
    unsigned long descriptor_bytes; /* at `pointer`, if an array's bounds follow it there; or 0 */
} HeddleData;

/* What every directive that does something has. */
typedef struct {
    HeddleSite site;
    int enabled;    /* 0 where `if`, `self` or `device` keeps it off the current device */
    int queue;      /* the async argument; acc_async_sync without the clause */
    int wait_count; /* -1: all queues */
    const int *waits;
    int data_count;
    const HeddleData *data;
    int other_gpu;     /* 1 + the number of its GPU, unless that is the current device */
    int has_one_count; /* OpenMP's rule for references */
} HeddleDirective;

/* The two ends of a `data` construct get the same, unchanged directive. */
void heddle_data_begin(const HeddleDirective *directive);
void heddle_data_end(const HeddleDirective *directive);
/* The same for code that cannot keep the directive: the first gives what the second takes. */
void *heddle_data_open(const HeddleDirective *directive);
void heddle_data_close(void *construct);
void heddle_enter_data(const HeddleDirective *directive);
void heddle_exit_data(const HeddleDirective *directive);
void heddle_update(const HeddleDirective *directive);
void heddle_wait(const HeddleDirective *directive);

/* A variable ends: what is still present of it would get in the way of the next one there. */
void heddle_forget(void *start, unsigned long bytes);

/* Each Fortran object calls it as it is loaded. `flush` is that of flang's units. */
void heddle_fortran_start(void (*flush)(int unit));

/* For `host_data use_device`. */
void *heddle_use_device(const HeddleDirective *directive, const char *name, const void *host,
                        int flags);

/* Stops the program, as any error of libheddle's does. */
void heddle_fail(const HeddleDirective *directive, const char *message);

/* ---- OpenMP ---- */

/* From a constructor of each file. With `has_tasks`, it has host constructs that wait for tasks;
 * with `is_unified`, it requires unified shared memory. */
void heddle_openmp(int has_tasks, int is_unified);

/* `taskwait`, for code that is compiled without OpenMP. */
void heddle_await_host_tasks(void);

/* For `device`; and then for `depend`, or for `nowait` with `may_defer`. */
void heddle_choose_device(HeddleDirective *directive, int number);
void heddle_order_task(HeddleDirective *directive, int may_defer);

/* Around an `atomic` in host code: with 1 before it, and with -1 after it. */
void heddle_atomic_turn(int change);

/* ---- Modules ---- */

/* A region for the host device. Shared scalars come by address. */
typedef void HeddleHostRegion(const HeddleValue *arguments);

typedef struct {
    void *address;
    unsigned long bytes;
} HeddleGlobal;

/* How a module's host code was compiled. */
enum {
    HEDDLE_MODULE_FUSES = 1,          /* with fused multiply-adds */
    HEDDLE_MODULE_IS_INSTRUMENTED = 2 /* in a way that a variant would not repeat */
};

/* One for each source file with directives. Every version starts with the same two members. */
typedef struct {
    int abi_version;
    const char *ir;
    HeddleHostRegion *const *host_regions; /* in the order of the IR's regions */
    const HeddleGlobal *globals;           /* in the order of the IR's globals */
    const char *const *routines;           /* the names that it exports, then 0 */
    void *state;                           /* libheddle's; starts as 0 */
    unsigned long ir_bytes;
    unsigned flags;
} HeddleModule;

/* Called by a module's constructor and destructor. Neither touches a device. */
void heddle_register(HeddleModule *module);
void heddle_unregister(HeddleModule *module);

/* The same for a file's functions that have no `routine`, which regions of other files may call.
 * Such a file links without libheddle, so it refers to these two weakly. The first gives what the
 * second takes. */
void *heddle_offer(const char *ir, const char *const *routines, const void *globals);
void heddle_withdraw(void *offer);

/* `declare` at file scope, from a constructor: the data is on each device from its first use. */
void heddle_declare(const HeddleDirective *directive);

/* The variables that OpenMP has declared since the last call now have their initial values. Each
 * device starts from those, whatever the host assigns before it is used. */
void heddle_keep_initial_values(void);

/* ---- Launches ---- */

enum {
    HEDDLE_ARGUMENT_VALUE,
    HEDDLE_ARGUMENT_DEVICE_POINTER,
    HEDDLE_ARGUMENT_POINTER, /* the host's; `bytes`, if not 0, are all that the region can reach */
    HEDDLE_ARGUMENT_OBJECT,  /* the address of `bytes` of array, struct or shared scalar */
    HEDDLE_ARGUMENT_FIRSTPRIVATE /* `value`, moved to a fresh copy of the `bytes` at `section` */
};

typedef struct {
    const char *name;
    int kind, flags;
    HeddleValue value;
    const void *section; /* the start of the one part that the clauses in force name; or 0 */
    unsigned long bytes;
} HeddleArgument;

/* One compute construct, with an argument for each parameter of its region. */
typedef struct {
    HeddleDirective directive;
    int region;
    const HeddleArgument *arguments;
    int argument_count;
} HeddleRegionCall;

/* What a compute construct keeps from launch to launch. `state` is libheddle's and starts as 0. */
typedef struct {
    HeddleModule *module;
    void *state;
} HeddleRegion;

void heddle_launch(HeddleRegion *region, const HeddleRegionCall *call);

/* A launch unit: `count` adjacent regions. With a `count` of 0 it is open: regions of the module
 * come in any order, and `waits` goes by their numbers. `state` is libheddle's and starts as 0. */
typedef struct {
    HeddleModule *module;
    int count;
    void *state;
    const char *waits; /* by region: 'w' if the host needs it and those before it done, else '-' */
} HeddleUnit;

/* Between these two, a thread's launches are those of unit `index` of the IR, lap after lap unless
 * it is open, and may be held back until the end. A pair inside another counts for nothing. */
void heddle_unit_begin(HeddleUnit *unit, int index);
void heddle_unit_end(void);

/* The cleanup of a unit whose last statement returns. */
static __inline__ __attribute__((__unused__)) void heddle_unit_leave(const char *heddle_mark) {
    (void)heddle_mark;
    heddle_unit_end();
}

/* Host code in the unit reads this variable, so no region that may write it is held back. */
void heddle_unit_watch(const void *variable, unsigned long bytes);

/* ---- What -gpu=managed links in place of the C library's functions ---- */

void *heddle_managed_malloc(unsigned long bytes);
void *heddle_managed_calloc(unsigned long count, unsigned long bytes);
void *heddle_managed_realloc(void *memory, unsigned long bytes);
void *heddle_managed_memalign(unsigned long alignment, unsigned long bytes);
void *heddle_managed_aligned_alloc(unsigned long alignment, unsigned long bytes);
int heddle_managed_posix_memalign(void **memory, unsigned long alignment, unsigned long bytes);
void heddle_managed_free(void *memory);

/* ---- For -gpu=pinned ---- */

/* These whole pages are the program's to pin, until it is about to free them. */
void heddle_pinnable(void *memory, unsigned long bytes);
void heddle_unpinnable(void *memory);

/* ---- For host regions ---- */

/* Before the first region of a module that calls functions of other files. */
void heddle_check_calls(HeddleModule *module);

/* Cuts a kernel's iterations into `count` gangs, and runs those from `first` up to `end` as one.
 * `partial` is its own room for reductions. With `streams`, its stores may bypass the cache. */
typedef void HeddleHostGang(const HeddleValue *values, long first, long end, long count,
                            void *partial, int streams);
/* Runs once after all gangs. Gang g's room starts at `partials` + g * `stride`. */
typedef void HeddleHostFinish(const HeddleValue *values, long gangs, void *partials, long stride);

enum {
    HEDDLE_KERNEL_MAY_SPLIT = 1, /* its gangs may be of any size and order; the others need this */
    HEDDLE_KERNEL_IS_UNEVEN = 2, /* they differ in their work */
    HEDDLE_KERNEL_MAY_WAIT = 4   /* it may run after its region has returned, in a wavefront */
};

typedef struct {
    HeddleModule *module;
    HeddleHostGang *generic;
    HeddleHostFinish *finish; /* or 0 */
    unsigned long partial_bytes;
    unsigned flags;
    int value_count;
    /* What libheddle needs to prepare the same kernel again, and to see that it has. */
    int region, number;
    const char *aliasing; /* a digit for each parameter of the region */
    unsigned long fingerprint;
    int nodes; /* of its expressions */
    long work; /* these two are libheddle's, and start as 0 */
    void *state;
} HeddleHostKernel;

/* Runs a kernel on the host's threads. `gangs` of 0 leaves their number open. `work` is a rough
 * count of its operations, and `sure_work` of those that it cannot avoid. */
void heddle_host_run(HeddleHostKernel *kernel, HeddleValue *values, long gangs, double work,
                     double sure_work);

/* Gives `address`, once no waiting kernel has yet to write the 8 bytes there. */
const void *heddle_host_settled(const void *address);

/* Whether the subscripts of a region's argument `pointer` may reach `address`. */
int heddle_host_may_reach(HeddleModule *module, const HeddleValue *arguments, const void *address,
                          int region, int pointer);

#endif
