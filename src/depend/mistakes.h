/* Mistakes that can be proved: loops that the user calls independent, and are not. */
#ifndef HEDDLE_DEPEND_MISTAKES_H
#define HEDDLE_DEPEND_MISTAKES_H

#include "depend/survey.h"

/* Words for a dependence between the iterations of `level` that is sure to exist, or NULL. */
const char *certain_dependence(const Survey *survey, const Level *level);

#endif
