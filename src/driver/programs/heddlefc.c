/* heddlefc: flang with OpenACC, under the flags of nvfortran and gfortran too. */
#include "driver/fortran_steps.h"
#include "driver/language.h"
#include "ir/spelling.h"

#include <string.h>

static const char usage[] =
    "Usage: heddlefc [options] file...\n"
    "Compiles Fortran with OpenACC. It takes what flang takes, the options of heddlecc, and "
    "these:\n"
    "\n"
    "  -stdpar[=gpu]      offload each 'do concurrent' loop; implies -gpu=managed\n"
    "  -stdpar=multicore  the same, with the host as the default device\n"
    "  -module DIR        the same as -J DIR\n"
    "  -r8, -i8           make the default real or integer 8 bytes wide\n"
    "  -Mpreprocess, -Mfree, -Mfixed, -Mextend, -Mbyteswapio, -Msave, -Mdclchk\n"
    "                     as under nvfortran\n"
    "\n"
    "Other flags of nvfortran and gfortran are accepted if they only tune or warn. C files may "
    "stand\n"
    "among the inputs. HEDDLE_HOST_FC names flang 22 (default: flang-22).\n";

static const char *const translations[][2] = {
    {"-Mpreprocess -Mcpp -fpp", "-cpp"},
    {"-Mfree -Mfreeform -Mnofixed", "-ffree-form"},
    {"-Mfixed -Mnofree -Mnofreeform", "-ffixed-form"},
    {"-Mextend", "-ffixed-line-length=132"},
    {"-r8 -Mr8", "-fdefault-real-8 -fdefault-double-8"},
    {"-i8 -Mi8", "-fdefault-integer-8"},
    {"-Mbyteswapio -byteswapio", "-fconvert=swap"},
    {"-Mnobackslash", "-fbackslash"},
    {"-Mdclchk", "-fimplicit-none"},
    {"-Msave", "-fno-automatic"},
    {"-Mstack_arrays", "-fstack-arrays"},
    {"-Mallocatable=95", "-fno-realloc-lhs"},
    {"-Mstandard", "-pedantic"},
    {"-Ofast", "-O3 -ffast-math"},
    {"-O4", "-O3"},
    {"-Og -Os", "-O1"},
    {"-ggdb* -g3", "-g"},
    {"-Mbackslash -Mallocatable=03 -Mrecursive -Mnorecursive -Mnomain -Mnosave -Munixlogical -r4 "
     "-i4 "
     "-Mnoupcase -Mdefaultunit -Mnodefaultunit -Miomutex -Mnoiomutex -Mchkfpstk -Mdaz -Mflushz "
     "-fortranlibs -pgf90libs "
     "-std=* -ffree-line-length-* -fallow-argument-mismatch -fallow-invalid-boz -fbacktrace "
     "-fno-backtrace -frecursive -fno-range-check -fmax-errors=* -fcray-pointer -fdollar-ok "
     "-fmax-stack-var-size=* -fno-second-underscore -ftree-* -fno-tree-* -finline* -fno-inline* "
     "-fexpensive-optimizations -ffrontend-optimize -fno-frontend-optimize -fprotect-parens "
     "-ffpe-summary=* -fopt-info* -fdiagnostics-* -fmessage-length=* -fno-math-errno "
     "-fno-trapping-math -funroll-all-loops -fprefetch-loop-arrays -fstrict-aliasing -pipe -fdec*",
     ""},
};

static VendorResult take_flag(Arguments *arguments, const char *flag, const char *value) {
    for (int k = 0; k < COUNT_OF(translations); k++) {
        if (!word_matches(flag, translations[k][0]))
            continue;
        Words own = arguments_split(arguments->arena, translations[k][1]);
        vector_each(word, &own)
            arguments_add_flag(arguments, *word, NULL);
        return VENDOR_TAKEN;
    }
    if (word_matches(flag, "-finit-real=zero -finit-integer=0 -finit-local-zero")) {
        toolchain_error("'%s' is not supported; under -Msave local variables start at zero", flag);
        return VENDOR_REFUSED;
    }
    if (word_matches(flag, "-C -Mbounds -fcheck=* -fbounds-check -Ktrap=* -ffpe-trap=* "
                           "-finit-real=* -finit-integer=*") &&
        strcmp(flag, "-Ktrap=none") != 0)
        return vendor_ignore_check(flag);
    if (word_matches(flag, "-stdpar -stdpar=gpu* -stdpar=multicore* -nostdpar")) {
        arguments->stdpar = strcmp(flag, "-nostdpar") != 0;
        arguments->no_openacc &= !arguments->stdpar;
        arguments->prefer_host |= starts_with(flag, "-stdpar=multicore") && !strstr(flag, "gpu");
    } else if (value && word_matches(flag, "-module -isystem")) {
        arguments_add_flag(arguments, strcmp(flag, "-module") == 0 ? "-J" : "-I", value);
    } else if (word_matches(flag, "-MD -MMD -MP -MF* -MT* -MQ*")) {
        toolchain_error("'%s' is not supported: flang writes no dependency files", flag);
        return VENDOR_REFUSED;
    } else if (!starts_with(flag, "-W") || word_matches(flag, "-Wl,* -Wa,* -Werror")) {
        return VENDOR_NOT_ONE; /* flang knows few of gfortran's warnings, and refuses the others */
    }
    return VENDOR_TAKEN;
}

/* flang says 3.1, which has no `target`, and warns in each file if it is asked for a later version.
 */
static void define_openmp_version(Arguments *arguments) {
    vector_each(flag, &arguments->list)
        if (flag->role == ROLE_FLAG && word_matches(flag->text, "-fopenmp-version=* -D_OPENMP*"))
            return;
    arguments_add_first(arguments, "-D_OPENMP=201511", NULL);
    arguments_add_first(arguments, "-U_OPENMP", NULL);
}

static bool add_flags(Toolchain *toolchain, Arguments *arguments) {
    bool has_source = false;
    vector_each(input, &arguments->list) {
        has_source |= input->role == ROLE_INPUT && has_language(input, "f*", FORTRAN_SUFFIXES);
        if (input->role == ROLE_FLAG && strcmp(input->text, "-idirafter") == 0)
            input->text = "-I"; /* flang has only that */
    }
    /* flang's driver would warn of its own OpenACC; its front end just reads the directives. */
    if (has_source && !arguments->no_openacc)
        arguments_add_first(arguments, "-Xflang", "-fopenacc");
    if (has_source && arguments->offloads_openmp)
        define_openmp_version(arguments);
    arguments_add_first(arguments, "-Qunused-arguments", NULL);
    vendor_answer_cmake(arguments);
    return !has_source || provide_fortran_modules(toolchain, arguments);
}

int main(int count, char **arguments) {
    static const SourceLanguage fortran = {
        "heddlefc",
        usage,
        "nvfortran pgfortran pgf90",
        "f*",
        FORTRAN_SUFFIXES,
        {"HEDDLE_HOST_FC", "flang-22", "flang 22 (Debian's package flang-22)"},
        .flags_for_c = "-D* -U* -I* -O* -g* -m* -fPIC -fpic -fPIE -fopenmp -ffast-math -w -pthread",
        .takes_next_word = "-J -module -module-dir -Xflang -mmlir -fintrinsic-modules-path",
        .compiles_all = true,
        .take_flag = take_flag,
        .add_flags = add_flags,
        .compile = compile_fortran};
    return driver_main(&fortran, count, arguments);
}
