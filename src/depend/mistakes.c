#include "depend/mistakes.h"

#include "depend/memory.h"
#include "depend/proof.h"

#include <stdlib.h>

/* A warning is not worth a slow compile. */
enum { MOST_PAIRS = 4096 };

/* Whether each iteration of `level` makes the access at the same offsets from its own place. */
static bool is_regular(const Access *access, const Level *level) {
    if (!access->is_certain || !is_within(access->level, level) || !access->origin ||
        access->origin->storage != IR_SCALAR)
        return false;
    for (const Level *inner = access->level; inner != level; inner = inner->outer)
        vector_each(bound, &inner->loop->operands) {
            if (expr_reads_any(*bound, level->varying))
                return false;
        }
    vector_each(term, &access->address.value.terms) {
        for (int k = 0; k < term->degree; k++) {
            const IrExpr *atom = term->atoms[k];
            const Level *owner = access->level;
            while (owner && (atom->op != IR_VARIABLE || owner->loop->variable != atom->variable))
                owner = owner->outer;
            if (!owner && expr_reads_any(atom, level->varying))
                return false;
        }
    }
    return true;
}

const char *certain_dependence(const Survey *survey, const Level *level) {
    int pairs = 0;
    vector_each(write, &survey->accesses) {
        if (!write->writes || write->atomic_op != IR_CONSTANT || !is_regular(write, level))
            continue;
        vector_each(read, &survey->accesses) {
            if (read->writes || !same_object(write, read) || !is_regular(read, level))
                continue;
            if (++pairs > MOST_PAIRS)
                return NULL;
            /* A loop of unknown length may be meant to stay shorter than any greater distance. */
            int64_t distance = distance_between(level, write, read, true);
            if (distance && (llabs(distance) == 1 || constant_trips(level->loop) > 0))
                return arena_format(
                    survey->arena, "an iteration reads an element of %s that %s one writes",
                    access_name(survey->arena, read), distance > 0 ? "an earlier" : "a later");
        }
    }
    return NULL;
}
