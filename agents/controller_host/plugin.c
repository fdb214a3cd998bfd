// Hosts a user controller that is a plugin, called in process through agents/client/shoal.h.
#include "agents/controller_host/user_controller.h"
#include "agents/policies/policy_io.h"
#include "proto/acoustic/datagram.h"

#include <dlfcn.h>
#include <string.h>

typedef struct {
    user_controller_t base;
    const shoal_controller_t *controller;
    void *state;
    shoal_step_t step;
    command_builder_t builder;
    Shoal__Answer answer;
    message_pool_t posts;
    float actions[POLICY_MAX_ACTIONS];
} plugin_t;

static plugin_t *plugin_from_step(shoal_step_t *step) {
    return (plugin_t *)((char *)step - offsetof(plugin_t, step));
}

// An oversized payload is not copied but keeps its length, so that validation rejects the command.
static void copy_payload(bytes_t *payload, size_t capacity, const void *data, size_t size) {
    payload->len = size;
    if (size && size <= capacity)
        memcpy(payload->data, data, size);
}

static void on_transmit(shoal_step_t *step, double at_s, const void *packet, size_t size) {
    command_builder_t *builder = &plugin_from_step(step)->builder;
    command_add_transmission(builder, at_s, 0);
    copy_payload(&builder->command.transmissions[builder->command.n_transmissions - 1]->payload,
                 builder->max_packet_bytes, packet, size);
}

static void on_post(shoal_step_t *step, uint32_t destination, const void *payload, size_t size) {
    plugin_t *plugin = plugin_from_step(step);
    Shoal__Post *message = message_pool_acquire(&plugin->posts, plugin->builder.arena,
                                                &shoal__post__descriptor, DATAGRAM_MAX_PAYLOAD);
    message->destination_case = destination == SHOAL_EVERYONE ? SHOAL__POST__DESTINATION__NOT_SET
                                                              : SHOAL__POST__DESTINATION_TO;
    message->to = destination;
    message->payload.data = (uint8_t *)(message + 1);
    copy_payload(&message->payload, DATAGRAM_MAX_PAYLOAD, payload, size);
    MESSAGE_POOL_ASSIGN(plugin->answer, posts, plugin->posts);
    plugin->builder.command.answer = &plugin->answer;
}

static void on_note(shoal_step_t *step, const char *text) {
    command_add_note(&plugin_from_step(step)->builder, "note", "%s", text);
}

static const command_t *request_command(user_controller_t *base, const observation_t *observation) {
    plugin_t *plugin = (plugin_t *)base;
    command_t *command = &plugin->builder.command;
    command_begin(&plugin->builder, base->briefing->seat, observation);
    command->wake_s = 0;
    plugin->posts.used_count = 0;
    plugin->answer = (Shoal__Answer)SHOAL__ANSWER__INIT;
    if (base->level != LEVEL(AGENT))
        command->answer = &plugin->answer;
    if (base->level == LEVEL(POLICY)) {
        plugin->answer.actions = memset(plugin->actions, 0, sizeof plugin->actions);
        plugin->answer.n_actions =
            (size_t)min_double(observation->aboard->action_count, POLICY_MAX_ACTIONS);
    }
    plugin->step.observation = observation;
    plugin->controller->decide(plugin->state, &plugin->step);
    return command;
}

static void shutdown_plugin(user_controller_t *base, const char *outcome) {
    const plugin_t *plugin = (plugin_t *)base;
    if (plugin->controller->stop)
        plugin->controller->stop(plugin->state, outcome);
}

static bool check_interface(const shoal_controller_t *controller, const char *name,
                            error_info_t *error) {
    if (controller->version != SHOAL_INTERFACE)
        return error_set_bad_input(
            error,
            "%s has the version %llx, where this Shoal's SHOAL_INTERFACE is %llx; "
            "build it again with this Shoal's shoal.h",
            name, (unsigned long long)controller->version, (unsigned long long)SHOAL_INTERFACE);
    if (!controller->decide || (unsigned)controller->level > LEVEL(POLICY))
        return error_set_bad_input(
            error, "%s needs a `decide` function and a `level` from 0 to %d; found %s and level %d",
            name, LEVEL(POLICY), controller->decide ? "a function" : "NULL",
            (int)controller->level);
    return true;
}

// The library is never unloaded, since the next run of a batch needs it again.
const shoal_controller_t *plugin_controller_load(const char *path, error_info_t *error) {
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    const shoal_controller_t *controller = library ? dlsym(library, "shoal_controller") : NULL;
    if (!controller) {
        error_set_bad_input(error, "cannot load a plugin: %s", dlerror());
        return NULL;
    }
    return check_interface(controller, path, error) ? controller : NULL;
}

user_controller_t *plugin_controller_start(arena_t *arena, const shoal_controller_t *controller,
                                           const char *name, const briefing_t *briefing,
                                           error_info_t *error) {
    if (!check_interface(controller, name, error))
        return NULL;
    plugin_t *plugin = ARENA_NEW(arena, plugin_t, 1);
    *plugin =
        (plugin_t){.base = {.name = name,
                            .level = controller->level,
                            .briefing = briefing,
                            .error = error,
                            .decide = request_command,
                            .shutdown = shutdown_plugin},
                   .controller = controller,
                   .state = arena_alloc(arena, 1, controller->state_bytes),
                   .step = {.briefing = briefing,
                            .command = &plugin->builder.command,
                            .actions = plugin->actions,
                            .transmit = on_transmit,
                            .post = on_post,
                            .note = on_note},
                   .builder = {.arena = arena, .max_packet_bytes = briefing->modem->max_bytes}};
    const char *start_error = controller->start ? controller->start(plugin->state, briefing) : NULL;
    if (start_error) {
        user_controller_fail(&plugin->base, "cannot start: %s", start_error);
        return NULL;
    }
    return &plugin->base;
}
