#include "runtime/loaded_code.h"

#include "base/words.h"
#include "runtime/data/host_range.h"

typedef struct {
    uintptr_t address;
    const uint8_t *code_end;
    bool is_read_only;
    uintptr_t base;
    const ElfW(Dyn) * dynamic;
} LoadedPlace;

static const void *at_address(uintptr_t address) {
    return offset_by(NULL, (long)address);
}

static LoadedPlace place_in(const struct dl_phdr_info *object, uintptr_t address) {
    LoadedPlace place = {address, .base = object->dlpi_addr};
    for (int k = 0; k < object->dlpi_phnum; k++)
        if (object->dlpi_phdr[k].p_type == PT_DYNAMIC)
            place.dynamic = at_address(place.base + object->dlpi_phdr[k].p_vaddr);
    return place;
}

static int find_place(struct dl_phdr_info *object, size_t bytes, void *context) {
    (void)bytes;
    LoadedPlace *wanted = context, found = place_in(object, wanted->address);
    bool holds = false;
    for (const ElfW(Phdr) *part = object->dlpi_phdr; part < object->dlpi_phdr + object->dlpi_phnum;
         part++) {
        uintptr_t start = found.base + part->p_vaddr;
        if (found.address - start >= part->p_memsz)
            continue;
        holds |= part->p_type == PT_LOAD;
        found.is_read_only |= part->p_type == PT_GNU_RELRO;
        if (part->p_type == PT_LOAD && (part->p_flags & (PF_R | PF_X)) == (PF_R | PF_X))
            found.code_end = at_address(start + part->p_memsz);
    }
    if (holds)
        *wanted = found;
    return holds;
}

static LoadedPlace place_of(const uint8_t *address) {
    LoadedPlace place = {.address = (uintptr_t)address};
    dl_iterate_phdr(find_place, &place);
    return place;
}

const uint8_t *loaded_code_end(const uint8_t *address) {
    return place_of(address).code_end;
}

static uintptr_t dynamic_entry(const LoadedPlace *place, int tag) {
    const ElfW(Dyn) *entry = place->dynamic;
    while (entry && entry->d_tag != DT_NULL && entry->d_tag != tag)
        entry++;
    return entry && entry->d_tag == tag ? entry->d_un.d_val : 0;
}

/* glibc has added the base, unless the dynamic section is read-only. */
static const void *dynamic_table(const LoadedPlace *place, int tag) {
    uintptr_t value = dynamic_entry(place, tag);
    return at_address(value < place->base ? place->base + value : value);
}

bool loaded_slot_is_fixed(const uint8_t *slot, const char **name) {
    LoadedPlace place = place_of(slot);
    const ElfW(Rela) *relocations = dynamic_table(&place, DT_JMPREL);
    const ElfW(Sym) *symbols = dynamic_table(&place, DT_SYMTAB);
    const char *names = dynamic_table(&place, DT_STRTAB);
    for (size_t k = dynamic_entry(&place, DT_PLTRELSZ) / sizeof *relocations; k-- > 0;)
        if (place.base + relocations[k].r_offset == place.address) {
            *name = names + symbols[ELF64_R_SYM(relocations[k].r_info)].st_name;
            return true;
        }
    return place.is_read_only;
}

bool loaded_object_links(const struct dl_phdr_info *object, const char *libraries) {
    LoadedPlace place = place_in(object, 0);
    if (!place.dynamic || place.dynamic == _DYNAMIC)
        return false;
    const char *names = dynamic_table(&place, DT_STRTAB);
    for (const ElfW(Dyn) *entry = place.dynamic; entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_NEEDED && word_matches(names + entry->d_un.d_val, libraries))
            return true;
    return false;
}

static int read_epoch(struct dl_phdr_info *object, size_t bytes, void *epoch) {
    (void)bytes;
    *(uint64_t *)epoch = object->dlpi_subs;
    return 1;
}

uint64_t loaded_code_epoch(void) {
    uint64_t epoch = 0;
    dl_iterate_phdr(read_epoch, &epoch);
    return epoch;
}
