#include "proto/conversion/estimate.h"

Shoal__Estimate estimate_to_message(const kalman_t *estimate) {
    Shoal__Estimate message = SHOAL__ESTIMATE__INIT;
    message.time_s = estimate->time_s;
    message.north_m = estimate->position.north;
    message.east_m = estimate->position.east;
    message.north_mps = estimate->velocity.north;
    message.east_mps = estimate->velocity.east;
    return message;
}

kalman_t estimate_from_message(const Shoal__Estimate *message) {
    return (kalman_t){.time_s = message->time_s,
                      .position = {message->north_m, message->east_m},
                      .velocity = {message->north_mps, message->east_mps}};
}
