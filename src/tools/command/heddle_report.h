/* What `heddle explain` prints, to standard output. */
#ifndef HEDDLE_HEDDLE_REPORT_H
#define HEDDLE_HEDDLE_REPORT_H

#include "jit/explain.h"

typedef struct {
    Arena *arena;
    Words files;
    const Target *target;
    IrModules modules; /* by file */
    ExplainedKernels kernels;
    bool details, all_alternatives;
} Report;

void report_text(const Report *report);
void report_json(const Report *report);
void report_source(const Report *report);
void report_schedule(const Report *report);

/* The processor, in a line. */
const char *cpu_text(Arena *arena, const CpuAttributes *cpu);

#endif
