/* Stands in for cuBLAS on the emulated device: the same calls, carried out by an OpenACC loop. */
#include <openacc.h>

typedef int cublasHandle_t, cublasStatus_t;
typedef void *cudaStream_t;
enum { CUBLAS_STATUS_SUCCESS, STAND_IN_QUEUE = 1 };

static int cublasCreate(cublasHandle_t *handle) {
    return *handle = CUBLAS_STATUS_SUCCESS;
}

static int cublasDestroy(cublasHandle_t handle) {
    return handle;
}

static int cublasSetStream(cublasHandle_t handle, cudaStream_t stream) {
    return handle || stream != acc_get_cuda_stream(STAND_IN_QUEUE);
}

static int cublasDaxpy(cublasHandle_t handle, int n, const double *factor, const double *x,
                       int x_step, double *y, int y_step) {
    double scale = *factor;
#pragma acc parallel loop deviceptr(x, y) async(STAND_IN_QUEUE)
    for (int i = 0; i < n; i++)
        y[i * y_step] += scale * x[i * x_step];
    return handle;
}
