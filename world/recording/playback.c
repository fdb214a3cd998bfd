#include "world/recording/playback.h"

bool playback_open(playback_t *playback, const char *path, error_info_t *error) {
    playback_close(playback);
    playback->reader = mcap_reader_open(path, error);
    return playback->reader;
}

void playback_close(playback_t *playback) {
    mcap_reader_close(&playback->reader);
    playback->next_record = NULL;
}

int64_t playback_peek_tick(playback_t *playback) {
    unsigned topic_mask = 1U << TOPIC_COMMANDS | 1U << TOPIC_INTERVENTIONS;
    if (playback->reader && !playback->next_record &&
        mcap_read_message(playback->reader, topic_mask, &playback->topic, &playback->next_record) !=
            MCAP_OK)
        playback_close(playback);
    if (!playback->next_record)
        return INT64_MAX;
    return playback->topic == TOPIC_COMMANDS
               ? (int64_t)((const command_t *)playback->next_record)->tick
               : ((const Shoal__Intervention *)playback->next_record)->tick;
}

static void *pop_record(playback_t *playback) {
    void *record = playback->next_record;
    playback->next_record = NULL;
    return record;
}

const Shoal__Intervention *playback_pop_intervention(playback_t *playback, int64_t tick) {
    return playback_peek_tick(playback) == tick && playback->topic == TOPIC_INTERVENTIONS
               ? pop_record(playback)
               : NULL;
}

const command_t *playback_pop_command(playback_t *playback, int64_t tick, uint32_t seat) {
    bool found = playback_peek_tick(playback) == tick && playback->topic == TOPIC_COMMANDS &&
                 playback->next_record &&
                 (seat == ANY_SEAT || ((const command_t *)playback->next_record)->seat == seat);
    return found ? pop_record(playback) : NULL;
}
