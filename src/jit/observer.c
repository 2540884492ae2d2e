#include "jit/observer.h"

const Observer *observer;
