/* No directive: its function is offered to regions of other files. */
int bias = 7;
static const int primes[4] = {2, 3, 5, 7};

int weigh(int x) {
    return x * primes[x & 3] + bias;
}
