/* The data actions of OpenACC 3.3, section 2.7, over all the clauses of one directive at once.
 *
 * Taking them together makes their order irrelevant: a struct may follow its members, and a
 * variable may stand in two clauses. Callers hold the GPU's lock, which may be dropped meanwhile.
 */
#ifndef HEDDLE_DATA_H
#define HEDDLE_DATA_H

#include "runtime/data/section.h"
#include "runtime/work.h"

/* FOR_LAUNCH is STRUCTURED, but sections of one array share a mapping, with the gap between them,
 * since kernels reach the array through one pointer. */
typedef enum { STRUCTURED, FOR_LAUNCH, DYNAMIC } Lifetime;

bool data_copies_in(const Need *need);
/* Whether the need's action maps data that is absent. */
bool data_creates(const Need *need);
bool data_is_empty_section(const Need *need);

/* These two take needs that nvc_bound_needs has seen. The first sorts them, makes them present and
 * attaches their pointers. Unless it is DYNAMIC, the second takes those that the first left. */
void data_enter(Work *work, Needs *needs, Lifetime lifetime);
void data_exit(Work *work, Needs *needs, Lifetime lifetime);

/* In place of data_exit, once a shutdown has ended every lifetime. It needs no lock. */
void data_abandon(HeddleSite site, const Needs *needs);

/* What data_enter and data_exit do with an `attach` or `detach` clause that stands alone. */
void data_attach(Work *work, const void *pointer);
void data_detach(Work *work, const void *pointer, bool finalize);

void data_update(Work *work, const Needs *needs);

#endif
