#include "agents/controller_host/user_controller.h"

#include "proto/acoustic/datagram.h"
#include "proto/validation.h"

#include <stdarg.h>
#include <stdio.h>

bool user_controller_check(const briefing_t *briefing, bool allow_code, error_info_t *error) {
    const Shoal__Guest *spec = briefing->guest;
    if (!guest_has_controller(spec))
        return true;
    if (allow_code)
        return spec->n_command || plugin_controller_load(spec->plugin, error);
    return error_set_bad_input(error,
                               "the scenario runs code for %s, the %s `%s`; if you trust it, give "
                               "--allow-code to `shoal run`, `batch`, `world` or `agent`",
                               briefing->ids[briefing->seat],
                               spec->n_command ? "command" : "plugin",
                               spec->n_command ? spec->command[0] : spec->plugin);
}

user_controller_t *user_controller_start(arena_t *arena, const Shoal__Guest *spec,
                                         const briefing_t *briefing, double timeout_s,
                                         error_info_t *error) {
    if (spec->n_command)
        return subprocess_controller_start(arena, spec, briefing, timeout_s, error);
    const shoal_controller_t *plugin = plugin_controller_load(spec->plugin, error);
    return plugin ? plugin_controller_start(arena, plugin, spec->plugin, briefing, error) : NULL;
}

bool user_controller_fail(const user_controller_t *controller, const char *format, ...) {
    char reason[sizeof controller->error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    return error_set_failure(controller->error, "%s, on vehicle %s, %s", controller->name,
                             controller->briefing->ids[controller->briefing->seat], reason);
}

bool user_controller_check_post(const Shoal__Post *post, const briefing_t *briefing,
                                error_info_t *error) {
    if (post->payload.len < 1 || post->payload.len > DATAGRAM_MAX_PAYLOAD)
        return error_set_bad_input(error, "expected a message of 1 to %d bytes, found %zu",
                                   DATAGRAM_MAX_PAYLOAD, post->payload.len);
    if (post->destination_case && (post->to >= briefing->n_ids || post->to == briefing->seat))
        return error_set_bad_input(
            error, "expected post.to below %zu and other than the sender's address %u, found %u",
            briefing->n_ids, briefing->seat, post->to);
    return true;
}

static bool check_posts(const user_controller_t *controller, const Shoal__Answer *answer,
                        error_info_t *error) {
    if (answer->n_posts > MAX_COMMAND_ITEMS)
        return error_set_bad_input(error, "expected at most %d answer.posts, found %zu",
                                   MAX_COMMAND_ITEMS, answer->n_posts);
    for (size_t i = 0; i < answer->n_posts; i++)
        if (!user_controller_check_post(answer->posts[i], controller->briefing, error))
            return false;
    return true;
}

// Returns the name of a field of `command` that is set and that the behaviour level lacks, or NULL.
static const char *find_unsupported_behaviour_field(const command_t *command) {
    if (command->n_postings)
        return "command.postings";
    return command->answer && command->answer->n_actions ? "answer.actions" : NULL;
}

// Returns the name of a field of `command` that is set and that the policy level lacks, or NULL.
static const char *find_unsupported_policy_field(const command_t *command) {
#define RETURN_IF_SET(is_set, name)                                                                \
    if (is_set)                                                                                    \
    return name
    RETURN_IF_SET(command->steer_case, "command.heading_deg, rudder_deg or rudder_pct");
    RETURN_IF_SET(command->dive_case, "command.depth_m or stern_deg");
    RETURN_IF_SET(command->drive_case, "command.speed_mps, rpm or thrust_pct");
    RETURN_IF_SET(command->sonar_case, "command.sonar_on");
    RETURN_IF_SET(command->wake_s != 0, "command.wake_s");
    RETURN_IF_SET(command->wake_on_packet, "command.wake_on_packet");
    RETURN_IF_SET(command->wake_on_contact, "command.wake_on_contact");
    RETURN_IF_SET(command->milestone, "command.milestone");
    RETURN_IF_SET(command->n_postings, "command.postings");
    RETURN_IF_SET(command->target, "command.target");
    RETURN_IF_SET(command->experience, "command.experience");
    RETURN_IF_SET(command->belief, "command.belief");
    RETURN_IF_SET(command->plan, "command.plan");
    RETURN_IF_SET(command->correction, "command.correction");
    RETURN_IF_SET(command->answer && command->answer->wake_on_turn, "answer.wake_on_turn");
#undef RETURN_IF_SET
    return NULL;
}

// Rejects the fields that belong to the software which Shoal keeps at `level`.
static bool check_level_fields(Shoal__Level level, const command_t *command, error_info_t *error) {
    if (level == LEVEL(AGENT))
        return command_validate_no_answer(command, error);
    if (command->n_wires)
        return error_set_bad_input(
            error, "expected no command.wires, which only the agent level may send; found %zu",
            command->n_wires);
    bool is_policy = level == LEVEL(POLICY);
    const char *field = is_policy ? find_unsupported_policy_field(command)
                                  : find_unsupported_behaviour_field(command);
    if (!field)
        return true;
    return error_set_bad_input(
        error, "expected no %s at the %s", field,
        is_policy ? "policy level, which sets only answer.actions, answer.posts, "
                    "command.transmissions and command.notes"
                  : "behaviour level, which sets controls and sends messages as answer.posts");
}

static bool check_command(const user_controller_t *controller, const observation_t *observation,
                          const command_t *command, error_info_t *error) {
    if (command->tick != observation->tick || command->seat != controller->briefing->seat)
        return error_set_bad_input(
            error, "expected command.tick %llu and command.seat %u, found %llu and %u",
            (unsigned long long)observation->tick, controller->briefing->seat,
            (unsigned long long)command->tick, command->seat);
    if (!check_level_fields(controller->level, command, error) ||
        !command_validate(command, controller->briefing, error))
        return false;
    return !command->answer || check_posts(controller, command->answer, error);
}

const command_t *user_controller_decide(user_controller_t *controller,
                                        const observation_t *observation) {
    const command_t *command = controller->decide(controller, observation);
    error_info_t validation_error;
    if (!command || check_command(controller, observation, command, &validation_error))
        return command;
    user_controller_fail(controller, "gave an invalid command at %.10g s: %s", observation->time_s,
                         validation_error.message);
    return NULL;
}
