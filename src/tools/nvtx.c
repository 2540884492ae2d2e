/* Under Nsight, which sets NVTX_INJECTION64_PATH, each region and transfer is a named range. */
#include "tools/tools.h"

#include <dlfcn.h>

enum { NAME_BYTES = 512 };

static int (*push_range)(const char *name);
static int (*pop_range)(void);

static DeviceError name_launch(const ObservedLaunch *launch) {
    const IrRegion *region = jit_signature(launch->parts[0].region)->ir;
    char name[NAME_BYTES];
    snprintf(name, sizeof name, "%s %s:%d", region->function, region->at.file, region->at.line);
    push_range(name);
    DeviceError error = plain_launch(launch);
    pop_range();
    return error;
}

static void begin_transfer(const ObservedTransfer *transfer) {
    char name[NAME_BYTES];
    snprintf(name, sizeof name, "%s %s %s:%d", transfer->to_device ? "upload" : "download",
             transfer->name ? transfer->name : "", transfer->site.file ? transfer->site.file : "",
             transfer->site.line);
    push_range(name);
}

static void end_transfer(const ObservedTransfer *transfer) {
    (void)transfer;
    pop_range();
}

bool nvtx_install(Observer *steps) {
    void *library = dlopen("libnvToolsExt.so.1", RTLD_NOW);
    if (!library) /* its name since CUDA 12.9 */
        library = dlopen("libnvtx3interop.so.1", RTLD_NOW);
    if (!library)
        return false;
    push_range = (int (*)(const char *))dlsym(library, "nvtxRangePushA");
    pop_range = (int (*)(void))dlsym(library, "nvtxRangePop");
    steps->launch = name_launch;
    steps->transfer_begins = begin_transfer;
    steps->transfer_ends = end_transfer;
    return push_range && pop_range;
}
