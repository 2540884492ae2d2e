/* What programs written for nvc expect of data clauses, beyond OpenACC. Each habit leaves a remark
 * under HEDDLE_LOG=data. Callers hold the GPU's lock, which may be dropped meanwhile. */
#ifndef HEDDLE_NVC_DATA_H
#define HEDDLE_NVC_DATA_H

#include "runtime/data/data.h"
#include "runtime/data/map_plan.h"

/* ---- Clauses without bounds ---- */

/* Gives `p` and `a[k]` the ranges that they stand for here. It changes only the needs. */
void nvc_bound_needs(const Work *work, Needs *needs, bool is_exit);

/* A need that is `promised` maps nothing until a clause or a routine needs its data present. Till
 * then each region copies that for itself, which is right under either reading of the clause. */
void nvc_promise(Work *work, Need *need, Lifetime lifetime);
/* If the promise has been kept meanwhile, the need is then an ordinary one. */
void nvc_end_promise(Gpu *gpu, Need *need, Lifetime lifetime);
/* The promise that holds the address; or an empty range. */
HostRange nvc_promised(const Gpu *gpu, const void *address);
/* Maps the promise that holds the range, if all of it is absent. Gives that mapping, or NULL. */
Mapping *nvc_keep_promise(Work *work, const void *address, size_t bytes);

/* ---- Pointers in no clause ---- */

/* What the launch reaches through an argument; false unless its subscripts tell that exactly. */
bool nvc_reach(MapPlan *plan, int index, HostRange *reach);

/* Whether the region uses the argument as the start of an array, rather than as the end of one. */
bool nvc_starts_array(const MapPlan *plan, int index);

/* Adds needs for the pointers that lie in an argument's data, where one of the first `known` needs
 * copies that for the launch alone. */
void nvc_follow_pointers(MapPlan *plan, int index, size_t known);

#endif
