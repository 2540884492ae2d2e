/* Has no directives. Prints "sum 30" when linked with scale.c. */
#include "scale.h"

#include <stdio.h>

int main(void) {
    double values[4] = {1, 2, 3, 4};
    scale(4, values);
    printf("sum %g\n", values[0] + values[1] + values[2] + values[3]);
    return 0;
}
