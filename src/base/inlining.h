/* For the paths that every directive takes, where calls would be a third of the time. */
#ifndef HEDDLE_INLINING_H
#define HEDDLE_INLINING_H

/* Keeps a function out of its caller, whose common path would save registers for it. */
#define APART __attribute__((noinline))

/* Takes in all that the function calls, short of what is APART. */
#define WHOLE __attribute__((flatten, noinline))

#endif
