#include "agents/behaviours/control_period.h"

#include "core/config/settings_scope.h"

bool control_period_check(const settings_scope_t *scope, const agent_context_t *agent,
                          double *period_s, const char *period_name) {
    const briefing_t *briefing = agent->briefing;

    // A recording must load exactly as it ran.
    if (briefing->step_s <= *period_s || scope->options.has_resolved_paths)
        return true;

    // A node without a line number comes from a command-line override.
    const yaml_tree_node_t *step_node = yaml_tree_find_child(scope->map, "step_s");
    if (scope->options.is_version_1 && (!step_node || step_node->line)) {
        error_info_t notice;
        settings_scope_report_error(
            settings_redirect_errors(agent->arena, scope, &notice), "step_s",
            arena_printf(agent->arena,
                         "exceeds a control period (%s), which is raised from %g s to %g s",
                         period_name, *period_s, briefing->step_s));
        *LIST_PUSH(agent->arena, *agent->notices) =
            arena_printf(agent->arena, "%s", notice.message);
        *period_s = briefing->step_s;
        return true;
    }
    return settings_scope_report_error(
        scope, "step_s",
        arena_printf(agent->arena,
                     "expected at most the control period of %s, which is %g s (%s); found %g",
                     briefing->ids[briefing->seat], *period_s, period_name, briefing->step_s));
}
