#include "trainer/experience.h"

#include "proto/command.h"
#include "proto/transport/world_lock.h"
#include "proto/validation.h"

#include <errno.h>
#include <string.h>

#define EXPERIENCE_MAGIC "SHOALXP1"

enum { MAGIC_BYTES = 8, MAX_SAMPLE_BYTES = 4096, TIMER_PERIOD_MS = 1000, TIMEOUT_TIMER_TICKS = 30 };

typedef struct {
    training_t *training;
    message_socket_t *socket;
    uv_timer_t timer;
    message_buffer_t receive_buffer, pack_buffer;
    FILE *file;
    size_t sample_count;
    int idle_timer_ticks;
    bool is_connected, is_finished;
    error_info_t *error;
} experience_collector_t;

static void send_frame(experience_collector_t *collector, uint64_t run_id,
                       Shoal__ToWorld__BodyCase body_case, const void *body) {
    Shoal__ToWorld frame = SHOAL__TO_WORLD__INIT;
    frame.run_id = run_id;
    frame.body_case = body_case;
    frame.hello = (void *)body; // every member of the oneof is one pointer
    message_socket_send(collector->socket, NULL, &frame);
}

static void send_hello(experience_collector_t *collector) {
    Shoal__Hello hello = SHOAL__HELLO__INIT;
    hello.protocol_version = PROTOCOL_VERSION;
    hello.role = SHOAL__ROLE__ROLE_TRAINER;
    send_frame(collector, 0, SHOAL__TO_WORLD__BODY_HELLO, &hello);
}

static void on_frame(void *context, const peer_t *peer, bytes_t frame) {
    (void)peer;
    experience_collector_t *collector = context;
    arena_t *arena = collector->training->arena;
    const Shoal__FromWorld *message = message_buffer_unpack(&collector->receive_buffer, arena,
                                                            &shoal__from_world__descriptor, frame);
    if (!message || collector->is_finished)
        return;
    collector->idle_timer_ticks = 0;
    collector->is_connected = message->body_case != SHOAL__FROM_WORLD__BODY_REFUSAL;
    collector->is_finished =
        !collector->is_connected || message->body_case == SHOAL__FROM_WORLD__BODY_END;
    if (!collector->is_connected)
        error_set_failure(collector->error, "the world at %s rejected this trainer: %s",
                          collector->training->options.world_endpoint, message->refusal->text);
    if (message->body_case == SHOAL__FROM_WORLD__BODY_END)
        send_frame(collector, message->run_id, SHOAL__TO_WORLD__BODY_LEAVE,
                   &(Shoal__Notice)SHOAL__NOTICE__INIT);
    if (message->body_case != SHOAL__FROM_WORLD__BODY_SAMPLE)
        return;
    bytes_t packed = message_buffer_pack(&collector->pack_buffer, arena, message->sample);
    fwrite(&(uint32_t){(uint32_t)packed.len}, sizeof(uint32_t), 1, collector->file);
    fwrite(packed.data, 1, packed.len, collector->file);
    collector->sample_count++;
}

// Repeats the hello while the world is silent, and ends the collection after the timeout. That is
// an error only if the world never responded.
static void on_timer(uv_timer_t *timer) {
    experience_collector_t *collector = timer->data;
    fflush(collector->file);
    if (collector->idle_timer_ticks % 2)
        send_hello(collector);
    collector->idle_timer_ticks++;
    bool has_world_exited = world_lock_is_released();
    if (collector->idle_timer_ticks <= TIMEOUT_TIMER_TICKS && !has_world_exited)
        return;
    collector->is_finished = true;
    if (has_world_exited && !collector->is_connected)
        error_set_failure(collector->error, "the world at %s has exited",
                          collector->training->options.world_endpoint);
    else if (!collector->is_connected)
        error_set_failure(collector->error,
                          "no response from a world at %s in %d s; check the address and the key",
                          collector->training->options.world_endpoint, TIMEOUT_TIMER_TICKS);
}

bool experience_collect(training_t *training, const char *path, error_info_t *error) {
    const training_options_t *options = &training->options;
    experience_collector_t *collector = ARENA_NEW(training->arena, experience_collector_t, 1);
    *collector =
        (experience_collector_t){.training = training, .timer.data = collector, .error = error};
    collector->file = fopen(path, options->force ? "wbe" : "wbxe");
    if (!collector->file)
        return error_set_bad_input(error, "cannot write %s: %s", path, strerror(errno));
    fputs(EXPERIENCE_MAGIC, collector->file);
    collector->socket = message_socket_connect(training->arena, &training->loop,
                                               (message_socket_options_t){options->world_endpoint,
                                                                          options->key_path,
                                                                          on_frame, collector, 0},
                                               error);
    if (collector->socket) {
        send_hello(collector);
        uv_timer_init(&training->loop, &collector->timer);
        uv_timer_start(&collector->timer, on_timer, TIMER_PERIOD_MS, TIMER_PERIOD_MS);
        while (!collector->is_finished && !training->interrupted)
            uv_run(&training->loop, UV_RUN_ONCE);
        uv_timer_stop(&collector->timer);
        message_socket_close(&collector->socket);
    }
    if (fclose(collector->file) != 0)
        return error_set_failure(error, "cannot write %s: %s", path, strerror(errno));
    if (!collector->is_connected) {
        remove(path);
        if (training->interrupted)
            error_set_failure(error, "interrupted");
        return false;
    }
    printf("stored %zu samples of the live run in %s\n", collector->sample_count, path);
    return true;
}

static bool is_sample_valid(const Shoal__Sample *sample) {
    return sample && fabsf(sample->reward) < 1e6F &&
           (!sample->experience || experience_is_valid(sample->experience));
}

static bool read_samples(arena_t *arena, FILE *file, const char *path, sample_list_t *samples,
                         error_info_t *error) {
    uint8_t bytes[MAX_SAMPLE_BYTES];
    if (fread(bytes, MAGIC_BYTES, 1, file) != 1 ||
        memcmp(bytes, EXPERIENCE_MAGIC, MAGIC_BYTES) != 0)
        return error_set_bad_input(error, "%s is not a file of Shoal's experience", path);
    for (uint32_t size; fread(&size, sizeof size, 1, file) == 1;) {
        Shoal__Sample *sample = NULL;
        if (size <= sizeof bytes) {
            if (fread(bytes, 1, size, file) != size)
                break;
            sample = message_buffer_unpack(&(message_buffer_t){0}, arena,
                                           &shoal__sample__descriptor, (bytes_t){size, bytes});
        }
        if (!is_sample_valid(sample))
            return error_set_bad_input(error, "%s is damaged after %zu samples", path,
                                       samples->count);
        *LIST_PUSH(arena, *samples) = sample;
    }
    return true;
}

bool experience_read(arena_t *arena, const char *path, sample_list_t *samples,
                     error_info_t *error) {
    FILE *file = fopen(path, "rbe");
    if (!file)
        return error_set_bad_input(error, "cannot read %s: %s", path, strerror(errno));
    bool ok = read_samples(arena, file, path, samples, error);
    fclose(file);
    return ok;
}
