/* What the loader knows of the program's code, and of the slots that it calls others' through. */
#ifndef HEDDLE_LOADED_CODE_H
#define HEDDLE_LOADED_CODE_H

#include <link.h>
#include <stdbool.h>
#include <stdint.h>

/* The end of the executable segment that holds the address; or NULL. */
const uint8_t *loaded_code_end(const uint8_t *address);

/* Whether only the loader writes the pointer there. If that binds it at its first use, `name` is
 * set to the function's. */
bool loaded_slot_is_fixed(const uint8_t *slot, const char **name);

/* Whether the object needs a library that matches one of the patterns. False for the one that
 * holds libheddle. */
bool loaded_object_links(const struct dl_phdr_info *object, const char *libraries);

/* It changes whenever a library is unloaded, so that other code may take its addresses. */
uint64_t loaded_code_epoch(void);

#endif
