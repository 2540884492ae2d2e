/* OpenMP's omp_get_team_num and omp_get_num_teams. A region that calls them has its gangs counted,
 * and each takes its own number first:
 *
 *     a[omp_get_team_num()] = 0    ->    for g < gangs, gang static 1: team = g
 *                                        a[team] = 0
 */
#ifndef HEDDLE_TEAM_NUMBERS_H
#define HEDDLE_TEAM_NUMBERS_H

#include "frontend/directives/directive.h"

/* The routines that would show teams and threads, and why device code may not call them. */
#define OPENMP_NUMBERINGS "omp_get_team* omp_get_thread* omp_get_num_t* omp_get_max_t*"
#define OPENMP_UNNUMBERED                                                                          \
    "heddle does not number threads, and teams only for a call in the 'target' construct itself"

/* What a call of `function` gives in the construct, which may be NULL; or else NULL. */
const IrExpr *team_query(IrScope *scope, const Directive *construct, const char *function);

/* Once the region has its body and its num_gangs. */
void answer_team_queries(IrRegion *region);

#endif
