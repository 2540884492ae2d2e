/* One x86-64 instruction: how long it is, and where control goes from it. */
#ifndef HEDDLE_INSTRUCTION_H
#define HEDDLE_INSTRUCTION_H

#include <stdint.h>

enum { REGISTER_RCX = 1, REGISTER_RDX = 2 };

typedef enum {
    OPAQUE_INSTRUCTION, /* a system call, an atomic, a change of stacks, or what compilers avoid */
    PLAIN_INSTRUCTION,
    REPEATED_INSTRUCTION, /* it copies or fills RCX elements */
    BRANCH_INSTRUCTION,
    JUMP_INSTRUCTION,
    CALL_INSTRUCTION,
    RETURN_INSTRUCTION,
} InstructionKind;

typedef struct {
    InstructionKind kind;
    int bytes; /* unless it is opaque */
    /* Of a branch, jump or call: where it goes, or else the fixed place that it reads that from.
     * Both are NULL if it computes that. */
    const uint8_t *target, *slot;
    unsigned registers; /* a bit for each general one that it may set, of those that it names */
    int64_t constant;   /* that it moves into that one; or -1 */
} MachineInstruction;

MachineInstruction instruction_decode(const uint8_t *code);

#endif
