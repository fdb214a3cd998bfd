// Parses YAML into a tree of scalars, lists and maps. Each node records its source file and line.
#pragma once

#include "core/arena.h"

enum {
    YAML_TREE_MAX_BYTES = 16 << 20,
    YAML_TREE_MAX_NODES = 2000000,
    YAML_TREE_MAX_DEPTH = 32,
};

typedef enum { YAML_TREE_SCALAR, YAML_TREE_LIST, YAML_TREE_MAP } yaml_tree_kind_t;

typedef struct yaml_tree_node {
    yaml_tree_kind_t kind;
    const char *key;  // within a map
    const char *text; // of a scalar; NULL for YAML's null
    struct yaml_tree_node *first_child, *last_child, *next_sibling;
    size_t child_count;
    const char *origin; // a file's name, or the flag that set the value; NULL for a default
    size_t line;        // 1-based; 0 for a flag
    bool is_consumed;   // by a table of settings
} yaml_tree_node_t;

// Parses `size` bytes of `text`; errors name `origin` as the file. Resolves aliases and merges, and
// rejects duplicate keys. Empty text gives a null scalar. Returns NULL on error.
yaml_tree_node_t *yaml_tree_parse(arena_t *arena, const char *origin, const char *text, size_t size,
                                  error_info_t *error);

// Applies `assignment`, of the form KEY=VALUE with a dotted key and a YAML value, to `root`.
bool yaml_tree_apply_override(arena_t *arena, yaml_tree_node_t *root, const char *assignment,
                              error_info_t *error);

// Returns the value of `key`, or NULL if it is absent or if `map` is NULL or not a map.
yaml_tree_node_t *yaml_tree_find_child(const yaml_tree_node_t *map, const char *key);
void yaml_tree_remove_child(yaml_tree_node_t *map, const char *key);

static inline bool yaml_tree_is_null(const yaml_tree_node_t *node) {
    return node->kind == YAML_TREE_SCALAR && !node->text;
}
