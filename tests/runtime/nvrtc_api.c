/* device/nvrtc_api.h agrees with the toolkit's nvrtc.h: every constant and every prototype. */
// REQUIRES: nvrtc-header
// NO-TIDY: needs the CUDA toolkit
// RUN: %cc -Wall -Werror -fsyntax-only -I%root/src -I%cuda/include %s
#include <nvrtc.h>

#include "device/nvrtc_api.h"

#define SAME_VALUE(name, value) _Static_assert(name == value, #name);
NVRTC_RESULTS(SAME_VALUE)

#define SAME_PROTOTYPE(result, name, parameters)                                                   \
    _Static_assert(__builtin_types_compatible_p(__typeof__(name), result parameters), #name);
NVRTC_ENTRY_POINTS(SAME_PROTOTYPE)
