// The first paper's predictor: an LSTM maps the last ten displacements to the next. Its own
// predictions replace lost fixes, and are fed back for longer horizons (equation 14).
#pragma once

#include "agents/tracking/lstm_predictor.h"

enum { WINDOW_LENGTH = 10 };

#define WINDOW_SCALE_M 20.0 // The unit of the network's input and output displacements.

extern const predictor_method_t window_lstm_method;
