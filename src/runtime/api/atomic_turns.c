/* `atomic` in the host code of C++ and Fortran: the program's threads take turns. */
#include "heddle_abi.h"

#include <pthread.h>

void heddle_atomic_turn(int change) {
    /* Its statement may call a function that has another. */
    static pthread_mutex_t turn = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    (change > 0 ? pthread_mutex_lock : pthread_mutex_unlock)(&turn);
}
