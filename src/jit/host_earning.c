#include "jit/host_earning.h"

#include "base/scoped.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    OPERATIONS_PER_NS = 25, /* of one thread at its very best */
    UNSURE_SHARE = 64,      /* of the likely work, so much at least is done */
    FIRST_ALLOWANCE = 25000000,
    REPAYMENT = 8,         /* a kernel pays for a step that takes this part of its own time */
    SHARED_REPAYMENT = 16, /* all work pays for this part in planning, and as much in compiling */
    LEAST_SHARE = 32,      /* of all work, for a kernel that others pay for */
    PARSING_PER_BYTE = 40,
    PREPARING = 200000,
    PREPARING_PER_NODE = 2000,
    PLANNING = 2500000,
    PLANNING_PER_NODE = 2000,
    COMPILING = 60000000,
    COMPILING_PER_BYTE = 2000,
    MOST_NOTED = 256,
    MOST_ORDERS = 32, /* at the end of one process */
};

static _Atomic int64_t earned, spent_planning, spent_compiling;
static _Atomic int64_t likely_earned; /* beyond what is sure; it pays only for planning */

VariantPolicy host_variant_policy(void) {
    static _Atomic int known = -1;
    if (known >= 0)
        return (VariantPolicy)known;
    const char *word = getenv("HEDDLE_VARIANTS");
    bool is_eager = word && strcmp(word, "eager") == 0, waits = word && strcmp(word, "wait") == 0;
    if (word && *word && !is_eager && !waits)
        (void)fprintf(stderr,
                      "heddle: warning: HEDDLE_VARIANTS takes 'wait' or 'eager', not '%s'\n", word);
    known = is_eager ? VARIANTS_EAGER : waits ? VARIANTS_AWAITED : VARIANTS_EARNED;
    return (VariantPolicy)known;
}

int64_t least_ns(int64_t work, int threads) {
    return work / OPERATIONS_PER_NS / threads;
}

void earn_by_launch(int64_t work, int64_t sure_work, int threads) {
    atomic_fetch_add_explicit(&earned, least_ns(sure_work, threads) / SHARED_REPAYMENT,
                              memory_order_relaxed);
    if (work > sure_work)
        atomic_fetch_add_explicit(&likely_earned,
                                  least_ns(work / UNSURE_SHARE, threads) / SHARED_REPAYMENT,
                                  memory_order_relaxed);
}

/* The others pay only for a kernel that has run as long as the step takes; or else the small ones
 * would leave nothing for the large. */
static bool is_repaid(int64_t ns, int64_t own_ns, bool others_pay) {
    return host_variant_policy() != VARIANTS_EARNED || own_ns / REPAYMENT >= ns ||
           (others_pay && own_ns >= ns);
}

static bool is_covered(int64_t ns) {
    return spent_planning + ns <= FIRST_ALLOWANCE + likely_earned + earned;
}

static bool spend_if(bool may, int64_t ns) {
    spent_planning += may ? ns : 0;
    return may;
}

bool afford_preparing(int64_t unparsed_bytes, int nodes, int64_t own_ns, bool may_join_wave) {
    int64_t ns =
        unparsed_bytes * PARSING_PER_BYTE + PREPARING + (int64_t)nodes * PREPARING_PER_NODE;
    int64_t all_ns = (earned + likely_earned) * SHARED_REPAYMENT;
    bool matters = may_join_wave || own_ns >= all_ns / LEAST_SHARE;
    return spend_if((matters && is_covered(ns)) || is_repaid(ns, own_ns, false), ns);
}

bool afford_planning(int nodes, int64_t own_ns) {
    int64_t ns = PLANNING + (int64_t)nodes * PLANNING_PER_NODE;
    bool is_free = spent_planning + ns <= FIRST_ALLOWANCE + likely_earned;
    return spend_if(is_free || is_repaid(ns, own_ns, is_covered(ns)), ns);
}

int64_t compiling_ns_of(const HostSource *source) {
    return COMPILING + (source ? (int64_t)strlen(source->source.text) * COMPILING_PER_BYTE : 0);
}

bool has_repaid_compiling(const VariantOrder *order, bool by_itself) {
    int64_t ns = order->compiling_ns;
    return is_repaid(ns, order->sure_ns, !by_itself && spent_compiling + ns <= earned);
}

void pay_for_compiling(const VariantOrder *order) {
    spent_compiling += order->compiling_ns;
}

/* A compiler beside the program would hold up its threads, however low its priority. */
static struct {
    pthread_mutex_t lock;
    const VariantOrder *orders[MOST_NOTED];
    int count;
} noted = {.lock = PTHREAD_MUTEX_INITIALIZER};

static int by_falling_time(const void *a, const void *b) {
    int64_t x = (*(const VariantOrder *const *)a)->sure_ns,
            y = (*(const VariantOrder *const *)b)->sure_ns;
    return (x < y) - (x > y);
}

static void place_orders(void) {
    if (pthread_mutex_trylock(&noted.lock) != 0) /* as after a fork */
        return;
    qsort((void *)noted.orders, (size_t)noted.count, sizeof(void *), by_falling_time);
    for (int k = 0, placed = 0; k < noted.count && placed < MOST_ORDERS; k++)
        if (noted.orders[k]->is_wanted) {
            host_code_order(&noted.orders[k]->source);
            placed++;
        }
    pthread_mutex_unlock(&noted.lock);
}

void order_at_exit(const VariantOrder *order) {
    HOLD(&noted.lock);
    if (noted.count < MOST_NOTED && (noted.count || atexit(place_orders) == 0))
        noted.orders[noted.count++] = order;
}
