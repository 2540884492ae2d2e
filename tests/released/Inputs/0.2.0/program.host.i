/* What code made by heddlecc and libheddle agree on. Not for programs to use.
 *
 * Objects outlive releases: add to this, but change nothing. Raise HEDDLE_ABI_VERSION unless
 * objects refer to the addition weakly. This file is read before every file with directives, so it
 * is C89, and includes nothing. */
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
enum {
    HEDDLE_ZERO = 1,
    HEDDLE_FINALIZE = 2,
    HEDDLE_IF_PRESENT = 4,
    HEDDLE_CONSTANT = 8,  /* a const object, perhaps in read-only memory: never copied back */
    HEDDLE_UNBOUNDED = 16 /* a bare pointer: `start` is its value, and `bytes` 0 */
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
} HeddleData;
/* What every directive that does something has. */
typedef struct {
    HeddleSite site;
    int enabled;    /* 0 where `if` is false or `self` true */
    int queue;      /* the async argument; acc_async_sync without the clause */
    int wait_count; /* -1: all queues */
    const int *waits;
    int data_count;
    const HeddleData *data;
} HeddleDirective;
/* The two ends of a `data` construct get the same, unchanged directive. */
void heddle_data_begin(const HeddleDirective *directive);
void heddle_data_end(const HeddleDirective *directive);
void heddle_enter_data(const HeddleDirective *directive);
void heddle_exit_data(const HeddleDirective *directive);
void heddle_update(const HeddleDirective *directive);
void heddle_wait(const HeddleDirective *directive);
/* For `host_data use_device`. */
void *heddle_use_device(const HeddleDirective *directive, const char *name, const void *host,
                        int flags);
/* ---- Modules ---- */
/* A region for the host device. Shared scalars come by address. `disabled` is HEDDLE_DISABLE. */
typedef void HeddleHostRegion(const HeddleValue *arguments, unsigned disabled);
/* One lap of a unit for the host device, with the arguments of each of its regions. It gives 0
 * where it has done nothing, and they must run one by one. */
typedef int HeddleHostUnit(const HeddleValue *const *arguments, unsigned disabled);
typedef struct {
    void *address;
    unsigned long bytes;
} HeddleGlobal;
/* One for each source file with directives. */
typedef struct {
    int abi_version;
    const char *ir;
    HeddleHostRegion *const *host_regions; /* in the order of the IR's regions */
    const HeddleGlobal *globals;           /* in the order of the IR's globals */
    const char *const *routines;           /* the names that it exports, then 0 */
    void *state;                           /* libheddle's; starts as 0 */
    HeddleHostUnit *const *host_units;     /* in the order of the IR's units; 0 where none fuses */
} HeddleModule;
/* Called by a module's constructor and destructor. Neither touches a device. */
void heddle_register(HeddleModule *module);
void heddle_unregister(HeddleModule *module);
/* The same for a file's functions that have no `routine`, which regions of other files may call.
 * Objects refer to these two weakly. The first gives what the second takes. */
void *heddle_offer(const char *ir, const char *const *routines, const void *globals);
void heddle_withdraw(void *offer);
/* `declare` at file scope, from a constructor: the data is on each device from its first use. */
void heddle_declare(const HeddleDirective *directive);
/* ---- Launches ---- */
enum {
    HEDDLE_ARGUMENT_VALUE,
    HEDDLE_ARGUMENT_DEVICE_POINTER,
    /* A host pointer into data that is present. `anchor`, if not 0, is an address inside the
     * section that a visible clause named. */
    HEDDLE_ARGUMENT_POINTER,
    /* The address of `bytes` of array, struct or shared scalar. Unless some of it is present, it is
     * copied in and out around the region. */
    HEDDLE_ARGUMENT_OBJECT,
    HEDDLE_ARGUMENT_CONSTANT_OBJECT, /* the same, but never copied out */
    HEDDLE_ARGUMENT_PRESENT_OBJECT,  /* the same, but an error unless present */
    /* The region gets `value`, moved to a fresh copy of the `bytes` at `anchor`. */
    HEDDLE_ARGUMENT_FIRSTPRIVATE,
    HEDDLE_ARGUMENT_OPTIONAL_POINTER, /* no_create: stays a host pointer if absent */
    /* A constant object of at most 8 bytes that is not present, and may end with heddle_launch. */
    HEDDLE_ARGUMENT_LOCAL_SCALAR
};
typedef struct {
    const char *name;
    int kind;
    HeddleValue value;
    const void *anchor;
    unsigned long bytes;
} HeddleArgument;
/* One compute construct, with an argument for each parameter of its region. */
typedef struct {
    HeddleDirective directive;
    int region;
    const HeddleArgument *arguments;
    int argument_count;
} HeddleRegionCall;
/* A launch unit: `count` adjacent regions, run in order `repeats` times, with no host code between.
 * `state` is libheddle's and starts as 0. */
typedef struct {
    HeddleModule *module;
    int count;
    void *state;
} HeddleUnit;
void heddle_launch(HeddleUnit *unit, const HeddleRegionCall *calls, long repeats);
/* Between these two, a thread's launches are those of unit `index` of the IR, lap after lap, and
 * may be held back until the end. A pair inside another counts for nothing. */
void heddle_unit_begin(HeddleUnit *unit, int index);
void heddle_unit_end(void);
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
/* ---- For host regions ---- */
/* Before the first region of a module that calls functions of other files. Referred to weakly. */
void heddle_check_calls(HeddleModule *module);
/* Runs `gang` of `gangs`; `partial` is that gang's own room for reductions. */
typedef void HeddleHostGang(const HeddleValue *arguments, long gang, long gangs, void *partial);
/* Runs once after all gangs. Gang g's room starts at `partials` + g * `stride`. */
typedef void HeddleHostFinish(const HeddleValue *arguments, long gangs, void *partials,
                              long stride);
/* Spreads gangs over OpenMP threads. `gangs` of 0 means one for each thread that `work`, a rough
 * count of operations, can keep busy. `finish` may be 0. */
void heddle_host_run(HeddleHostGang *gang, HeddleHostFinish *finish, const HeddleValue *arguments,
                     long gangs, double work, unsigned long partial_bytes);
extern HeddleModule heddle_module_8ee9516da8c3d35c __attribute__((__visibility__("hidden")));
extern void heddle_call_acc_init(int) __asm__("acc_init");
extern void heddle_call_acc_init_device(int, int) __asm__("acc_init_device");
extern void heddle_call_acc_shutdown(int) __asm__("acc_shutdown");
extern void heddle_call_acc_shutdown_device(int, int) __asm__("acc_shutdown_device");
extern int heddle_call_acc_get_device_type(void) __asm__("acc_get_device_type");
extern int heddle_call_acc_get_device_num(int) __asm__("acc_get_device_num");
extern void heddle_call_acc_set_device_type(int) __asm__("acc_set_device_type");
extern void heddle_call_acc_set_device_num(int, int) __asm__("acc_set_device_num");
extern void heddle_call_acc_set_default_async(int) __asm__("acc_set_default_async");
extern void heddle_call_acc_wait_device(int, int) __asm__("acc_wait_device");
extern void heddle_call_acc_wait_all_device(int) __asm__("acc_wait_all_device");
extern int heddle_call_setenv(const char *, const char *, int) __asm__("setenv");
int printf(const char *format, ...);
int weigh(int x);
enum { N = 37 };
typedef struct {
    int n, steps[2];
    int *values;
} List;
static void named_levels(int *to, const int *from) {
{
HeddleDimension heddle_dimensions_1[1];
HeddleData heddle_data_1[1];
HeddleDirective heddle_directive_1  = {{"program.c", 13}, 1, -2, 0, 0, 0, heddle_data_1};
if (heddle_directive_1.enabled) {
{ __auto_type heddle_base = &(to);
{ long heddle_first = (long)(0); heddle_dimensions_1[0] = (HeddleDimension){heddle_first, (long)(N), sizeof (*heddle_base)[0], 1}; }
heddle_data_1[0] = (HeddleData){"to", 0, 0, (void *)*heddle_base, 0, (void *)heddle_base, 1, heddle_dimensions_1 + 0}; }
heddle_directive_1.data_count = 1; }
static HeddleUnit heddle_unit_1 = {&heddle_module_8ee9516da8c3d35c, 1, 0};
const HeddleArgument heddle_arguments_1[] = {
{"from", 2, {.pointer = (void *)(from)}, (const void *)(0), (unsigned long)(0)},
{"to", 2, {.pointer = (void *)(to)}, (const void *)(to), (unsigned long)(0)},
}; heddle_launch(&heddle_unit_1, &(HeddleRegionCall){heddle_directive_1, 0, heddle_arguments_1, 2}, 1);
if (0) {
switch ((void)(N), 0) default:
    for (int i = 1; i < N; i++)
        to[i] = from[i - 1] + i;}}
}
static long inferred_sum(const List *list) {
    long sum = 0;
{
HeddleDimension heddle_dimensions_2[2];
HeddleData heddle_data_2[2];
HeddleDirective heddle_directive_2  = {{"program.c", 20}, 1, -2, 0, 0, 0, heddle_data_2};
if (heddle_directive_2.enabled) {
{ __auto_type heddle_base = &(list);
{ long heddle_first = (long)(0); heddle_dimensions_2[0] = (HeddleDimension){heddle_first, (long)(1), sizeof (*heddle_base)[0], 1}; }
heddle_data_2[0] = (HeddleData){"list", 1, 0, (void *)*heddle_base, 0, (void *)heddle_base, 1, heddle_dimensions_2 + 0}; }
{ __auto_type heddle_base = &(list->values);
{ long heddle_first = (long)(0); heddle_dimensions_2[1] = (HeddleDimension){heddle_first, (long)(list->n), sizeof (*heddle_base)[0], 1}; }
heddle_data_2[1] = (HeddleData){"list->values", 1, 0, (void *)*heddle_base, 0, (void *)heddle_base, 1, heddle_dimensions_2 + 1}; }
heddle_directive_2.data_count = 2; }
_Static_assert(sizeof(*list) == 24, "the host compiler and the device code disagree on: sizeof(*list) == 24");
static HeddleUnit heddle_unit_2 = {&heddle_module_8ee9516da8c3d35c, 1, 0};
const HeddleArgument heddle_arguments_2[] = {
{"list", 2, {.pointer = (void *)(list)}, (const void *)(list), (unsigned long)(0)},
{"sum", 3, {.pointer = (void *)(&sum)}, (const void *)(0), (unsigned long)(8UL)},
}; heddle_launch(&heddle_unit_2, &(HeddleRegionCall){heddle_directive_2, 1, heddle_arguments_2, 2}, 1);
if (0) {
switch ((void)(list->n), 0) default:
    for (int i = 0; i < list->n; i++)
        sum += weigh(list->values[i]) + list->steps[i % 2];}}
    return sum;
}
static int missed_value(int *values) {
    int last = 0;
{
HeddleDimension heddle_dimensions_3[1];
HeddleData heddle_data_3[1];
HeddleDirective heddle_directive_3  = {{"program.c", 28}, 1, -2, 0, 0, 0, heddle_data_3};
if (heddle_directive_3.enabled) {
{ __auto_type heddle_base = &(values);
{ long heddle_first = (long)(0); heddle_dimensions_3[0] = (HeddleDimension){heddle_first, (long)(N), sizeof (*heddle_base)[0], 1}; }
heddle_data_3[0] = (HeddleData){"values", 0, 0, (void *)*heddle_base, 0, (void *)heddle_base, 1, heddle_dimensions_3 + 0}; }
heddle_directive_3.data_count = 1; }
static HeddleUnit heddle_unit_3 = {&heddle_module_8ee9516da8c3d35c, 1, 0};
const HeddleArgument heddle_arguments_3[] = {
{"last", 0, {.integer = (long)(last)}, (const void *)(0), (unsigned long)(0)},
{"values", 2, {.pointer = (void *)(values)}, (const void *)(values), (unsigned long)(0)},
}; heddle_launch(&heddle_unit_3, &(HeddleRegionCall){heddle_directive_3, 2, heddle_arguments_3, 2}, 1);
if (0) {
switch ((void)(N), 0) default:
    {
        last = 0;
        for (int i = 0; i < N; i++)
            values[i] += last + 1;
    }}}
    return last;
}
int main(void) {
    int values[N] = {5};
    named_levels(values, values);
    int last = missed_value(values);
    printf("%d %d %ld\n", values[N - 1], last, inferred_sum(&(List){N, {1, 3}, values}));
    return 0;
}
