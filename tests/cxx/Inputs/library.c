#pragma acc routine seq
int squared(int x) {
    return x * x;
}
