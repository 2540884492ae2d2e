/* A module file suits only the compiler that wrote it. So heddle ships the sources of its modules,
 * and keeps what flang makes of them in the kernel cache. */
#include "driver/fortran_steps.h"

#include "device/cache.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

typedef struct {
    Toolchain *toolchain;
    const char *folder;  /* for the results; ends in a slash */
    const char *shipped; /* where the sources are */
} ModuleMaker;

/* `depends` is the text of whatever the source includes. */
static bool provide_module(const ModuleMaker *maker, const char *name, const char *includes,
                           Text depends) {
    Toolchain *toolchain = maker->toolchain;
    Arena *arena = toolchain->arena;
    const char *source = arena_format(arena, "%s/%s.f90", maker->shipped, name);
    const char *module = arena_format(arena, "%s%s.mod", maker->folder, name),
               *cache = cache_directory(arena);
    struct stat flang = {0};
    Text contents = {.arena = arena}, said = contents;
    (void)stat(toolchain->compiler.items[0], &flang);
    if (!toolchain_read(source, &depends))
        return false;
    CacheKey key = cache_key(arena_format(arena, "module %s %lld %lld",
                                          toolchain->compiler.items[toolchain->compiler.count - 1],
                                          (long long)flang.st_size, (long long)flang.st_mtime),
                             text_string(&depends));
    if (cache_read(cache, key, &contents))
        return toolchain_write(module, &contents);
    Words command = toolchain_compiler_command(toolchain, &(Words){0});
    words_add(arena, &command, "-fsyntax-only", "-J", maker->folder, "-I", maker->folder, "-I",
              includes, source);
    if (toolchain_run(toolchain, &command, NULL, &said) != 0) {
        compilation_print(&said);
        return toolchain_error("flang cannot compile heddle's module '%s'", name);
    }
    if (!toolchain->dry_run && toolchain_read(module, &contents))
        cache_store(cache, key, &contents);
    return true;
}

/* gfortran compresses its module files, and flang does not. */
static bool holds_foreign_mpi(Arena *arena, const char *folder) {
    Text module = {.arena = arena};
    return is_plain_file(arena_format(arena, "%s/mpif-sizeof.h", folder)) &&
           !(file_read(arena_format(arena, "%s/mpi.mod", folder), &module) &&
             strstr(text_string(&module), "!mod$"));
}

/* Open MPI's header is plain Fortran, but for MPI_Sizeof, which needs a kind that flang may lack.
 */
static bool provide_mpi(const ModuleMaker *maker, const char *installed) {
    Arena *arena = maker->toolchain->arena;
    Text header = {.arena = arena}, kept = header, depends = header;
    if (!toolchain_read(arena_format(arena, "%s/mpif.h", installed), &header))
        return false;
    char *rest = arena_string(arena, text_string(&header));
    for (const char *line; (line = strsep(&rest, "\n"));) {
        const char *name =
            *line == ' ' && !strstr(line, "mpif-sizeof.h") ? strchr(line, '\'') : NULL;
        if (name)
            (void)file_read(
                arena_format(arena, "%s/%.*s", installed, (int)strcspn(name + 1, "'"), name + 1),
                &depends);
        if (!strstr(line, "mpif-sizeof.h"))
            text_format(&kept, "%s\n", line);
    }
    return toolchain_write(arena_format(arena, "%smpif.h", maker->folder), &kept) &&
           provide_module(maker, "mpi", installed, depends);
}

bool provide_fortran_modules(Toolchain *toolchain, Arguments *arguments) {
    Arena *arena = toolchain->arena;
    ModuleMaker maker = {toolchain, toolchain_temporary(toolchain, ""),
                         arena_format(arena, "%s/fortran", toolchain->include_directory)};
    Text interfaces = {.arena = arena};
    if (!maker.folder ||
        !toolchain_read(arena_format(arena, "%s/openacc_lib.h", maker.shipped), &interfaces) ||
        !provide_module(&maker, "openacc", maker.shipped, interfaces) ||
        !provide_module(&maker, "accel_lib", maker.shipped, interfaces))
        return false;
    const char *mpi = NULL;
    vector_each(flag, &arguments->list) {
        const char *folder = flag->role != ROLE_FLAG || !starts_with(flag->text, "-I") ? NULL
                             : flag->value                                             ? flag->value
                                           : flag->text + strlen("-I");
        mpi = !mpi && folder && holds_foreign_mpi(arena, folder) ? folder : mpi;
    }
    arguments_add_first(arguments, "-I", maker.folder);
    arguments_add_flag(arguments, "-I", maker.shipped);
    /* Programs may also say `use, intrinsic :: openacc`. */
    arguments_add_flag(arguments, "-fintrinsic-modules-path", maker.folder);
    return !mpi || provide_mpi(&maker, mpi);
}
