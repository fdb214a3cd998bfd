#include "runner/scenario/controller_files.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

// Returns false unless `path` is a readable regular file.
static bool hash_file(const char *path, uint64_t *hash) {
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    XXH3_state_t *state = XXH3_createState();
    XXH3_64bits_reset(state);
    char block[1 << 16];
    ssize_t size;
    while ((size = read(descriptor, block, sizeof block)) > 0)
        XXH3_64bits_update(state, block, (size_t)size);
    *hash = XXH3_64bits_digest(state);
    XXH3_freeState(state);
    close(descriptor);
    return size == 0;
}

// Returns whether `name`, relative to `directory`, is a file. Groups often share their files, so
// each path is listed once.
static bool add_file(scenario_t *scenario, const char *key, const char *directory,
                     const char *name) {
    arena_t *arena = scenario->arena;
    input_list_t *inputs = &scenario->artifact_hashes;
    Shoal__Input input = SHOAL__INPUT__INIT;
    input.key = (char *)key;
    input.path = *name == '/' ? (char *)name : arena_printf(arena, "%s/%s", directory, name);
    for (size_t i = 0; i < inputs->count; i++)
        if (strcmp(inputs->items[i]->path, input.path) == 0)
            return true;
    if (!hash_file(input.path, &input.hash))
        return false;
    *LIST_PUSH(arena, *inputs) = arena_copy(arena, &input, sizeof input);
    return true;
}

// Adds the file that `word` names: as a path, or after `-m` as a Python module.
static bool add_word(scenario_t *scenario, const char *key, const char *directory, const char *word,
                     const char *previous_word) {
    if (strcmp(previous_word, "-m") != 0)
        return add_file(scenario, key, directory, word);
    char *module = arena_printf(scenario->arena, "%s", word);
    for (char *dot = strchr(module, '.'); dot; dot = strchr(dot, '.'))
        *dot = '/';
    return add_file(scenario, key, directory, arena_printf(scenario->arena, "%s.py", module)) ||
           add_file(scenario, key, directory,
                    arena_printf(scenario->arena, "%s/__main__.py", module)) ||
           add_file(scenario, key, directory, word);
}

// An argument that is not a file may contain some, as `--config=FILE` and a shell's script do.
static void add_command_files(scenario_t *scenario, size_t group_index, const Shoal__Guest *guest) {
    arena_t *arena = scenario->arena;
    for (size_t i = 0; i < guest->n_command; i++) {
        const char *key = arena_printf(arena, "vehicles.%zu.command.%zu", group_index, i);
        if (add_word(scenario, key, guest->directory, guest->command[i],
                     i ? guest->command[i - 1] : ""))
            continue;
        char *remainder = arena_printf(arena, "%s", guest->command[i]);
        const char *previous_word = "";
        for (size_t word_index = 0; remainder; word_index++) {
            const char *word = strsep(&remainder, " =;&|'\"");
            add_word(scenario, arena_printf(arena, "%s.%zu", key, word_index), guest->directory,
                     word, previous_word);
            previous_word = word;
        }
    }
}

void controller_files_collect(scenario_t *scenario) {
    const world_config_t *config = scenario->world;
    for (size_t seat = 0; seat < config->vehicles.count; seat++) {
        const vehicle_config_t *vehicle = &config->vehicles.items[seat];
        if (seat && vehicle->group == vehicle[-1].group)
            continue;
        const Shoal__Guest *guest = scenario->briefings[seat].guest;
        size_t group_index = (size_t)(vehicle->group - config->groups.items);
        if (*guest->plugin)
            add_file(scenario, arena_printf(scenario->arena, "vehicles.%zu.plugin", group_index),
                     guest->directory, guest->plugin);
        add_command_files(scenario, group_index, guest);
    }
}

bool controller_files_is_controller_input(const Shoal__Input *input) {
    return fnmatch("vehicles.+([0-9]).@(plugin|command.*)", input->key, FNM_EXTMATCH) == 0;
}

bool controller_files_verify(const input_list_t *inputs, error_info_t *error) {
    for (size_t i = 0; i < inputs->count; i++) {
        const Shoal__Input *input = inputs->items[i];
        uint64_t hash;
        if (controller_files_is_controller_input(input) &&
            (!hash_file(input->path, &hash) || hash != input->hash))
            return error_set_bad_input(error,
                                       "%s: %s has changed since the run began; restore it, or "
                                       "start the run again with --force",
                                       input->key, input->path);
    }
    return true;
}
