#include "trainer/backprop/matmul.h"

#include <dnnl.h>
#include <omp.h>
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

static void *wait_for_signals(void *unused) {
    while (pause())
        ;
    return unused;
}

// Some oneDNN kernels point the stack pointer at a heap buffer. A signal handler that ran then
// would overwrite the memory below it, so a dedicated thread receives the signals.
static void start_signal_thread(void) {
    sigset_t signal_set;
    sigemptyset(&signal_set);
    sigaddset(&signal_set, SIGINT);
    sigaddset(&signal_set, SIGTERM);
    sigaddset(&signal_set, SIGCHLD);
    pthread_t thread;
    int status = pthread_create(&thread, NULL, wait_for_signals, NULL);
    assert(!status);
    pthread_detach(thread);
    pthread_sigmask(SIG_BLOCK, &signal_set, NULL);
}

void backprop_init(void) {
    start_signal_thread();
    omp_set_num_threads(1);
#ifdef __x86_64__
    // The moments of an inactive unit decay to denormal numbers, which are slow.
    _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
#endif
}

void backprop_gemm(char transpose_a, char transpose_b, size_t row_count, size_t column_count,
                   size_t inner_count, matrix_t a, matrix_t b, float beta, matrix_t c) {
    dnnl_status_t status =
        dnnl_sgemm(transpose_a, transpose_b, (dnnl_dim_t)row_count, (dnnl_dim_t)column_count,
                   (dnnl_dim_t)inner_count, 1, a.data, (dnnl_dim_t)a.stride, b.data,
                   (dnnl_dim_t)b.stride, beta, c.data, (dnnl_dim_t)c.stride);
    assert(status == dnnl_success);
}

void backprop_matmul(size_t row_count, size_t column_count, size_t inner_count, matrix_t a,
                     const float *b, matrix_t c) {
    backprop_gemm('N', 'N', row_count, column_count, inner_count, a,
                  (matrix_t){(float *)b, column_count}, 1, c);
}
