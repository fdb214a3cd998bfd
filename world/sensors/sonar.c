// A forward-looking sector sonar, with misses, false alarms and noise that grows with range. It
// classifies a contact as a target, noise source or vehicle, but does not identify vehicles. It
// detects by slant range, and reports a contact's range and bearing in the horizontal plane.
#include "world/objects/noise.h"
#include "world/objects/spatial_index.h"
#include "world/sensors/sensor.h"

typedef struct {
    struct sonar_parameters {
        double range_m, sector_deg, ping_s, detection_probability, false_alarm_probability;
        double noise_share, noise_floor_m;
        bool sees_vehicles;
    } sonar;
    Shoal__Sonar spec;
} settings_t;

typedef struct {
    bool is_enabled;
} sonar_state_t;

static const setting_t parameter_keys[] = {
    KEY_DOUBLE("range_m", struct sonar_parameters, range_m, "1320", 1, MAX_DISTANCE_M,
               "Maximum slant range of a detection in ambient noise. It falls with the fourth root "
               "of the noise power."),
    KEY_DOUBLE("sector_deg", struct sonar_parameters, sector_deg, "120", 1, 360,
               "Full width of the sector, centred on the bow."),
    KEY_DOUBLE("ping_s", struct sonar_parameters, ping_s, "5", 0.01, 3600,
               "Interval between pings, rounded up to whole ticks."),
    KEY_DOUBLE("detection_probability", struct sonar_parameters, detection_probability, "0.8", 0, 1,
               "Probability that a ping detects each body in the sector."),
    KEY_DOUBLE("false_alarm_probability", struct sonar_parameters, false_alarm_probability, "0.01",
               0, 1,
               "Probability that a ping reports a false target, placed uniformly in the sector."),
    KEY_DOUBLE(
        "noise_share", struct sonar_parameters, noise_share, "0.02", 0, 1,
        "Standard deviation of a contact's position on each axis, as a fraction of its range."),
    KEY_DOUBLE("noise_floor_m", struct sonar_parameters, noise_floor_m, "2", 0, 1e4,
               "Minimum standard deviation of a contact's position."),
    KEY_BOOL("sees_vehicles", struct sonar_parameters, sees_vehicles, "true",
             "Whether the sonar detects other vehicles."),
    {0}};

static const setting_t keys[] = {
    KEY_GROUP("sonar", settings_t, sonar, parameter_keys,
              "Forward-looking sonar, which is off until the behaviour turns it on."),
    {0}};

static bool check_settings(const settings_scope_t *scope, void *bound_settings, double step_s) {
    (void)scope;
    settings_t *settings = bound_settings;
    const struct sonar_parameters *parameters = &settings->sonar;
    Shoal__Sonar *spec = &settings->spec;
    *spec = (Shoal__Sonar)SHOAL__SONAR__INIT;
    spec->range_m = parameters->range_m;
    spec->sector_deg = parameters->sector_deg;
    spec->ping_s = (double)time_to_tick_ceil(parameters->ping_s, step_s) * step_s;
    spec->detection_probability = parameters->detection_probability;
    spec->noise_share = parameters->noise_share;
    spec->noise_floor_m = parameters->noise_floor_m;
    return true;
}

static void write_config(void *settings, briefing_t *briefing) {
    briefing->sonar = &((settings_t *)settings)->spec;
}

static void apply_command(const sensor_instance_t *instance, const command_t *command) {
    if (command->sonar_case)
        ((sonar_state_t *)instance->state)->is_enabled = command->sonar_on;
}

// Inserts a contact in order of range, so that the order does not reveal which are false alarms.
static void add_contact(const sensor_instance_t *instance, const sector_t *sector, vec_t offset,
                        body_kind_t kind, double radius_m) {
    inbox_t *inbox = instance->inbox;
    contact_t *contact =
        message_pool_acquire(&inbox->contacts, inbox->arena, &shoal__contact__descriptor, 0);
    contact->time_s = instance->world_state->time_s;
    contact->kind = kind;
    contact->range_m = vec_length(offset);
    contact->bearing_deg = clear_negative_zero(
        degrees(maths_atan2(vec_cross(sector->forward, offset), vec_dot(sector->forward, offset))));
    contact->radius_m = radius_m;
    void **slot = &inbox->contacts.slots.items[inbox->contacts.used_count - 1];
    for (; slot > inbox->contacts.slots.items; slot--) {
        const contact_t *previous = slot[-1];
        if (previous->time_s < contact->time_s || previous->range_m <= contact->range_m)
            break;
        slot[0] = slot[-1];
    }
    *slot = contact;
}

// A body with a nonzero `radius_m` is in view if its circle intersects the sector.
static bool is_in_view(const sector_t *sector, vec_t edge_direction, vec_t offset,
                       double radius_m) {
    if (sector_contains(offset, sector->forward, sector->range_m + radius_m,
                        sector->cos_half_angle))
        return true;
    vec_t mirrored_offset = {vec_dot(sector->forward, offset),
                             fabs(vec_cross(sector->forward, offset))};
    return radius_m > 0 &&
           segment_distance((vec_t){0, 0}, vec_scale(edge_direction, sector->range_m),
                            mirrored_offset) < radius_m;
}

// An echo needs a direct path, so a ridge above both bodies hides one from the other.
static bool is_occluded(const chart_t *chart, const body_t *self, const body_t *body) {
    return chart_intersects_obstacle(chart, self->position, body->position, 0) ||
           !seabed_is_segment_clear(&chart->seabed, self->position, body->position,
                                    min_double(self->depth_m, body->depth_m), 0);
}

static void simulate_ping(const sensor_instance_t *instance, const settings_t *settings) {
    const struct sonar_parameters *parameters = &settings->sonar;
    const world_state_t *state = instance->world_state;
    const body_t *self = &state->bodies[instance->vehicle];
    vec_t edge_direction = vec_from_heading(radians(parameters->sector_deg / 2));
    sector_t sector = {self->position, vec_from_heading(self->heading_rad),
                       parameters->range_m / sqrt(sqrt(noise_compute_ratio(state, self))),
                       parameters->sector_deg < 360 ? edge_direction.north : -2};
    rng_t ping_rng = rng_fork(instance->rng, (uint64_t)state->tick);
    instance->inbox->ping_count++;
    WORLD_EVENT_PUBLISH(instance->events, WORLD_EVENT_PING, .vehicle = instance->vehicle,
                        .ping = {&sector, settings->spec.ping_s});

    const uint32_t *neighbour_indices = NULL;
    size_t neighbour_count = parameters->sees_vehicles
                                 ? spatial_index_query_radius(state->spatial_index, self->position,
                                                              sector.range_m, &neighbour_indices)
                                 : 0;
    for (size_t i = 0; i < neighbour_count + state->objects.count; i++) {
        const body_t *body = i < neighbour_count ? &state->bodies[neighbour_indices[i]]
                                                 : state->objects.items[i - neighbour_count].body;
        vec_t offset = vec_sub(body->position, self->position);
        if (body == self || body->is_lost ||
            !is_in_view(&sector, edge_direction, offset, body->radius_m) ||
            body_get_slant_range_squared(self, body) > square(sector.range_m + body->radius_m))
            continue;
        rng_t rng = rng_fork(ping_rng, body->rng_key);
        if (!rng_bernoulli(&rng, parameters->detection_probability) ||
            is_occluded(&state->chart, self, body))
            continue;
        double noise_m = sonar_compute_noise_sd_m(
            &settings->spec, max_double(vec_length(offset), body_get_vertical_gap_m(self, body)));
        add_contact(instance, &sector, vec_add_scaled(offset, rng_normal_pair(&rng), noise_m),
                    body->kind, body->radius_m);
        if (body->kind == BODY(TARGET))
            WORLD_EVENT_PUBLISH(instance->events, WORLD_EVENT_TARGET_DETECTION,
                                .vehicle = instance->vehicle);
    }

    if (rng_bernoulli(&ping_rng, parameters->false_alarm_probability)) {
        double bearing_rad =
            radians(parameters->sector_deg) * rng_uniform_range(&ping_rng, -0.5, 0.5);
        vec_t offset = vec_scale(vec_from_heading(self->heading_rad + bearing_rad),
                                 sector.range_m * sqrt(rng_uniform(&ping_rng)));
        add_contact(instance, &sector, offset, BODY(TARGET), 0);
    }
}

static int64_t sample_sonar(const sensor_instance_t *instance) {
    const settings_t *settings = instance->settings;
    int64_t period_ticks = time_to_tick_ceil(settings->sonar.ping_s, instance->world_state->step_s);
    int64_t ticks_since_ping = instance->world_state->tick % period_ticks;
    if (((const sonar_state_t *)instance->state)->is_enabled && !ticks_since_ping)
        simulate_ping(instance, settings);
    return instance->world_state->tick + period_ticks - ticks_since_ping;
}

const sensor_t sonar_sensor = {.name = "sonar",
                               .keys = keys,
                               .settings_size = sizeof(settings_t),
                               .state_size = sizeof(sonar_state_t),
                               .check = check_settings,
                               .write_config = write_config,
                               .apply_command = apply_command,
                               .sample = sample_sonar};
