/* Lowered IR to source text, in the common subset of C and C++. Emitters decide nothing. */
#ifndef HEDDLE_EMIT_H
#define HEDDLE_EMIT_H

#include "base/text.h"
#include "ir/ir.h"
#include "target/target.h"

/* In lowered IR every loop runs in order, an IR_GLOBAL is the C symbol of that name, and every
 * function that is called is defined, or on the host may be exported by another module. Only on the
 * host may an IR_DECLARE compute its size. Variables need no IR_DECLARE: each is defined once, at
 * the top of its function, or for a slot that is declared in a `simd` loop at the top of that loop.
 */

typedef struct {
    const IrFunction *entry; /* its name is the kernel's symbol; it and its callees are emitted */
    const bool *restricted;  /* by parameter: no other pointer reaches what this one does */
    int threads;             /* per block */
    int least_blocks;        /* that an SM must hold; 0 leaves the registers to the back end */
    const IrVar *locks;      /* the parameter that leads to the device's locks; or NULL */
} CudaKernel;

/* An atomic statement that no instruction covers, in the function or one that it calls; or NULL.
 * With one, a kernel needs `locks`. */
const IrStmt *find_locked_atomic(Arena *arena, const IrFunction *entry);

/* One whole program for NVRTC, which the emulator also builds as C. It includes no header, and
 * holds only the support code that the kernel needs. */
KernelTraits emit_cuda(Text *text, const CudaKernel *kernel);

/* C for the host compiler: support code, then `functions` and all that they call, each once.
 * An exported or undefined function has the symbol heddle_routine_NAME; any other is static, and
 * has the symbol f_NAME. Defined functions have distinct names. One with a `part` is defined only
 * where HD_IN_PART of that is true. */
void emit_host_functions(Text *text, const IrFunctions *functions);

#endif
