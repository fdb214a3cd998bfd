// libshoal-client: runs a user controller as a standalone participant.
#include "agents/controller_host/user_controller.h"
#include "proto/transport/participant.h"

static const shoal_controller_t *client_controller;

static void *create_controller(arena_t *arena, const briefing_t *briefing, error_info_t *error) {
    return plugin_controller_start(arena, client_controller, "the controller", briefing, error);
}

static const command_t *decide_command(void *controller, const observation_t *observation) {
    return user_controller_decide(controller, observation);
}

static void destroy_controller(void *state, const char *outcome) {
    user_controller_t *controller = state;
    controller->shutdown(controller, outcome);
}

int shoal_client_main(const shoal_controller_t *controller, int argc, char **argv) {
    client_controller = controller;
    const participant_t participant = {.role = SHOAL__ROLE__ROLE_AGENT,
                                       .name = "agent",
                                       .description = "Controls one vehicle of a running world.",
                                       .level = controller->level,
                                       .is_external = true,
                                       .create = create_controller,
                                       .decide = decide_command,
                                       .destroy = destroy_controller};
    return participant_main(&participant, argc, argv);
}
