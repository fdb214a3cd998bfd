#include "trainer/job_pool.h"

#include "core/os/descriptors.h"
#include "core/version.h"
#include "trainer/local_workers.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_JOBS_PER_WORKER = 4,
    MAX_RESULT_BYTES = 256 << 20,
    TIMER_PERIOD_MS = 250,
    NO_WORKER = -1
};

// Durations, in periods of TIMER_PERIOD_MS.
enum {
    HEARTBEAT_TIMER_TICKS = 4,
    JOB_TIMEOUT_TIMER_TICKS = 8,
    NO_WORKER_WARNING_TIMER_TICKS = 12,
    NO_WORKER_TIMEOUT_TIMER_TICKS = 2400
};

typedef struct {
    job_pool_t *pool;
    message_socket_t *socket;
} pool_listener_t;

typedef struct {
    const pool_listener_t *listener; // NULL once the worker has disconnected
    peer_t peer;
    size_t job_count;
    bool is_unresponsive; // it gets no jobs until it sends a message
} worker_t;

typedef struct {
    bytes_t frame; // heap-allocated: the packed job, later replaced by its packed result
    size_t episode_count;
    bool is_done;
    int worker_index;
} job_slot_t;

struct job_pool {
    arena_t *arena;
    uv_loop_t *loop;
    job_pool_options_t options;
    pool_listener_t listeners[2];
    local_workers_t *local_workers;
    uv_timer_t timer;
    LIST_OF(worker_t) workers;
    job_slot_t slots[JOB_POOL_CAPACITY];
    uint64_t consumed_count, submitted_count, awaited_job_number;
    int64_t timer_ticks, job_wait_timer_ticks, no_result_timer_ticks;
    message_buffer_t send_buffer, receive_buffer, result_buffer;
    error_info_t async_error;
};

static job_slot_t *get_job_slot(job_pool_t *pool, uint64_t job_number) {
    return &pool->slots[job_number % JOB_POOL_CAPACITY];
}

static void store_frame(job_slot_t *slot, bytes_t frame) {
    slot->frame = (bytes_t){frame.len, realloc(slot->frame.data, frame.len)};
    assert(slot->frame.data);
    memcpy(slot->frame.data, frame.data, frame.len);
}

static bool send_to_worker(const pool_listener_t *listener, const peer_t *peer,
                           Shoal__FromTrainer__BodyCase body_case, const void *body) {
    Shoal__FromTrainer frame = SHOAL__FROM_TRAINER__INIT;
    frame.body_case = body_case;
    frame.setup = (void *)body; // every member of the oneof is one pointer
    return message_socket_send(listener->socket, peer, &frame);
}

static bool send_notice(const pool_listener_t *listener, const peer_t *peer,
                        Shoal__FromTrainer__BodyCase body_case, const char *text) {
    Shoal__Notice notice = SHOAL__NOTICE__INIT;
    notice.text = (char *)text;
    return send_to_worker(listener, peer, body_case, &notice);
}

static void requeue_jobs(job_pool_t *pool, worker_t *worker) {
    for (uint64_t job_number = pool->consumed_count; job_number < pool->submitted_count;
         job_number++)
        if (get_job_slot(pool, job_number)->worker_index == worker - pool->workers.items)
            get_job_slot(pool, job_number)->worker_index = NO_WORKER;
    worker->job_count = 0;
}

static worker_t *find_least_loaded_worker(job_pool_t *pool) {
    worker_t *best = NULL;
    for (worker_t *worker = pool->workers.items; worker < pool->workers.items + pool->workers.count;
         worker++)
        if (worker->listener && !worker->is_unresponsive &&
            (!best || worker->job_count < best->job_count))
            best = worker;
    return best;
}

static void dispatch_jobs(job_pool_t *pool) {
    for (uint64_t job_number = pool->consumed_count; job_number < pool->submitted_count;
         job_number++) {
        job_slot_t *slot = get_job_slot(pool, job_number);
        if (slot->is_done || slot->worker_index != NO_WORKER)
            continue;
        worker_t *worker = find_least_loaded_worker(pool);
        if (!worker || worker->job_count >= MAX_JOBS_PER_WORKER)
            return;
        slot->worker_index = (int)(worker - pool->workers.items);
        worker->job_count++;
        // If the send fails, the job becomes overdue and is reissued.
        message_socket_send_packed(worker->listener->socket, &worker->peer, slot->frame);
    }
}

// Returns the worker connected to `listener` as `peer`, or an unused entry if `listener` is NULL.
static worker_t *find_worker(job_pool_t *pool, const pool_listener_t *listener,
                             const peer_t *peer) {
    for (worker_t *worker = pool->workers.items; worker < pool->workers.items + pool->workers.count;
         worker++)
        if (worker->listener == listener &&
            (!listener || memcmp(&worker->peer, peer, sizeof *peer) == 0))
            return worker;
    return NULL;
}

// Registers a worker. Another version is rejected, since it might simulate differently.
static void handle_hello(const pool_listener_t *listener, const peer_t *peer, const char *version) {
    job_pool_t *pool = listener->pool;
    if (!message_socket_sender_has_role(listener->socket, "worker") ||
        strcmp(version, SHOAL_VERSION) != 0) {
        send_notice(listener, peer, SHOAL__FROM_TRAINER__BODY_REFUSAL,
                    "expected the worker's key, and Shoal " SHOAL_VERSION);
        return;
    }
    if (find_worker(pool, listener, peer))
        return;
    worker_t *worker = find_worker(pool, NULL, NULL);
    if (!worker)
        worker = LIST_PUSH(pool->arena, pool->workers);
    *worker = (worker_t){.listener = listener, .peer = *peer};
    send_to_worker(listener, peer, SHOAL__FROM_TRAINER__BODY_SETUP, &pool->options.setup);
}

static void handle_result(job_pool_t *pool, const Shoal__JobResult *result, bytes_t frame) {
    job_slot_t *slot = get_job_slot(pool, result->number);
    if (result->training_id != pool->options.setup.training_id ||
        result->number < pool->consumed_count || result->number >= pool->submitted_count ||
        slot->is_done || result->n_episodes != slot->episode_count)
        return;
    if (slot->worker_index != NO_WORKER)
        pool->workers.items[slot->worker_index].job_count--;
    slot->worker_index = NO_WORKER;
    slot->is_done = true;
    store_frame(slot, frame);
}

static void on_frame(void *context, const peer_t *peer, bytes_t frame) {
    const pool_listener_t *listener = context;
    job_pool_t *pool = listener->pool;
    const Shoal__ToTrainer *message = message_buffer_unpack(&pool->receive_buffer, pool->arena,
                                                            &shoal__to_trainer__descriptor, frame);
    if (message && message->body_case == SHOAL__TO_TRAINER__BODY_HELLO)
        handle_hello(listener, peer, message->hello->text);
    worker_t *worker = find_worker(pool, listener, peer);
    if (!message || !worker)
        return;
    worker->is_unresponsive = false;
    if (message->body_case == SHOAL__TO_TRAINER__BODY_RESULT)
        handle_result(pool, message->result, frame);
    if (message->body_case == SHOAL__TO_TRAINER__BODY_FAILURE)
        error_set_failure(&pool->async_error, "a worker could not run an episode: %s",
                          message->failure->text);
    dispatch_jobs(pool);
}

// If the awaited job is overdue and another worker is idle, requeues all jobs of the late worker.
static void requeue_overdue_jobs(job_pool_t *pool) {
    int worker_index = get_job_slot(pool, pool->awaited_job_number)->worker_index;
    const worker_t *idle_worker = find_least_loaded_worker(pool);
    if (pool->consumed_count == pool->submitted_count || worker_index == NO_WORKER)
        return;
    pool->job_wait_timer_ticks++;
    if (pool->job_wait_timer_ticks < JOB_TIMEOUT_TIMER_TICKS || !idle_worker ||
        idle_worker->job_count)
        return;
    requeue_jobs(pool, &pool->workers.items[worker_index]);
    pool->workers.items[worker_index].is_unresponsive = true;
    pool->job_wait_timer_ticks = 0;
}

// Sends each worker a heartbeat, and requeues the jobs of any that has disconnected.
static void send_heartbeats(job_pool_t *pool) {
    for (size_t i = 0; i < pool->workers.count; i++) {
        worker_t *worker = &pool->workers.items[i];
        if (!worker->listener)
            continue;
        bool is_sent =
            send_notice(worker->listener, &worker->peer, SHOAL__FROM_TRAINER__BODY_HEARTBEAT, "");
        if (!is_sent && errno == EHOSTUNREACH) {
            requeue_jobs(pool, worker);
            worker->listener = NULL;
        }
    }
}

static void on_timer(uv_timer_t *timer) {
    job_pool_t *pool = timer->data;
    pool->timer_ticks++;
    if (pool->timer_ticks % HEARTBEAT_TIMER_TICKS == 0)
        send_heartbeats(pool);
    requeue_overdue_jobs(pool);
    dispatch_jobs(pool);
    pool->no_result_timer_ticks++;
    if (pool->no_result_timer_ticks == NO_WORKER_WARNING_TIMER_TICKS &&
        !find_least_loaded_worker(pool))
        fputs("waiting for a worker\n", stderr);
    if (pool->no_result_timer_ticks == NO_WORKER_TIMEOUT_TIMER_TICKS)
        error_set_failure(&pool->async_error, "no worker has finished a job in %d s",
                          NO_WORKER_TIMEOUT_TIMER_TICKS * TIMER_PERIOD_MS / 1000);
}

static bool open_listener(job_pool_t *pool, pool_listener_t *listener, const char *endpoint,
                          const char *key_path, error_info_t *error) {
    *listener = (pool_listener_t){
        pool, message_socket_listen(pool->arena, pool->loop,
                                    (message_socket_options_t){endpoint, key_path, on_frame,
                                                               listener, MAX_RESULT_BYTES},
                                    error)};
    return listener->socket;
}

job_pool_t *job_pool_new(arena_t *arena, uv_loop_t *loop, job_pool_options_t options,
                         error_info_t *error) {
    job_pool_t *pool = ARENA_NEW(arena, job_pool_t, 1);
    pool->arena = arena;
    pool->loop = loop;
    pool->options = options;
    uv_random(NULL, NULL, &pool->options.setup.training_id, sizeof(uint64_t), 0, NULL);
    pool->timer.data = pool;
    uv_timer_init(loop, &pool->timer);
    uv_timer_start(&pool->timer, on_timer, TIMER_PERIOD_MS, TIMER_PERIOD_MS);

    bool ok = descriptors_require(options.local_worker_count + (size_t)2 * DESCRIPTORS_PER_SOCKET,
                                  "a trainer with its workers", error);
    if (ok && options.endpoint)
        ok = open_listener(pool, &pool->listeners[0], options.endpoint, options.key_path, error);
    if (ok && options.local_worker_count) {
        pool->local_workers = local_workers_new(arena, loop, &pool->async_error, error);
        ok = pool->local_workers &&
             open_listener(pool, &pool->listeners[1],
                           local_workers_get_endpoint(pool->local_workers), NULL, error);
    }
    if (ok && pool->local_workers)
        local_workers_start(pool->local_workers, options.local_worker_count);
    if (!ok)
        job_pool_close(&pool);
    return pool;
}

void job_pool_dismiss_workers(job_pool_t *pool, const char *failure) {
    for (const worker_t *worker = pool->workers.items;
         worker < pool->workers.items + pool->workers.count; worker++)
        if (worker->listener == &pool->listeners[0])
            send_notice(worker->listener, &worker->peer, SHOAL__FROM_TRAINER__BODY_END, failure);
}

void job_pool_close(job_pool_t **handle) {
    job_pool_t *pool = *handle;
    if (!pool)
        return;
    uv_timer_stop(&pool->timer);
    for (size_t i = 0; i < COUNT_OF(pool->listeners); i++)
        message_socket_close(&pool->listeners[i].socket);
    local_workers_stop(&pool->local_workers);
    for (size_t i = 0; i < JOB_POOL_CAPACITY; i++)
        free(pool->slots[i].frame.data);
    *handle = NULL;
}

void job_pool_submit(job_pool_t *pool, Shoal__Job job) {
    assert(pool->submitted_count - pool->consumed_count < JOB_POOL_CAPACITY);
    job.number = pool->submitted_count++;
    Shoal__FromTrainer frame = SHOAL__FROM_TRAINER__INIT;
    frame.body_case = SHOAL__FROM_TRAINER__BODY_JOB;
    frame.job = &job;
    job_slot_t *slot = get_job_slot(pool, job.number);
    store_frame(slot, message_buffer_pack(&pool->send_buffer, pool->arena, &frame));
    slot->episode_count = job.n_seeds;
    slot->is_done = false;
    slot->worker_index = NO_WORKER;
    dispatch_jobs(pool);
}

bool job_pool_wait_for_results(job_pool_t *pool, size_t job_count, error_info_t *error) {
    assert(pool->consumed_count + job_count <= pool->submitted_count);
    for (uint64_t job_number = pool->consumed_count; job_number < pool->consumed_count + job_count;
         job_number++) {
        pool->awaited_job_number = job_number;
        pool->job_wait_timer_ticks = pool->no_result_timer_ticks = 0;
        while (!get_job_slot(pool, job_number)->is_done) {
            if (pool->async_error.exit_status)
                return error_set_failure(error, "%s", pool->async_error.message);
            if (*pool->options.interrupted)
                return error_set_failure(error, "interrupted");
            uv_run(pool->loop, UV_RUN_ONCE);
        }
    }
    return true;
}

const Shoal__JobResult *job_pool_pop_result(job_pool_t *pool, error_info_t *error) {
    if (!job_pool_wait_for_results(pool, 1, error))
        return NULL;
    job_slot_t *slot = get_job_slot(pool, pool->consumed_count++);
    const Shoal__ToTrainer *message = message_buffer_unpack(
        &pool->result_buffer, pool->arena, &shoal__to_trainer__descriptor, slot->frame);
    free(slot->frame.data);
    slot->frame = (bytes_t){0};
    return message->result;
}
