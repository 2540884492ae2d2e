/* The host device. */
#ifndef HEDDLE_RUNTIME_HOST_H
#define HEDDLE_RUNTIME_HOST_H

#include "heddle_abi.h"

void host_launch(const HeddleModule *module, const HeddleRegionCall *call);

#endif
