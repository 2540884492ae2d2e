#ifndef FACTOR
#define FACTOR 3
#endif

void scale(int n, double *values);
