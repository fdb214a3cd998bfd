// Creates the world, advances it by one tick at a time, and computes the result of the run.
#include "world/world.h"

#include "world/objects/spatial_index.h"
#include "world/world_internal.h"

static void create_sensor_instances(world_t *world, uint64_t seed) {
    size_t count = world->state.vehicle_count * sensor_count;
    world->sensor_instances = ARENA_NEW(world->arena, sensor_instance_t, count);
    world->sample_ticks = ARENA_NEW(world->arena, int64_t, count);
    for (size_t i = 0; i < count; i++) {
        size_t address = i / sensor_count;
        const vehicle_config_t *vehicle = &world->config->vehicles.items[address];
        const sensor_t *sensor = sensor_registry[i % sensor_count];
        world->sensor_instances[i] = (sensor_instance_t){
            .settings = vehicle->group->sensor_settings[i % sensor_count],
            .state = arena_alloc(world->arena, 1, sensor->state_size),
            .vehicle = address,
            .rng = rng_create_stream(seed, sensor->name, vehicle->id),
            .inbox = &world->participants[address].inbox,
            .world_state = &world->state,
            .leader = leader_follower_get_leader(&world->config->follow, &world->state),
            .events = &world->events};
        world->sample_ticks[i] = sensor->sample ? 0 : INT64_MAX;
    }
}

static bool create_chart(world_t *world, uint64_t seed, const settings_scope_t *error_scope) {
    const world_config_t *config = world->config;
    world->state.chart = (chart_t){.area = box_from_settings(&config->area),
                                   .search_area = box_from_settings(&config->search_area),
                                   .seabed = config->ocean.seabed,
                                   .clearance_m = config->ocean.bathymetry.clearance_m,
                                   .projection = config->ocean.projection};
    obstacle_generator_t generator = world_config_make_obstacle_generator(config);
    generator.scope = error_scope;
    return obstacle_generator_fill_chart(&generator, world->arena, seed, &world->state.chart);
}

// Creates the vehicles and then the objects, which are placed clear of them.
static bool create_bodies(world_t *world, uint64_t seed, const settings_scope_t *error_scope) {
    arena_t *arena = world->arena;
    const world_config_t *config = world->config;
    world_state_t *state = &world->state;
    object_spec_list_t specs =
        object_config_build_specs(arena, &config->target, &config->noise_sources);
    state->vehicle_count = config->vehicles.count;
    state->body_count = state->vehicle_count + specs.count;
    state->bodies = ARENA_NEW(arena, body_t, state->body_count);
    state->spatial_index = spatial_index_new(arena, state);
    world->dynamics = dynamics_new(arena, &config->vehicles, &config->ocean, state);
    world->objects = scripted_objects_new(arena, specs, seed, state);
    for (size_t i = 0; i < state->body_count; i++)
        state->bodies[i].rng_key = rng_create_stream(0, "body", state->bodies[i].id).key;
    const body_t *grounded_body = scripted_objects_find_grounded_body(state);
    if (grounded_body)
        return REJECT(error_scope, config->search_area,
                      "expected charted water deeper than %g m for `%s` to start in",
                      grounded_body->depth_m, grounded_body->id);
    return true;
}

// Returns an upper bound on the speed over the ground of any vehicle or noise source.
static double compute_max_speed_mps(const world_config_t *config) {
    double max_mps = config->noise_sources.speed_kn * KNOT_MPS;
    double current_mps = config->ocean.max_current_mps;
    for (size_t i = 0; i < config->groups.count; i++) {
        // Full reverse thrust drives a hull faster than full ahead, since it meets no inflow.
        const vehicle_group_t *group = &config->groups.items[i];
        max_mps = max_double(max_mps, 2 * group->hull.max_speed_mps + current_mps);
    }
    return max_mps;
}

static void create_evaluation(world_t *world, uint64_t seed) {
    const world_config_t *config = world->config;
    route_source_t route_source = config->route_source;
    const route_goal_t *routes =
        route_source.list_routes
            ? route_source.list_routes(route_source.context, world->arena, seed)
            : NULL;
    world->evaluator_context =
        (evaluator_context_t){.arena = world->arena,
                              .state = &world->state,
                              .observer = &world->observer,
                              .events = &world->events,
                              .vehicles = &config->vehicles,
                              .goal = &config->goal,
                              .follow = &config->follow,
                              .routes = routes,
                              .max_speed_mps = compute_max_speed_mps(config)};
    world->evaluation = evaluation_new(&world->evaluator_context, config->evaluator_settings,
                                       config->requirements, config->duration_s);
}

world_t *world_new(arena_t *arena, const world_config_t *config, uint64_t seed,
                   error_info_t *error) {
    world_t *world = ARENA_NEW(arena, world_t, 1);
    *world = (world_t){.arena = arena, .config = config, .digest = digest_new(arena)};
    world_state_t *state = &world->state;
    *state = (world_state_t){.tick = -1, .step_s = config->step_s};
    const settings_scope_t *error_scope = settings_redirect_errors(arena, config->scope, error);
    if (!create_chart(world, seed, error_scope) || !create_bodies(world, seed, error_scope))
        return NULL;
    for (size_t i = 0; i < config->faults.count; i++)
        fault_schedule_add(arena, &world->faults, &config->faults.items[i], 0);
    channel_dependencies_t dependencies = {&config->channel,       state,         &world->faults,
                                           &world->observer,       world->digest, world,
                                           world_deliver_reception};
    world->channel = channel_new(arena, dependencies, seed);
    world->environment_update = environment_update_new(
        arena, &config->ocean, config->channel.frequency_khz, config->duration_s, state,
        world->dynamics, &world->observer, &world->events);
    world->energy = energy_new(arena, &config->vehicles, &config->channel, state, world->dynamics,
                               world->channel, &world->observer, &world->events);
    create_evaluation(world, seed);
    world_create_participants(world);
    create_sensor_instances(world, seed);
    return world;
}

void world_set_observer(world_t *world, world_observer_t observer) {
    world->observer = observer;
}

void world_set_sample_sink(world_t *world, sample_sink_t sample_sink) {
    world->rewards = rewards_new(&world->evaluator_context, sample_sink);
}

const char *world_get_stage_name(const world_t *world) {
    uint32_t stage_index = evaluation_get_stage_index(world->evaluation);
    return stage_index == NO_STAGE ? NULL : world->config->stages.names[stage_index];
}

const world_state_t *world_get_state(const world_t *world) {
    return &world->state;
}

const dynamics_batch_t *world_get_dynamics(const world_t *world) {
    return world->dynamics;
}

const evaluator_context_t *world_get_evaluator_context(const world_t *world) {
    return &world->evaluator_context;
}

const fault_schedule_t *world_get_faults(const world_t *world) {
    return &world->faults;
}

static void move_bodies(world_t *world) {
    const body_t *non_finite_body = dynamics_step(world->dynamics, &world->state);
    scripted_objects_step(world->objects, &world->state);
    for (size_t i = 0; i < world->state.objects.count; i++) {
        const body_t *body = world->state.objects.items[i].body;
        DIGEST_ADD(world->digest, body->position.north, body->position.east, body->heading_rad);
    }
    if (non_finite_body) {
        world->ended_by = RUN_END_ERROR;
        world->interruption =
            (reason_t){"non_finite_state",
                       arena_printf(world->arena, "the state of %s is not finite at tick %lld",
                                    non_finite_body->id, (long long)world->state.tick)};
    }
}

static void update_environment(world_t *world) {
    const char *reason = environment_update_step(world->environment_update);
    if (reason) {
        world->ended_by = RUN_END_ERROR;
        world->interruption = (reason_t){"no_ocean_data", reason};
    }
}

static void apply_faults(world_t *world) {
    if (!fault_schedule_step(&world->faults, &world->state, &world->observer))
        return;
    for (size_t i = 0; i < world->state.vehicle_count; i++)
        if (world_is_inactive(world, i))
            dynamics_cut_power(world->dynamics, i);
    for (size_t i = 0; i < world->state.vehicle_count * sensor_count; i++)
        world->sensor_instances[i].has_failed =
            fault_schedule_is_sensor_disabled(&world->faults, i / sensor_count, i % sensor_count);
    world->next_sample_tick = 0;
}

static void sample_sensors(world_t *world) {
    int64_t tick = world->state.tick;
    if (tick < world->next_sample_tick)
        return;
    world->next_sample_tick = INT64_MAX;
    for (size_t i = 0; i < world->state.vehicle_count * sensor_count; i++) {
        const sensor_instance_t *instance = &world->sensor_instances[i];
        if (instance->has_failed || world_is_inactive(world, instance->vehicle))
            continue;
        if (world->sample_ticks[i] <= tick) {
            world->sample_ticks[i] = sensor_registry[i % sensor_count]->sample(instance);
            size_t contact_count = instance->inbox->contacts.used_count;
            if ((contact_count && world->participants[instance->vehicle].wake_on_contact) ||
                contact_count >= INBOX_WAKE_THRESHOLD)
                world->wake_ticks[instance->vehicle] = 0;
        }
        if (world->sample_ticks[i] < world->next_sample_tick)
            world->next_sample_tick = world->sample_ticks[i];
    }
}

bool world_advance(world_t *world) {
    world_state_t *state = &world->state;
    assert(world->ended_by == RUN_END_NONE);
    state->tick++;
    state->time_s = (double)state->tick * state->step_s;
    world->due_count = 0;
    if (state->tick > 0)
        move_bodies(world);
    if (world->ended_by == RUN_END_NONE)
        update_environment(world);
    dynamics_add_to_digest(world->dynamics, world->digest);
    if (world->ended_by != RUN_END_NONE)
        return false;
    apply_faults(world);
    channel_step(world->channel);
    if (state->tick >= world->next_energy_tick)
        world->next_energy_tick = energy_step(world->energy);
    sample_sensors(world);
    world->ended_by = evaluation_step(world->evaluation);
    if (world->ended_by != RUN_END_NONE)
        return false;
    world_wake_participants(world);
    return true;
}

run_result_t world_finish(world_t *world, const char *abort_reason) {
    if (world->ended_by == RUN_END_NONE) {
        world->ended_by = RUN_END_ABORT;
        world->interruption =
            (reason_t){"aborted", abort_reason ? abort_reason : "stopped by the caller"};
    }
    channel_finish(world->channel);
    energy_finish(world->energy);
    const packet_counts_t *packet_counts = channel_get_packet_counts(world->channel);
    WORLD_EVENT_PUBLISH(
        &world->events, WORLD_EVENT_PACKET_TOTALS,
        .packets = {packet_counts->sent_count, packet_counts->fate_counts[FATE(DELIVERED)]});
    run_result_t result = {
        .score = evaluation_compute_score(world->evaluation, world->ended_by, world->interruption),
        .packet_counts = *packet_counts,
        .decision_count = world->decision_count,
        .tick = world->state.tick,
        .failsafe_ids = world->failsafe_ids,
        .sim_time_s = world->state.time_s,
        .reason = world->interruption.text,
        .evaluation = world->evaluation};
    if (result.score.is_goal_met && world->rewards)
        rewards_emit_terminal_samples(world->rewards);
    digest_format_hex(world->digest, result.digest);
    world_observer_emit_event(&world->observer, "end", "world",
                              outcome_names[result.score.outcome]);
    return result;
}
