/* FIR's types, laid out as flang lays them out for x86-64. Each spelling is parsed once. */
#include "frontend/fortran/mlir/mlir.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { DEEPEST_TYPE = 200, LONGEST_FIR_SHAPE = 16384 };
#define LARGEST_OBJECT (INT64_C(1) << 56)

static const FirType *intern_type(MlirText *text, MlirSpan span, int depth);

/* What follows `prefix`, less the closing bracket; or nothing. */
static MlirSpan inside(MlirSpan span, const char *prefix) {
    size_t length = strlen(prefix);
    bool matches = (size_t)(span.end - span.start) > length && starts_with(span.start, prefix);
    return matches ? (MlirSpan){span.start + length, span.end - 1} : (MlirSpan){0};
}

static MlirSpan first_of(MlirSpan list) {
    return (MlirSpan){list.start, mlir_skip(list.start, list.end, false)};
}

static int64_t product(int64_t a, int64_t b) {
    int64_t result;
    return a < 0 || b < 0 || __builtin_mul_overflow(a, b, &result) || result > LARGEST_OBJECT
               ? FIR_UNKNOWN
               : result;
}

static bool read_scalar(FirType *type, const char *name) {
    static const struct {
        const char *names;
        IrType ir;
    } scalars[] = {
        {"i8 !fir.logical<1>", IR_I8},
        {"i16 !fir.logical<2>", IR_I16},
        {"i1 i32 !fir.logical<4>", IR_I32},
        {"i64 index !fir.logical<8>", IR_I64},
        {"f32", IR_F32},
        {"f64", IR_F64},
        {"f80", IR_F80},
        {"complex<f32>", IR_C32},
        {"complex<f64>", IR_C64},
        {"complex<f80>", IR_C80},
    };
    for (int k = 0; *name && k < COUNT_OF(scalars); k++) {
        IrType ir = scalars[k].ir;
        if (word_matches(name, scalars[k].names))
            *type = (FirType){FIR_SCALAR,
                              ir,
                              ir_type_bytes(ir),
                              ir_type_alignment(ir),
                              .is_truth = strcmp(name, "i1") == 0,
                              .is_logical = *name == '!'};
    }
    /* Regions cannot compute with these, but records may hold them. */
    if (*name && word_matches(name, "i128 f128 complex<f128> f16 bf16")) {
        type->alignment = strstr(name, "128") ? 16 : 2;
        type->bytes = *name == 'c' ? 32 : type->alignment;
    }
    return type->bytes != FIR_UNKNOWN;
}

static void read_array(MlirText *text, FirType *type, MlirSpan span, int depth) {
    int64_t *extents = arena_array(text->arena, int64_t, FIR_MOST_AXES), count = 1;
    int rank = 0;
    while (span.start < span.end && (*span.start == '?' || isdigit((unsigned char)*span.start))) {
        const char *end = memchr(span.start, 'x', (size_t)(span.end - span.start));
        if (!end || rank == FIR_MOST_AXES)
            return;
        extents[rank] =
            *span.start == '?' ? FIR_UNKNOWN : product(strtoll(span.start, NULL, 10), 1);
        count = product(count, extents[rank++]);
        span.start = end + 1;
    }
    const FirType *element = intern_type(text, first_of(span), depth + 1);
    *type = !rank ? *element : (FirType){FIR_ARRAY,
                                         .bytes = product(count, element->bytes),
                                         element->alignment,
                                         element,
                                         rank,
                                         extents,
                                         .owns_memory = element->owns_memory};
}

/* A name stands alone for a record without components, and where a record refers to itself. The
 * second has no size there. */
static bool is_empty_record(const MlirText *text, MlirSpan name) {
    const char *all = text->whole.start;
    return !strstr(all, arena_format(text->arena, "<%.*s{", SPAN_ARGUMENTS(name))) &&
           !strstr(all, arena_format(text->arena, "<%.*s<{", SPAN_ARGUMENTS(name)));
}

static void read_record(MlirText *text, FirType *type, MlirSpan span, int depth) {
    const char *at = memchr(span.start, '{', (size_t)(span.end - span.start));
    bool is_packed = at && at > span.start && at[-1] == '<';
    *type = (FirType){FIR_RECORD, .bytes = at || is_empty_record(text, span) ? 0 : FIR_UNKNOWN,
                      .alignment = 1};
    while (at && at < span.end && *at != '}') {
        MlirSpan member = first_of((MlirSpan){at + 1, span.end});
        const char *colon = memchr(member.start, ':', (size_t)(member.end - member.start));
        if (!colon || type->bytes < 0)
            return;
        const FirType *own = intern_type(text, (MlirSpan){colon + 1, member.end}, depth + 1);
        int alignment = is_packed ? 1 : own->alignment;
        int64_t offset = (type->bytes + alignment - 1) / alignment * alignment;
        vector_push(
            text->arena, &type->fields,
            (FirField){arena_substring(text->arena, member.start, (size_t)(colon - member.start)),
                       offset, own});
        type->bytes = own->bytes < 0 ? FIR_UNKNOWN : product(offset + own->bytes, 1);
        type->alignment = alignment > type->alignment ? alignment : type->alignment;
        type->owns_memory |= own->owns_memory;
        at = member.end;
    }
    if (type->bytes > 0)
        type->bytes = (type->bytes + type->alignment - 1) / type->alignment * type->alignment;
}

static void read_box(MlirText *text, FirType *type, MlirSpan span, bool is_class, int depth) {
    const FirType *inner = intern_type(text, first_of(span), depth + 1);
    const FirType *object = inner->kind == FIR_REFERENCE ? inner->inner : inner;
    const FirType *element = object->kind == FIR_ARRAY ? object->inner : object;
    bool has_addendum = is_class || element->kind == FIR_RECORD;
    *type = (FirType){FIR_BOX,
                      .bytes = DESCRIPTOR_AXES + object->rank * DESCRIPTOR_AXIS_BYTES +
                               (has_addendum ? DESCRIPTOR_ADDENDUM_BYTES : 0),
                      .alignment = 8,
                      .inner = object,
                      .is_polymorphic = is_class,
                      .is_pointer = inner->is_pointer,
                      .is_allocatable = inner->is_allocatable,
                      .owns_memory = inner->is_allocatable};
}

static void read_type(MlirText *text, FirType *type, MlirSpan span, int depth) {
    static const char *const references[] = {"!fir.ref<", "!fir.ptr<", "!fir.heap<",
                                             "!fir.llvm_ptr<"};
    MlirSpan part;
    for (int k = 0; k < COUNT_OF(references); k++) {
        if (!(part = inside(span, references[k])).start)
            continue;
        MlirSpan pointee = first_of(part);
        *type = (FirType){FIR_REFERENCE,
                          IR_POINTER,
                          8,
                          8,
                          intern_type(text, pointee, depth + 1),
                          .is_volatile = pointee.end < part.end,
                          .is_pointer = k == 1,
                          .is_allocatable = k == 2};
        return;
    }
    if ((part = inside(span, "!fir.array<")).start || (part = inside(span, "!hlfir.expr<")).start) {
        read_array(text, type, part, depth);
    } else if ((part = inside(span, "!fir.type<")).start) {
        read_record(text, type, part, depth);
    } else if ((part = inside(span, "!fir.box<")).start ||
               (part = inside(span, "!fir.class<")).start) {
        read_box(text, type, part, span.start[5] == 'c', depth);
    } else if ((part = inside(span, "!fir.char<")).start) {
        const char *comma = memchr(part.start, ',', (size_t)(part.end - part.start));
        int64_t unit = *part.start == '4' ? 4 : *part.start == '2' ? 2 : 1;
        int64_t length = !comma ? 1 : comma[1] == '?' ? FIR_UNKNOWN : strtoll(comma + 1, NULL, 10);
        *type = (FirType){unit == 1 ? FIR_CHARACTER : FIR_OTHER, .bytes = product(unit, length),
                          .alignment = (int)unit};
    } else if (inside(span, "!fir.boxchar<1").start) {
        type->kind = FIR_BOXCHAR;
        type->inner = fir_parse_type(text, (MlirSpan){"!fir.char<1,?>", NULL});
    } else if (inside(span, "!fir.boxproc<").start) {
        type->bytes = type->alignment = 8;
    } else {
        read_scalar(type,
                    arena_substring(text->arena, span.start, (size_t)(span.end - span.start)));
    }
}

static const FirType *intern_type(MlirText *text, MlirSpan span, int depth) {
    static const FirType unknown = {.bytes = FIR_UNKNOWN, .alignment = 1};
    if (span.start >= span.end || depth > DEEPEST_TYPE)
        return &unknown;
    size_t length = (size_t)(span.end - span.start);
    FirType *type = table_find(&text->types, span.start, length);
    if (type)
        return type;
    type = arena_copy(text->arena, &unknown, sizeof unknown);
    read_type(text, type, span, depth);
    *table_place(&text->types, span.start, length) = type;
    return type;
}

/* A span without an end is a string. */
const FirType *fir_parse_type(MlirText *text, MlirSpan span) {
    if (span.start && !span.end)
        span.end = span.start + strlen(span.start);
    return intern_type(text, span, 0);
}

const FirType *fir_type(const MlirValue *value) {
    if (!value->type)
        ((MlirValue *)value)->type = fir_parse_type(value->block->text, value->type_text);
    return value->type;
}

const FirType *fir_object(const FirType *type) {
    return type->kind >= FIR_REFERENCE ? type->inner : type;
}

const FirType *fir_element(const FirType *type) {
    type = fir_object(type);
    return type->kind == FIR_ARRAY ? type->inner : type;
}

static void add_shape(Text *shape, const FirType *type) {
    text_add_integer(shape, type->bytes < 0 ? 0 : type->bytes);
    if (type->kind == FIR_ARRAY) {
        text_add(shape, "[");
        add_shape(shape, type->inner);
        text_add(shape, "]");
    } else if (type->kind == FIR_BOX) {
        text_add(shape, "{0:%=8*,");
        for (int k = 0; k < type->inner->rank; k++) {
            int at = DESCRIPTOR_AXES + k * DESCRIPTOR_AXIS_BYTES;
            text_format(shape, "%d:%%lbound%d=8,%d:%%size%d=8,%d:%%stride%d=8,", at, k + 1, at + 8,
                        k + 1, at + 16, k + 1);
        }
        text_add(shape, "}");
    } else if (type->kind == FIR_RECORD && type->bytes >= 0) {
        text_add(shape, "{");
        vector_each(field, &type->fields) {
            if (shape->length > LONGEST_FIR_SHAPE && field->type->kind != FIR_BOX &&
                !field->type->owns_memory)
                continue;
            const char *dot = strrchr(field->name, '.'); /* a private one follows its type's name */
            text_format(shape, "%lld:%%%s=", (long long)field->offset, dot ? dot + 1 : field->name);
            add_shape(shape, field->type);
            text_add(shape, ",");
        }
        text_add(shape, "}");
    }
}

const char *fir_shape(Arena *arena, const FirType *type) {
    Text shape = {.arena = arena};
    add_shape(&shape, type);
    return text_string(&shape);
}
