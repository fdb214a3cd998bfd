// The entry points of the subcommands of `shoal`.
#pragma once

#include "core/arena.h"

// Runs a subcommand, whose name is `argv[0]`. Returns false, with `error` set, on failure.
typedef bool command_main_t(arena_t *arena, int argc, char **argv, error_info_t *error);

command_main_t run_main, check_main, export_main, batch_main, formation_main, keys_main,
    replay_main, ctl_main, report_main, merge_main, compare_main, reproduce_main;
