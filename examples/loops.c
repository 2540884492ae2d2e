/* The loops that docs/guide/loops.md shows, for `heddle explain`. Exits 0 if each one works. */

static void twice(int blocks, int cells, const float *in, float *out) {
#pragma acc parallel loop collapse(2)
    for (int b = 0; b < blocks; b++)
        for (int j = 0; j < cells; j++) {
            int row = (b * cells + j) * cells;
#pragma acc loop
            for (int i = 0; i < cells; i++)
                out[row + i] = 2 * in[row + i];
        }
}

static void add_rows(int n, int m, float *a) {
#pragma acc kernels copy(a[0:n * m])
    for (int i = 1; i < n; i++)
        for (int j = 0; j < m; j++)
            a[i * m + j] += a[(i - 1) * m + j];
}

static void combine(int n, float *to, float factor, const float *from) {
#pragma acc parallel loop present(to[0:n], from[0:n])
    for (int i = 0; i < n; i++)
        to[i] += factor * from[i];
}

static float dot(int n, const float *a, const float *b) {
    float sum = 0;
#pragma acc parallel loop reduction(+:sum) present(a[0:n], b[0:n])
    for (int i = 0; i < n; i++)
        sum += a[i] * b[i];
    return sum;
}

static float step(int n, float alpha, float *x, float *r, const float *p, const float *w) {
    combine(n, x, alpha, p);
    combine(n, r, -alpha, w);
    float norm = dot(n, r, r);
    return norm;
}

int main(void) {
    enum { N = 8 };
    float p[N], w[N], x[N] = {0}, r[N] = {0}, norm;
    for (int i = 0; i < N; i++)
        p[i] = 1;
    twice(2, 2, p, w);
    add_rows(2, N / 2, w);
#pragma acc data copy(x, r) copyin(p, w)
    norm = step(N, 0.5f, x, r, p, w);
    return norm != 20 || x[0] != 0.5f;
}
