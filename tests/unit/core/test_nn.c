// Tests the activation functions. tests/unit/trainer/test_learning.c covers the layers.
#include "core/nn/nn.h"
#include "tests/support/expect.h"

Test(nn, tanh_is_within_its_stated_error) {
    double max_error = 0;
    for (int i = -2000; i <= 2000; i++)
        max_error = max_abs_error(max_error, nn_tanh((float)i / 100) - tanh(i / 100.0));
    expect_between(max_error, 0, 1e-5);
}
