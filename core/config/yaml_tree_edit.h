// Moves the nodes of a parsed YAML tree.
#pragma once

#include "core/config/yaml_tree.h"

// Makes `child`, which has no parent, the last child of the map or list `parent`.
void yaml_tree_append_node(yaml_tree_node_t *parent, yaml_tree_node_t *child);

// Removes the child `removed` from the map or list `parent`.
void yaml_tree_remove_node(yaml_tree_node_t *parent, const yaml_tree_node_t *removed);
