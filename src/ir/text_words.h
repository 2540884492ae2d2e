/* The keywords that the printer and the parser of the text form share. */
#ifndef HEDDLE_TEXT_WORDS_H
#define HEDDLE_TEXT_WORDS_H

#include "ir/ir.h"

static const char *const ir_statement_words[] = {
    [IR_DECLARE] = "declare",
    [IR_ASSIGN] = "set",
    [IR_STORE] = "store",
    [IR_COPY] = "copy",
    [IR_ZERO] = "zero",
    [IR_ATOMIC] = "atomic",
    [IR_CALL] = "call",
    [IR_IF] = "if",
    [IR_FOR] = "for",
    [IR_REPEAT] = "repeat",
    [IR_LABEL] = "label",
    [IR_GOTO] = "goto",
    [IR_RETURN] = "return",
    [IR_LOAD_WIDE] = "load_wide",
    [IR_SYNC] = "sync",
    [IR_SHUFFLE] = "shuffle",
    [IR_FENCE] = "fence",
    [IR_LAUNCH] = "launch",
    [IR_PACK] = "pack",
    [IR_SET_LANE] = "set_lane",
    [IR_STORE_LANES] = "store_lanes",
};

static const char *const ir_directive_words[] = {[IR_NO_DIRECTIVE] = "plain",
                                                 [IR_LOOP] = "loop",
                                                 [IR_LOOP_SEQ] = "seq",
                                                 [IR_LOOP_AUTO] = "auto",
                                                 [IR_LOOP_INDEPENDENT] = "independent"};

/* By bit. */
static const char *const ir_level_words[] = {"gang", "worker", "vector"};

static const char *const ir_construct_words[] = {
    [IR_PARALLEL] = "parallel", [IR_SERIAL] = "serial", [IR_KERNELS] = "kernels"};

static const char *const ir_note_words[] = {
    [IR_NOTE_ORIGIN] = "origin", [IR_NOTE_SECTION] = "section", [IR_NOTE_AXIS] = "axis"};

#endif
