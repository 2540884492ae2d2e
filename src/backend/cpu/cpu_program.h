/* A module as functions for the host's compiler: the generic versions of its kernels, and its
 * launch programs. `values` is the array that cpu_lowering.h describes.
 *
 *     for t < steps:        values = the arguments
 *         launch 0     ->   for t < values[steps]:
 *                               values[t] = t; heddle_host_run(&kernel0, values, ...)            */
#ifndef HEDDLE_CPU_PROGRAM_H
#define HEDDLE_CPU_PROGRAM_H

#include "backend/cpu/cpu_lowering.h"
#include "ir/build.h"

/* What the host's code knows of an argument. */
typedef struct {
    bool is_pointer; /* that may lead anywhere */
    bool is_object;  /* the address of a variable, or of what a reference names */
    bool is_exposed; /* a scalar to which a pointer may lead */
    bool is_global;  /* a scalar that other files may name */
} HostArgument;

/* What a HeddleHostKernel says. */
typedef struct {
    const char *symbol;
    GenericVersion generic;
    unsigned flags;
    int value_count, region, number, nodes;
    const char *aliasing;
    uint64_t fingerprint;
    const char *wave_obstacle; /* why it lacks HEDDLE_KERNEL_MAY_WAIT */
} HostKernelRecord;

typedef struct {
    const HostArgument *arguments; /* by parameter */
    IrFunction *function;          /* a HeddleHostRegion */
    PreparedRegion prepared;
    Schedule request;
    Aliasing *aliasing;
    int first_kernel;   /* among the module's */
    bool keeps_scalars; /* between its kernels */
} HostRegion;

typedef struct {
    Arena *arena;
    const IrModule *ir;
    const char *module_symbol, *globals_symbol; /* its HeddleModule, and its HeddleGlobal array */
    HostRegion *regions;                        /* of which the caller may set `arguments` */
    Diagnostics *diagnostics;
    bool calls_out; /* to functions of other files */
    /* All that it has become: for each region its kernels and then its own, and last the routines.
     */
    IrFunctions functions;
    VECTOR(HostKernelRecord) kernels;
} HostModule;

/* False after an error. */
bool lower_module_for_host(HostModule *module);

/* Prepares a region as its generic version has it, so with no routine of another file. */
bool prepare_for_host(Arena *arena, const IrModule *module, int number, const Aliasing *aliasing,
                      PreparedRegion *prepared, Diagnostics *diagnostics);

#endif
