#include "base/text.h"

#include <stdio.h>
#include <string.h>

/* Where `length` more bytes and a terminator can be written. */
static char *make_room(Text *text, size_t length) {
    if (text->length + length >= text->capacity) {
        text->capacity = 2 * (text->length + length) + 64;
        char *larger = arena_allocate(text->arena, text->capacity);
        text->bytes = text->length ? memcpy(larger, text->bytes, text->length) : larger;
    }
    return text->bytes + text->length;
}

void text_add_bytes(Text *text, const char *bytes, size_t length) {
    char *end = make_room(text, length);
    if (length)
        memcpy(end, bytes, length);
    end[length] = '\0';
    text->length += length;
}

void text_add(Text *text, const char *string) {
    text_add_bytes(text, string, strlen(string));
}

void text_add_integer(Text *text, long long value) {
    char digits[24], *end = digits + sizeof digits, *start = end;
    unsigned long long rest = value < 0 ? -(unsigned long long)value : (unsigned long long)value;
    do
        *--start = (char)('0' + rest % 10);
    while (rest /= 10);
    if (value < 0)
        *--start = '-';
    text_add_bytes(text, start, (size_t)(end - start));
}

void text_format(Text *text, const char *format, ...) {
    /* The first try nearly always fits; otherwise it has measured the second. */
    for (size_t room = 64;;) {
        char *end = make_room(text, room);
        va_list arguments;
        va_start(arguments, format);
        size_t length = (size_t)vsnprintf(end, room + 1, format, arguments);
        va_end(arguments);
        if (length <= room) {
            text->length += length;
            return;
        }
        room = length;
    }
}

void text_add_literal(Text *text, const char *bytes, size_t length) {
    text_add(text, "\"");
    for (size_t i = 0; i < length; i++) {
        unsigned char byte = (unsigned char)bytes[i];
        if (byte == '\n')
            text_add(text, "\\n");
        else if (byte == '"' || byte == '\\' || byte == '?')
            text_format(text, "\\%c", byte);
        else if (byte < ' ' || byte > '~')
            text_format(text, "\\%03o", byte);
        else
            text_add_bytes(text, bytes + i, 1);
    }
    text_add(text, "\"");
}

const char *text_string(const Text *text) {
    return text->bytes ? text->bytes : "";
}

bool starts_with(const char *text, const char *prefix) {
    while (*prefix && *text == *prefix)
        text++, prefix++;
    return !*prefix;
}
