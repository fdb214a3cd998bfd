// Converts a Kalman filter's state to and from the Estimate message, which has no covariance.
#pragma once

#include "core/math/kalman.h"
#include "proto/messages.h"

Shoal__Estimate estimate_to_message(const kalman_t *estimate);
kalman_t estimate_from_message(const Shoal__Estimate *message);
