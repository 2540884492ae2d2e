/* Fuzzes the Fortran front end with flang's HLFIR. It fails only with a message. */
#include "target.h"

#include "frontend/fortran/fortran.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Arena *arena = arena_create();
    Diagnostics diagnostics = {.arena = arena};
    FortranInput input = {"fuzz.f90", {.arena = arena}, .stdpar = true, .reads_no_files = true};
    text_add_bytes(&input.hlfir, (const char *)data, size);
    bool translated = fortran_translate(&input, &(FortranTranslation){0}, &diagnostics);
    REQUIRE(translated == (diagnostics.error_count == 0));
    arena_destroy(arena);
    return 0;
}
