#include "proto/briefing.h"

#include <string.h>

settings_scope_t *briefing_open_settings(arena_t *arena, const briefing_t *briefing,
                                         error_info_t *error) {
    const char *text = briefing->settings_yaml;
    yaml_tree_node_t *root = yaml_tree_parse(arena, "the briefing", text, strlen(text), error);
    if (!root)
        return NULL;
    settings_scope_t *scope = settings_open(arena, root, error);

    // The format of settings_yaml belongs to the protocol, and has `order: []` for the default.
    settings_set_options(scope, (settings_options_t){.is_version_1 = true});
    return scope;
}

int64_t briefing_find_address(const briefing_t *briefing, const char *id) {
    for (size_t i = 0; i < briefing->n_ids; i++)
        if (strcmp(briefing->ids[i], id) == 0)
            return (int64_t)i;
    return -1;
}

int briefing_find_rank(const briefing_t *briefing, uint32_t address) {
    for (size_t rank = 0; rank < briefing->n_team; rank++)
        if (briefing->team[rank] == address)
            return (int)rank;
    return -1;
}
