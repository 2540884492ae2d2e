#pragma acc routine seq
int squared(int x) {
    return x * x;
}

struct Halves {
    int low, high;
};

#pragma acc routine seq
struct Halves halves(unsigned long whole) {
    return (struct Halves){(int)(whole % 2), (int)(whole / 2)};
}
