/* OpenACC loops and cuBLAS take turns on the same device arrays, in one queue.
 *
 *   heddlecc -O2 cublas.c -cudalib=cublas
 *
 * cuBLAS needs a real NVIDIA GPU; it cannot use the host or the emulated device. */
// NO-TIDY: it needs the CUDA toolkit's headers
#include <cublas_v2.h>
#include <openacc.h>
#include <stdio.h>

enum { N = 1 << 20, QUEUE = 1 };

static double x[N], y[N];

int main(void) {
    cublasHandle_t blas;
    /* This starts heddle's device, whose context cuBLAS then shares. */
    cudaStream_t stream = acc_get_cuda_stream(QUEUE);
    if (!stream || cublasCreate(&blas) != CUBLAS_STATUS_SUCCESS) {
        fprintf(stderr, "cublas: this needs an NVIDIA GPU\n");
        return 1;
    }
    cublasStatus_t status = cublasSetStream(blas, stream);
    const double factor = 2;
    double sum = 0;
#pragma acc data create(x, y) copy(sum)
    {
#pragma acc parallel loop async(QUEUE)
        for (int i = 0; i < N; i++) {
            x[i] = i;
            y[i] = 1;
        }
        if (status == CUBLAS_STATUS_SUCCESS)
#pragma acc host_data use_device(x, y)
            status = cublasDaxpy(blas, N, &factor, x, 1, y, 1);
#pragma acc parallel loop reduction(+ : sum) async(QUEUE)
        for (int i = 0; i < N; i++)
            sum += y[i];
#pragma acc wait(QUEUE)
    }
    cublasDestroy(blas);
    /* The first N odd numbers add up to N squared. */
    printf("sum %.0f, expected %.0f\n", sum, (double)N * N);
    return status != CUBLAS_STATUS_SUCCESS || sum != (double)N * N;
}
