// The reader skips the prototypes that nothing names, and must keep all that only looks like one.
// RUN: %heddlecc -O2 %s -o %t && %host %t && %emulated %t

/* NOLINTBEGIN(readability-isolate-declaration,readability-redundant-declaration) */
extern int never_named(int);
extern int not_named_either(int), first(int);
extern __typeof(1) second;
extern unsigned short(third);
extern int fourth(int);
extern int only_in_a_directive(int);
extern int only_in_a_directive(int x) {
    return x;
}
#pragma acc routine(only_in_a_directive) seq

#pragma acc routine seq
extern int takes_the_directive(int);
int main(void) {
    int total = 0;
#pragma acc parallel loop reduction(+ : total)
    for (int i = 0; i < 10; i++)
        total += first(i) + second + third + fourth(i);
    return total != 45 + 20 + 30 + 180;
}
/* NOLINTEND(readability-isolate-declaration,readability-redundant-declaration) */

int first(int x) {
    return x;
}

int second = 2;
unsigned short third = 3;

int fourth(int x) {
    return 4 * x;
}
