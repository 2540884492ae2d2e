/* Checks the rules that ir.h states: types, operand counts, labels and jumps, loop indices.
 * A failure is a fault in heddle or a damaged object, never the user's mistake. */
#ifndef HEDDLE_IR_VERIFY_H
#define HEDDLE_IR_VERIFY_H

#include "ir/ir.h"

bool ir_verify_module(const IrModule *module, Diagnostics *diagnostics);

/* For a body between passes; what is lowered is allowed. `stage` names the pass in the message. */
bool ir_verify_body(const IrScope *scope, const IrBlock *body, const char *stage,
                    Diagnostics *diagnostics);

#endif
