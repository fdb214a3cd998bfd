#include "agents/controller_host/processed_observation.h"

#include <string.h>

enum { MAX_INBOX_MESSAGES = 4096 };

static Shoal__Track *allocate_track(processed_observation_t *processed, message_pool_t *pool,
                                    double time_s, vec_t position) {
    Shoal__Track *track =
        message_pool_acquire(pool, processed->arena, &shoal__track__descriptor, 0);
    track->time_s = time_s;
    track->north_m = clear_negative_zero(position.north);
    track->east_m = clear_negative_zero(position.east);
    return track;
}

Shoal__Track *processed_add_track(processed_observation_t *processed, double time_s, pose_t pose,
                                  double speed_mps) {
    Shoal__Track *track = allocate_track(processed, &processed->tracks, time_s, pose.position);
    track->heading_deg = rad_to_compass_deg(pose.heading_rad);
    track->speed_mps = clear_negative_zero(speed_mps);
    return track;
}

Shoal__Track *processed_add_velocity_track(processed_observation_t *processed, double time_s,
                                           vec_t position, vec_t velocity) {
    return processed_add_track(processed, time_s, (pose_t){position, vec_bearing(velocity)},
                               vec_length(velocity));
}

void processed_clear(processed_observation_t *processed) {
    processed->message = (Shoal__Aboard)SHOAL__ABOARD__INIT;
    processed->tracks.used_count = processed->contacts.used_count = processed->inbox.used_count = 0;
}

void processed_add_navigation(processed_observation_t *processed, const navigator_t *navigator,
                              const observation_t *observation) {
    Shoal__Aboard *message = &processed->message;
    message->own =
        processed_add_track(processed, navigator->time_s, navigator->pose, navigator->speed_mps);
    message->current_north_mps = clear_negative_zero(navigator->current.north);
    message->current_east_mps = clear_negative_zero(navigator->current.east);
    for (size_t i = 0; i < observation->n_contacts; i++)
        allocate_track(processed, &processed->contacts, observation->contacts[i]->time_s,
                       navigator_locate_contact(navigator, observation->contacts[i]));
    MESSAGE_POOL_ASSIGN(*message, contacts, processed->contacts);
}

Shoal__Message *processed_add_message(processed_observation_t *processed,
                                      const datagram_t *datagram, const briefing_t *briefing) {
    if (processed->inbox.used_count == MAX_INBOX_MESSAGES)
        return NULL;
    Shoal__Message *message = message_pool_acquire(
        &processed->inbox, processed->arena, &shoal__message__descriptor, DATAGRAM_MAX_PAYLOAD);
    message->kind = datagram->kind;
    message->origin = datagram->origin;
    message->broadcast = datagram->destination == network_get_broadcast_address(briefing);
    message->payload = (bytes_t){datagram->payload_size,
                                 memcpy(message + 1, datagram->payload, datagram->payload_size)};
    MESSAGE_POOL_ASSIGN(processed->message, inbox, processed->inbox);
    return message;
}
