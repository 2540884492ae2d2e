/* What the host's kernels may spend on getting variants. All times are predicted, in nanoseconds.
 *
 *   - Preparing and planning take a few milliseconds, from one allowance for the whole process.
 *     A kernel that does next to none of its work must repay them by itself.
 *   - A variant is compiled once its kernel has run eight times as long as that takes, or sooner if
 *     the other kernels' work pays for it. What the process leaves is compiled after its end. */
#ifndef HEDDLE_HOST_EARNING_H
#define HEDDLE_HOST_EARNING_H

#include "device/host_code.h"

/* HEDDLE_VARIANTS */
typedef enum { VARIANTS_EARNED, VARIANTS_EAGER, VARIANTS_AWAITED } VariantPolicy;
VariantPolicy host_variant_policy(void);

/* The least time that so many operations take. */
int64_t least_ns(int64_t work, int threads);

/* Adds a launch to the allowances. */
void earn_by_launch(int64_t work, int64_t sure_work, int threads);

/* Each takes its time from the allowance, if the kernel may have it after running for `own_ns`.
 * Preparing comes first, since wavefronts need it of small kernels too. */
bool afford_preparing(int64_t unparsed_bytes, int nodes, int64_t own_ns, bool may_join_wave);
bool afford_planning(int nodes, int64_t own_ns);

/* A variant's way to its code. */
typedef struct {
    HostSource source;
    int64_t compiling_ns;
    int64_t sure_ns; /* of its launches so far */
    bool is_wanted;  /* it is planned, and has no code yet */
} VariantOrder;

/* `source` may be NULL while it is unplanned. */
int64_t compiling_ns_of(const HostSource *source);

/* With `by_itself`, the answer does not depend on what other kernels found in the cache. */
bool has_repaid_compiling(const VariantOrder *order, bool by_itself);
void pay_for_compiling(const VariantOrder *order);

/* The order must last. If it is still wanted at the process's end, it is compiled after that. */
void order_at_exit(const VariantOrder *order);

#endif
