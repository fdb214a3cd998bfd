#include "cli/batch/scenario_cache.h"

#include <uv.h>

typedef struct {
    cached_scenario_t value; // first, so that a pointer to it is a pointer to the entry
    size_t reference_count;  // 0 if the entry is unused
    bool is_loaded;
} cache_entry_t;

struct scenario_cache {
    arena_t *arena;
    const sweep_plan_t *plan;
    LIST_OF(cache_entry_t *) entries; // at most one for each thread
    uv_mutex_t mutex;
    uv_cond_t load_finished;
};

scenario_cache_t *scenario_cache_new(const sweep_plan_t *plan) {
    arena_t *arena = arena_new();
    scenario_cache_t *cache = ARENA_NEW(arena, scenario_cache_t, 1);
    cache->arena = arena;
    cache->plan = plan;
    uv_mutex_init(&cache->mutex);
    uv_cond_init(&cache->load_finished);
    return cache;
}

void scenario_cache_destroy(scenario_cache_t **cache) {
    for (size_t i = 0; i < (*cache)->entries.count; i++)
        assert((*cache)->entries.items[i]->reference_count == 0);
    uv_cond_destroy(&(*cache)->load_finished);
    uv_mutex_destroy(&(*cache)->mutex);
    arena_t *arena = (*cache)->arena;
    arena_destroy(&arena);
    *cache = NULL;
}

// Returns the entry that is in use for `condition_index`, or else an empty one for it. The caller
// holds the mutex.
static cache_entry_t *find_or_add_entry(scenario_cache_t *cache, size_t condition_index) {
    cache_entry_t *unused_entry = NULL;
    for (size_t i = 0; i < cache->entries.count; i++) {
        cache_entry_t *entry = cache->entries.items[i];
        if (entry->reference_count == 0)
            unused_entry = entry;
        else if (entry->value.condition_index == condition_index)
            return entry;
    }
    if (!unused_entry) {
        unused_entry = ARENA_NEW(cache->arena, cache_entry_t, 1);
        *LIST_PUSH(cache->arena, cache->entries) = unused_entry;
    }
    *unused_entry = (cache_entry_t){.value.condition_index = condition_index};
    return unused_entry;
}

void scenario_cache_select(scenario_cache_t *cache, const cached_scenario_t **held,
                           size_t condition_index) {
    if (*held && (*held)->condition_index == condition_index)
        return;
    scenario_cache_release(cache, held);
    uv_mutex_lock(&cache->mutex);
    cache_entry_t *entry = find_or_add_entry(cache, condition_index);
    entry->reference_count++;
    if (entry->reference_count == 1) {
        uv_mutex_unlock(&cache->mutex);
        entry->value.scenario =
            sweep_plan_load_scenario(cache->plan, condition_index, &entry->value.error);
        uv_mutex_lock(&cache->mutex);
        entry->is_loaded = true;
        uv_cond_broadcast(&cache->load_finished);
    }
    while (!entry->is_loaded)
        uv_cond_wait(&cache->load_finished, &cache->mutex);
    uv_mutex_unlock(&cache->mutex);
    *held = &entry->value;
}

void scenario_cache_release(scenario_cache_t *cache, const cached_scenario_t **held) {
    cache_entry_t *entry = (cache_entry_t *)*held;
    if (!entry)
        return;
    uv_mutex_lock(&cache->mutex);
    entry->reference_count--;
    const scenario_t *unused_scenario = entry->reference_count == 0 ? entry->value.scenario : NULL;
    uv_mutex_unlock(&cache->mutex);
    scenario_destroy(&unused_scenario);
    *held = NULL;
}
