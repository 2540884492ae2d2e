/* The flags of nvc, pgcc and gcc's OpenACC. A flag that only tunes is dropped. One that changes
 * what a program means is translated, or else refused. */
#include "driver/language.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *const translations[][2] = {
    {"-fast -fastsse", "-O3"},
    {"-mp -mp=multicore -mp=align -mp=noalign -mp=numa -mp=nonuma -mp=bind -mp=allcores "
     "-mp=autopar -mp=noautopar",
     "-fopenmp"},
    {"-nomp -Mnoopenmp", "-fno-openmp"},
    {"-c89 --c89", "-std=gnu89"},
    {"-c99 -c9x --c99", "-std=gnu99"},
    {"-c11 -c1x --c11", "-std=gnu11"},
    {"-c17 -c18", "-std=gnu17"},
    {"-gopt", "-g"},
    {"-Mnofma", "-ffp-contract=off"},
    {"-Muchar", "-funsigned-char"},
    {"-Mschar", "-fsigned-char"},
    {"-Mfcon", "-fsingle-precision-constant"},
    {"-Mframe", "-fno-omit-frame-pointer"},
    {"-Minstrument*", "-finstrument-functions"},
    {"-Mnostdinc", "-nostdinc"},
    {"-Mnostdlib", "-nostdlib"},
    {"-Mnobuiltin", "-fno-builtin"},
    {"-Minform=severe -Minform=fatal -silent --no_warnings", "-w"},
    {"-tp=native -tp=host", "-march=native"},
    {"-KPIC -Kpic", "-fPIC"},
    {"-Mnostartup", "-nostartfiles"},
    {"-c++libs -pgc++libs", "-lstdc++"},
    {"-V", "--version"},
};

static const char dropped[] =
    "-tp=* -Knoieee -cuda -nvmalloc -traceback -notraceback -static-nvidia -Bstatic_pgi "
    "-noswitcherror --display_error_number --diag_* -alias=* -Mnoflushz -Mnodaz -Mnobounds "
    "-Mnofcon -Mfma -Xopenmp-target* -fopenmp-cuda-* -fopenmp-assume-* -fopenmp-offload-* "
    "-fopenmp-target-* -foffload-options=* -fopenacc-dim=* -Wopenacc-parallelism "
    "-acclibs -cudalibs -nostdpar -nonvmalloc -Ktrap=none -pc=* --restrict -V1* -V2* "
    "-Mdollar -Masmkeyword -Msignextend -Mlfs -Mreentrant -Xa";

/* After -M or -Mno. */
static const char tuning[] =
    "inform* safeptr* vect* unroll* ipa* inline* autoinline* prefetch* cache_align lre* pre "
    "preprocess concur* fpapprox* prof* dalign smartalloc* smart depchk large_arrays "
    "m128 builtin frame scalarsse sse dse movnt nontemporal idiom zerotrip func32 loop32 dwarf* "
    "cuda cuda=* list keepasm anno traceback stack_arrays pfi pfo llvm rpath extract* "
    "fpmisalign sgimp vintr uniform safe_lastval propcond quad eh_frame bss";

static const char target_hints[] =
    "cc* sm_* compute_* cuda* tesla nvidia gpu fermi* kepler* maxwell pascal volta "
    "fma lineinfo nolineinfo debug nodebug keep* ptxinfo maxregcount* "
    "rdc nordc loadcache L1 L2 unroll nounroll llvm nollvm lto nolto time noflushz "
    "nounified mem safecache autocollapse noautocollapse "
    "implicitsections noimplicitsections autopar noautopar legacy strict verystrict routineseq "
    "noroutineseq required norequired wait nowait routinepar noroutinepar ldscript noldscript beta "
    "O0 O1 O2 O3 noL1 mul24 charstring stacklimit nostacklimit tripcount device warn "
    "nowarn nozeroinit nodeepcopy";

static VendorResult refuse(const char *flag, const char *advice) {
    toolchain_error("'%s' is not supported%s", flag, advice);
    return VENDOR_REFUSED;
}

VendorResult vendor_ignore_check(const char *flag) {
    (void)fprintf(stderr,
                  "%s: warning: '%s' is ignored; ACC_DEVICE_TYPE=emulated checks the accesses of "
                  "offloaded code\n",
                  program_invocation_short_name, flag);
    return VENDOR_TAKEN;
}

/* The list after -acc=, -ta= or -gpu=. The GPU is found at run time, so a stale ccNN is harmless.
 */
static VendorResult take_target_list(Arguments *arguments, const char *flag) {
    bool names_host = false, names_gpu = false;
    char *rest = NULL, *list = arena_string(arguments->arena, strchr(flag, '=') + 1);
    for (const char *word; (word = strtok_r(list, ",:", &rest)); list = NULL) {
        names_gpu |= word_matches(word, "gpu tesla nvidia");
        arguments->names_memory |= word_matches(word, "managed nomanaged separate");
        if (word_matches(word, "host multicore"))
            names_host = true;
        else if (strcmp(word, "nofma") == 0)
            arguments->no_fma = true;
        else if (word_matches(word, "fastmath nofastmath"))
            arguments_set_fast_math(arguments, strcmp(word, "fastmath") == 0);
        else if (word_matches(word, "managed nomanaged separate"))
            arguments->managed_memory = strcmp(word, "managed") == 0;
        else if (word_matches(word, "pin nopin pinned nopinned pinnedalloc nopinnedalloc"))
            arguments->pinned_memory = !starts_with(word, "no");
        else if (strcmp(word, "unified") == 0)
            return refuse(flag,
                          "; -gpu=managed covers the heap, and other data needs data clauses");
        else if (!isdigit((unsigned char)*word) && !word_matches(word, target_hints))
            return refuse(flag, arena_format(arguments->arena, ", because of '%s'", word));
    }
    /* In -gpu=tripcount:host it is no device. */
    if ((names_host || names_gpu) && !starts_with(flag, "-gpu="))
        arguments->prefer_host = !names_gpu;
    return VENDOR_TAKEN;
}

static VendorResult take_cuda_libraries(Arguments *arguments, const char *flag) {
    char *rest = NULL, *list = arena_string(arguments->arena, strchr(flag, '=') + 1);
    for (const char *name; (name = strtok_r(list, ",", &rest)); list = NULL) {
        if (!word_matches(name, "cublas cufft cufftw curand cusolver cusparse cutensor nccl"))
            return refuse(flag, arena_format(arguments->arena, ", because of '%s'", name));
        words_add(arguments->arena, &arguments->cuda_libraries,
                  arena_format(arguments->arena, "-l%s", name));
    }
    return VENDOR_TAKEN;
}

/* Many Makefiles pass -Mcuda and use nothing of CUDA, so the toolkit need not be there. */
void vendor_add_cuda(Arguments *arguments) {
    Arena *arena = arguments->arena;
    const char *home = getenv("CUDA_HOME") ? getenv("CUDA_HOME") : getenv("CUDA_PATH");
    home = home ? home : "/usr/local/cuda";
    const char *folder = arena_format(arena, "%s/lib64", home);
    bool found =
        arguments->uses_cuda && access(arena_format(arena, "%s/libcudart.so", folder), F_OK) == 0;
    if (found)
        arguments_add_flag(arguments, "-idirafter", arena_format(arena, "%s/include", home));
    if (arguments->stage != STAGE_LINK || !arguments->links_something)
        return;
    vector_each(library, &arguments->cuda_libraries)
        arguments_add_flag(arguments, *library, NULL);
    if (!found)
        return;
    arguments_add_flag(arguments, "-L", folder);
    arguments_add_flag(arguments, "-Xlinker", arena_format(arena, "-rpath=%s", folder));
    arguments_add_flag(arguments, "-Wl,--push-state,--as-needed,-lcudart,--pop-state", NULL);
}

/* CMake's FindOpenACC tries no flag for Clang or flang, so its probes find another compiler, while
 * programs see the true macros. In C++ that is a GCC too old to scan for modules, and not nvc++,
 * whose macros AMReX would then demand. */
void vendor_answer_cmake(Arguments *arguments) {
    static const char *const answers[][2] = {
        {"CMakeCXXCompilerId.cpp", "-U__clang__"},
        {"CMakeCXXCompilerId.cpp", "-fgnuc-version=12.2.0"},
        {"CMakeFortranCompilerId.F", "-D__NVCOMPILER"},
        {"CMakeFortranCompilerId.F", "-D__NVCOMPILER_MAJOR__=24"},
        {"CMakeFortranCompilerId.F", "-D__NVCOMPILER_MINOR__=1"},
        {"CMakeFortranCompilerId.F", "-D__NVCOMPILER_PATCHLEVEL__=0"}};
    const char *source = "";
    vector_each(input, &arguments->list)
        source = input->role == ROLE_INPUT ? base_name(input->text) : source;
    for (int k = 0; k < COUNT_OF(answers); k++)
        if (strcmp(source, answers[k][0]) == 0)
            arguments_add_first(arguments, answers[k][1], NULL);
}

bool vendor_takes_word(const char *flag, const char *word) {
    return strcmp(flag, "-acc") == 0 && word_matches(word, "strict verystrict autopar noautopar");
}

VendorResult vendor_take_flag(Arguments *arguments, const char *flag, const char *value) {
    if (value && word_matches(flag, "-rpath -soname")) {
        arguments_add_flag(arguments, "-Xlinker",
                           arena_format(arguments->arena, "%s=%s", flag, value));
        return VENDOR_TAKEN;
    }
    if (value && word_matches(flag, "-tp -ta -acc -gpu -pc"))
        flag = arena_format(arguments->arena, "%s=%s", flag, value);
    arguments->is_for_nvc |=
        word_matches(flag, "-acc -acc=* -ta=* -gpu=* -Minfo* -fast -mp -mp=gpu");
    if (word_matches(flag, "-mp=gpu -mp=gpu,* -mp=multicore,gpu -foffload=* -fopenmp-targets=* "
                           "--offload-arch=*")) {
        arguments->names_offload = strcmp(flag, "-foffload=disable") != 0;
        if (starts_with(flag, "-mp"))
            arguments_add_flag(arguments, "-fopenmp", NULL);
        return VENDOR_TAKEN;
    }
    for (int i = 0; i < COUNT_OF(translations); i++) {
        if (word_matches(flag, translations[i][0])) {
            arguments_add_flag(arguments, translations[i][1], NULL);
            return VENDOR_TAKEN;
        }
    }
    if (word_matches(flag, "-acc -acc=* -ta=* -fopenacc -noacc -fno-openacc"))
        arguments->no_openacc = word_matches(flag, "-noacc -fno-openacc");
    arguments->names_openacc |= word_matches(flag, "-acc -acc=* -ta=* -fopenacc");
    arguments->uses_cuda |= word_matches(flag, "-cuda -Mcuda* -cudalib*");
    if (word_matches(flag, "-acc=* -ta=* -gpu=* -Mcuda=* -target=*"))
        return take_target_list(arguments, flag);
    if (word_matches(flag, "-acc -fopenacc -noacc -fno-openacc") || word_matches(flag, dropped))
        return VENDOR_TAKEN;
    if (word_matches(flag, "-Minfo -Minfo=* -Mneginfo* -Mnoinfo")) {
        arguments->remarks = strcmp(flag, "-Mnoinfo") != 0;
        return VENDOR_TAKEN;
    }
    /* A list that rules anything out, such as noorder, gets nothing. */
    if (word_matches(flag, "-Mfprelaxed -Mfprelaxed=* -Mnofprelaxed* -Kieee")) {
        arguments_set_fast_math(arguments, starts_with(flag, "-Mfp") && !strstr(flag, "no"));
        return VENDOR_TAKEN;
    }
    if (word_matches(flag, "-cudalib=* -Mcudalib=*"))
        return take_cuda_libraries(arguments, flag);
    if (word_matches(flag, "-cudalib -Mcudalib"))
        return refuse(flag, " without a list, such as -cudalib=cublas");
    if (word_matches(flag, "-Mbounds -Mchkptr -Mchkstk"))
        return vendor_ignore_check(flag);
    if (word_matches(flag, "-mp=* -stdpar* -Ktrap=*"))
        return refuse(flag, "");
    /* gcc's own -M flags go on with a capital. */
    if (!starts_with(flag, "-M") || !islower((unsigned char)flag[2]))
        return VENDOR_NOT_ONE;
    bool tunes = word_matches(flag + (starts_with(flag, "-Mno") ? 4 : 2), tuning);
    return tunes ? VENDOR_TAKEN : refuse(flag, "");
}
