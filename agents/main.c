// The entry point of shoal-agent, which controls one vehicle of a running world.
#include "agents/agent.h"
#include "proto/transport/participant.h"

#include <stdlib.h>

static agent_options_t base_options;
static const char *plugin_path, *shell_command;

// A controller named by --plugin or --command needs no --allow-code, since the user who started
// this process chose it.
static void *create_agent(arena_t *arena, const briefing_t *briefing, error_info_t *error) {
    Shoal__Guest spec = SHOAL__GUEST__INIT;
    char *arguments[] = {"sh", "-c", (char *)shell_command};
    if (shell_command) {
        spec.command = arguments;
        spec.n_command = COUNT_OF(arguments);
    } else if (plugin_path) {
        spec.plugin = arena_printf(arena, "%s%s", *plugin_path == '/' ? "" : "./", plugin_path);
    }
    agent_options_t options = base_options;
    options.controller_spec = guest_has_controller(&spec) ? &spec : NULL;
    agent_settings_t settings;
    if (!agent_read_settings(arena, briefing, &settings, error))
        return NULL;
    return agent_new(arena, briefing, &settings, options, error);
}

static const command_t *decide_command(void *agent, const observation_t *observation) {
    return agent_decide(agent, observation);
}

static void destroy_agent(void *agent, const char *outcome) {
    agent_shutdown(agent, outcome);
}

static bool apply_options(participant_t *participant, double timeout_s, error_info_t *error) {
    base_options.timeout_s = timeout_s;
    participant->is_external = plugin_path || shell_command;
    if (plugin_path && shell_command)
        return error_set_bad_input(error, "give --plugin or --command, not both");
    return true;
}

int main(int argc, char **argv) {
    const option_t options[] = {
        ALLOW_CODE_OPTION(base_options.allow_code),
        {"plugin", "FILE", "load the controller from this plugin", .string = &plugin_path},
        {"command", "LINE", "start the controller with this shell command line",
         .string = &shell_command},
        {0}};
    const participant_t agent = {.role = SHOAL__ROLE__ROLE_AGENT,
                                 .name = "agent",
                                 .description = "Controls one vehicle of a running world.",
                                 .options = options,
                                 .prepare = apply_options,
                                 .create = create_agent,
                                 .decide = decide_command,
                                 .destroy = destroy_agent};
    return participant_main(&agent, argc, argv);
}
