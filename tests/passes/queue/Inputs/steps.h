/* One loop a function, in two files. */
#ifndef STEPS_H
#define STEPS_H

void enter(int n, double *values);
void scale(int queue, int n, double *to, const double *from, double factor);
void shift(int queue, int n, double *values, double amount);
void square_twice(int queue, int n, double *to, const double *from);
void smooth(int queue, int n, double *to, const double *from);

#endif
