/* Programs written for PGI's compilers include this for the math functions of device code. */
#ifndef HEDDLE_ACCELMATH_H
#define HEDDLE_ACCELMATH_H

#include <math.h>

#endif
