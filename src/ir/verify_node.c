/* The typing rules of expressions, one node at a time. */
#include "ir/verify.h"

#include "ir/evaluate.h"
#include "ir/lanes.h"
#include "ir/library.h"

#include <math.h>

static bool is_arithmetic(IrType type) {
    return type != IR_VOID && type != IR_POINTER;
}

static bool operands_are(const IrExpr *node, int first, IrType type) {
    for (int k = first; k < node->operand_count; k++)
        if (node->operands[k]->type != type)
            return false;
    return true;
}

static bool is_valid_constant(IrType type, IrValue value) {
    if (type == IR_F32)
        return isnan(value.real) || (float)value.real == value.real;
    if (ir_is_integer(type))
        return ir_wrap(type, value.integer) == value.integer;
    return type == IR_F64 || type == IR_POINTER;
}

static bool is_valid_cast(IrType to, IrType from) {
    IrType other = to == IR_POINTER ? from : to;
    return (to == IR_POINTER) == (from == IR_POINTER) || other == IR_I64 || other == IR_U64;
}

static bool matches_library(const IrExpr *node) {
    for (int k = 0; k < node->operand_count; k++)
        if (node->operands[k]->type != node->library->parameters[k])
            return false;
    return node->type == node->library->result;
}

static bool is_well_typed(const IrExpr *node) {
    IrType type = node->type, first = node->operand_count ? node->operands[0]->type : IR_VOID;
    bool uniform = operands_are(node, 0, type);
    IrType truth = node->lanes ? ir_mask_type(node->op == IR_SELECT ? type : first) : IR_I32;
    switch (node->op) {
    case IR_CONSTANT:
        return is_valid_constant(type, node->constant);
    case IR_VARIABLE:
        return node->variable && node->variable->type == type;
    case IR_GLOBAL:
        return node->global && type == IR_POINTER;
    case IR_STRING:
        return node->string.bytes && type == IR_POINTER;
    case IR_LOAD:
        return first == IR_POINTER;
    case IR_CAST:
        return is_valid_cast(type, first);
    case IR_REAL:
    case IR_IMAGINARY:
        return ir_is_complex(first) && ir_part_type(first) == type;
    case IR_COMPLEX:
        return ir_is_complex(type) && operands_are(node, 0, ir_part_type(type));
    case IR_NEGATE:
    case IR_ADD:
    case IR_SUBTRACT:
    case IR_MULTIPLY:
    case IR_DIVIDE:
        return uniform && is_arithmetic(type);
    case IR_COMPLEMENT:
    case IR_REMAINDER:
    case IR_AND:
    case IR_OR:
    case IR_XOR:
    case IR_SHIFT_LEFT:
    case IR_SHIFT_RIGHT:
        return uniform && ir_is_integer(type);
    case IR_MIN:
    case IR_MAX:
        return uniform && !ir_is_complex(type);
    case IR_EQUAL:
    case IR_NOT_EQUAL:
        return type == truth && operands_are(node, 1, first);
    case IR_LESS:
    case IR_LESS_EQUAL:
    case IR_GREATER:
    case IR_GREATER_EQUAL:
        return type == truth && operands_are(node, 1, first) && !ir_is_complex(first);
    case IR_LOGICAL_AND:
    case IR_LOGICAL_OR:
        return uniform && type == IR_I32;
    case IR_OFFSET:
        return type == IR_POINTER && first == IR_POINTER && operands_are(node, 1, IR_I64);
    case IR_SELECT:
        return first == truth && operands_are(node, 1, type);
    case IR_FMA:
        return uniform && (type == IR_F32 || type == IR_F64);
    case IR_MATH:
        return matches_library(node);
    case IR_LOOKUP:
        return type <= IR_F64 && node->operands[0]->op == IR_STRING &&
               node->operands[0]->string.length >= (size_t)ir_type_bytes(type) &&
               operands_are(node, 1, IR_I64);
    case IR_THREAD_INDEX:
    case IR_BLOCK_INDEX:
    case IR_GRID_SIZE:
        return type == IR_I32 && node->axis >= 0 && node->axis < 3;
    case IR_ELEMENT:
        return uniform && first != IR_VOID && node->operands[0]->op == IR_VARIABLE &&
               node->axis >= 0 && node->axis < node->operands[0]->variable->width;
    case IR_SPREAD:
    case IR_RAMP:
        return uniform && node->axis > 1 && node->axis <= MOST_LANES;
    case IR_LOAD_LANES:
        return first == IR_POINTER && operands_are(node, 1, ir_mask_type(type));
    case IR_LANE:
        return first == type && operands_are(node, 1, IR_I32);
    case IR_LANE_BITS:
        return type == IR_U32 && ir_is_signed(first);
    }
    return false;
}

static bool takes_vector(const IrExpr *node, int operand) {
    if (node->op == IR_LOAD_LANES || node->op >= IR_LANE)
        return operand == (node->op == IR_LOAD_LANES);
    return node->lanes && node->op != IR_SPREAD;
}

const char *ir_node_fault(const IrExpr *node) {
    int count = ir_op_info(node->op)->operand_count;
    if (node->op == IR_MATH) {
        if (!node->library || !node->library->is_pure)
            return "an expression calls a function that is not pure";
        count = ir_library_parameter_count(node->library);
    }
    if (node->operand_count != count)
        return "an expression has the wrong number of operands";
    for (int k = 0; k < count; k++)
        if (!node->operands[k])
            return "an operand is missing";
        else if (node->op != IR_MATH && !node->operands[k]->lanes == takes_vector(node, k))
            return "an expression mixes vectors and scalars";
    unsigned allowed = node->op == IR_LOAD    ? IR_VOLATILE | IR_READ_ONLY | IR_STEADY | IR_COPIED
                       : node->op == IR_CAST  ? IR_EXACT
                       : ir_may_be_fast(node) ? IR_FAST
                                              : 0;
    if (node->flags & ~allowed)
        return "an expression has a flag that does not apply to it";
    return node->type != IR_VOID && is_well_typed(node) ? NULL : "an expression has wrong types";
}
