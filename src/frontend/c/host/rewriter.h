/* `host_data` in C's own text. */
#ifndef HEDDLE_REWRITER_H
#define HEDDLE_REWRITER_H

#include "frontend/c/front.h"

/* Declarations that look up the device addresses, after heddle_directive_N. */
void rewrite_host_data_begin(Glue *glue);

/* Points the variables at the device in the construct's statement, which is the output from
 * `start` on. */
void rewrite_host_data_end(Glue *glue, size_t start);

#endif
