#include "world/comms/propagation/propagation.h"

#define PROPAGATION_MODELS(X) X(spreading)

#define DECLARE(name) extern const propagation_model_t name##_propagation;
#define ENTRY(name) &name##_propagation,

PROPAGATION_MODELS(DECLARE)
const propagation_model_t *const propagation_models[] = {PROPAGATION_MODELS(ENTRY) NULL};
