/* Edits of flang's text. Whatever has none is copied byte for byte. */
#include "frontend/fortran/host/host_text.h"

#include <ctype.h>
#include <float.h>
#include <stdlib.h>
#include <string.h>

HostEdit *edit_of(FortranFront *front, const MlirOp *op) {
    if (!front->edits[op->order + 1]) {
        front->edits[op->order + 1] = arena_new(front->arena, HostEdit);
        front->edits[op->order + 1]->before.arena = front->edits[op->order + 1]->after.arena =
            front->arena;
    }
    return front->edits[op->order + 1];
}

const char *fresh_value(FortranFront *front) {
    return arena_format(front->arena, "%%heddle%d", front->name_count++);
}

void add_host_op(Text *text, const MlirOp *op, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    text_format(text, "\n%s %.*s\n", arena_vformat(text->arena, format, arguments),
                SPAN_ARGUMENTS(op->location));
    va_end(arguments);
}

const char *add_conversion(FortranFront *front, Text *text, const MlirOp *op, const char *value,
                           MlirSpan from, const char *to) {
    const char *name = fresh_value(front);
    add_host_op(text, op, "%s = fir.convert %s : (%.*s) -> %s", name, value, SPAN_ARGUMENTS(from),
                to);
    return name;
}

static const char *type_text(FortranFront *front, const MlirValue *value) {
    return arena_format(front->arena, "%.*s", SPAN_ARGUMENTS(value->type_text));
}

/* ---- Constructs that the host just runs ---- */

void unwrap(FortranFront *front, const MlirOp *op) {
    HostEdit *edit = edit_of(front, op);
    if (!mlir_entry(op, 0)->ops.count) {
        edit->whole = "";
        return;
    }
    bool has_jumps = op->regions.items[0].count > 1;
    edit->head = has_jumps ? "\"scf.execute_region\"() ({\n" : "";
    edit->tail =
        has_jumps ? arena_format(front->arena, "\n}) : () -> () %.*s", SPAN_ARGUMENTS(op->location))
                  : "";
    vector_each(block, &op->regions.items[0]) {
        const MlirOp *last = mlir_terminator(*block);
        if (mlir_is(last, "acc.yield acc.terminator"))
            edit_of(front, last)->whole = has_jumps ? arena_format(front->arena, "scf.yield %.*s",
                                                                   SPAN_ARGUMENTS(last->location))
                                                    : "";
    }
}

static void make_plain_loop(FortranFront *front, const MlirOp *op) {
    const MlirBlock *body = mlir_entry(op, 0);
    int depth = body->arguments.count;
    Text head = {.arena = front->arena}, tail = head;
    unwrap(front, op);
    HostEdit *edit = edit_of(front, op);
    for (int k = 0; k < depth; k++) {
        const char *range[3], *index = fresh_value(front);
        for (int part = 0; part < 3; part++) {
            const MlirValue *bound = mlir_operand(op, part * depth + k);
            range[part] = add_conversion(front, &head, op, bound->name, bound->type_text, "index");
        }
        text_format(&head, "fir.do_loop %s = %s to %s step %s {", index, range[0], range[1],
                    range[2]);
        add_host_op(&head, op, "%s = fir.convert %s : (index) -> %s", mlir_argument(body, k)->name,
                    index, type_text(front, mlir_argument(body, k)));
        add_host_op(&tail, op, "}");
    }
    if (edit->head) {
        edit->head = arena_format(front->arena, "%s%s", text_string(&head), edit->head);
        edit->tail = arena_format(front->arena, "%s%s", edit->tail, text_string(&tail));
    }
}

static void add_store(FortranFront *front, Text *text, const MlirOp *op, const char *value,
                      MlirSpan type, const MlirValue *place) {
    const char *start = memchr(place->type_text.start, '<',
                               (size_t)(place->type_text.end - place->type_text.start));
    const char *stored =
        start ? arena_format(front->arena, "%.*s",
                             SPAN_ARGUMENTS(((MlirSpan){
                                 start + 1, mlir_skip(start + 1, place->type_text.end, false)})))
              : "";
    add_host_op(text, op, "fir.store %s to %s : %s",
                add_conversion(front, text, op, value, type, stored), place->name,
                type_text(front, place));
}

static void take_turns(FortranFront *front, const MlirOp *op) {
    if (words_add_once(front->arena, &front->declared, "heddle_atomic_turn"))
        add_host_op(&front->declarations, op, "func.func private @heddle_atomic_turn(i32)");
    for (int change = 1; change >= -1; change -= 2) {
        Text *text = change > 0 ? &edit_of(front, op)->before : &edit_of(front, op)->after;
        const char *value = fresh_value(front);
        add_host_op(text, op, "%s = arith.constant %d : i32", value, change);
        add_host_op(text, op, "fir.call @heddle_atomic_turn(%s) : (i32) -> ()", value);
    }
}

void make_plain(FortranFront *front, const MlirOp *op) {
    if (!mlir_is(op, "acc.loop"))
        take_turns(front, op);
    const MlirValue *place = mlir_operand(op, 0), *other = mlir_operand(op, 1);
    Text code = {.arena = front->arena}, tail = code;
    if (mlir_is(op, "acc.loop")) {
        make_plain_loop(front, op);
    } else if (mlir_is(op, "acc.atomic.capture") || !place->type_text.start) {
        unwrap(front, op);
    } else if (mlir_is(op, "acc.atomic.update") && mlir_entry(op, 0)->ops.count) {
        const MlirValue *fresh = mlir_operand(mlir_terminator(mlir_entry(op, 0)), 0);
        unwrap(front, op);
        add_host_op(&code, op, "%s = fir.load %s : %s", mlir_argument(mlir_entry(op, 0), 0)->name,
                    place->name, type_text(front, place));
        add_store(front, &tail, op, fresh->name, fresh->type_text, place);
        edit_of(front, op)->head = text_string(&code);
        edit_of(front, op)->tail = text_string(&tail);
    } else {
        const char *loaded = fresh_value(front);
        if (mlir_is(op, "acc.atomic.read") && other->type_text.start) {
            add_host_op(&code, op, "%s = fir.load %s : %s", loaded, place->name,
                        type_text(front, place));
            add_store(front, &code, op, loaded, mlir_attribute(op, "element_type"), other);
        } else {
            add_store(front, &code, op, other->name, other->type_text, place);
        }
        edit_of(front, op)->whole = text_string(&code);
    }
}

/* ---- Writing ---- */

typedef struct {
    FortranFront *front;
    Text *output;
    const char *copied; /* up to here */
} HostWriter;

static void copy_up_to(HostWriter *writer, const char *end) {
    if (end > writer->copied)
        text_add_bytes(writer->output, writer->copied, (size_t)(end - writer->copied));
    writer->copied = end > writer->copied ? end : writer->copied;
}

static void replace_up_to(HostWriter *writer, const char *end, const char *text) {
    text_add(writer->output, text);
    writer->copied = end;
}

/* MLIR reads every decimal number as a double, so a long double goes back to flang as its bits. */
static void write_extended_reals(HostWriter *writer, MlirSpan value) {
    const char *type = LDBL_MANT_DIG == 64 ? "f80" : "f128";
    if (!value.start || value.start < writer->copied)
        return;
    size_t length = (size_t)(value.end - value.start);
    const char *end = memchr(value.start, ':', length);
    if (!end || memchr(value.start, '"', length) ||
        !memmem(end, (size_t)(value.end - end), type, strlen(type)))
        return;
    for (char *at = (char *)value.start; at < end; at++) {
        if (*at != '-' && !isdigit((unsigned char)*at))
            continue;
        if (at[1] == 'x') {
            at += word_length(at);
            continue;
        }
        copy_up_to(writer, at);
        union {
            long double value;
            unsigned char bytes[sizeof(long double)];
        } real = {strtold(at, &at)};
        replace_up_to(writer, at, "0x");
        for (int k = LDBL_MANT_DIG == 64 ? 10 : 16; k-- > 0;)
            text_format(writer->output, "%02X", real.bytes[k]);
    }
}

static void write_op(HostWriter *writer, const MlirOp *op) {
    static const HostEdit none;
    const HostEdit *edit = writer->front->edits[op->order + 1];
    edit = edit ? edit : &none;
    if (edit != &none)
        copy_up_to(writer, op->whole.start);
    if (edit->before.length)
        text_add(writer->output, text_string(&edit->before));
    if (edit->whole) {
        replace_up_to(writer, op->whole.end, edit->whole);
    } else if (edit->head) {
        replace_up_to(writer, mlir_entry(op, 0)->ops.items[0]->whole.start, edit->head);
    } else if (edit->operands) {
        copy_up_to(writer, op->operand_list.start);
        for (int k = 0; k < op->operands.count; k++)
            text_format(writer->output, "%s%s", k ? ", " : "",
                        edit->operands[k] ? edit->operands[k] : op->operands.items[k]->name);
        writer->copied = op->operand_list.end;
    }
    if (mlir_is(op, "arith.constant fir.global"))
        write_extended_reals(writer,
                             mlir_attribute(op, mlir_is(op, "fir.global") ? "initVal" : "value"));
    const MlirOp *last = NULL;
    for (int k = 0; !edit->whole && k < op->regions.count; k++)
        vector_each(block, &op->regions.items[k])
            vector_each(inner, &(*block)->ops)
                write_op(writer, last = *inner);
    if (last && edit->tail) {
        copy_up_to(writer, last->whole.end);
        replace_up_to(writer, op->whole.end, edit->tail);
    }
    if (edit->after.length) {
        copy_up_to(writer, op->whole.end);
        text_add(writer->output, text_string(&edit->after));
    }
}

void write_host_text(FortranFront *front, Text *output) {
    HostWriter writer = {front, output, front->text->whole.start};
    text_add(&edit_of(front, mlir_terminator(mlir_entry(front->text->module, 0)))->after,
             text_string(&front->declarations));
    write_op(&writer, front->text->module);
    copy_up_to(&writer, front->text->whole.end);
}
