#include "world/faults/live_fault.h"

enum { MAX_SETTINGS = 32 };

const fault_t *live_fault_parse(arena_t *arena, const vehicle_list_t *vehicles,
                                const stage_list_t *stages, const Shoal__Intervention *intervention,
                                error_info_t *error) {
    yaml_tree_node_t *map = ARENA_NEW(arena, yaml_tree_node_t, 1);
    *map = (yaml_tree_node_t){.kind = YAML_TREE_MAP, .origin = "the fault"};
    if (intervention->n_settings > MAX_SETTINGS) {
        error_set_bad_input(error, "a fault has at most %d keys; got %zu", MAX_SETTINGS,
                            intervention->n_settings);
        return NULL;
    }
    for (size_t i = 0; i < intervention->n_settings; i++)
        if (!yaml_tree_apply_override(arena, map, intervention->settings[i], error))
            return NULL;
    for (yaml_tree_node_t *node = map->first_child; node; node = node->next_sibling)
        node->origin = map->origin;

    settings_scope_t *scope = settings_open(arena, map, error);
    fault_t *fault = settings_bind(scope, fault_keys, sizeof *fault);
    if (!fault || !fault_bind(fault, scope) || !settings_close(scope) ||
        !fault_resolve_stage(fault, stages) || !fault_check(arena, fault, vehicles))
        return NULL;
    if (fault->stage_index <= NO_STAGE)
        return fault;
    REJECT(scope, fault->stage_index, "expected no stage, since a live fault counts from now");
    return NULL;
}
