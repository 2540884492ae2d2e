/* The IR's text form, which objects embed. It is versioned: a later heddle reads all of it. */
#ifndef HEDDLE_IR_TEXT_H
#define HEDDLE_IR_TEXT_H

#include "base/text.h"
#include "ir/ir.h"

void ir_print_module(Text *text, const IrModule *module);

/* For people and tests; these also show what is lowered, which is never parsed. */
void ir_print_function(Text *text, const IrFunction *function);
void ir_print_block(Text *text, const IrBlock *block);

/* NULL after an error. Printing the result gives the same text again. */
IrModule *ir_parse_module(Arena *arena, const char *text, Diagnostics *diagnostics);

#endif
