// Short-range sensors that measure the range and bearing of a formation's leader: cameras and, with
// other parameters, laser detectors and echo sounders. They produce no false detections.
#include "world/sensors/sensor.h"

enum { MAX_CAMERAS = 64 };

typedef struct {
    const char *name;
    double range_m, field_deg, every_s, range_max_m, bearing_max_deg;
} camera_preset_t;

typedef struct {
    int kind;
    double mount_deg, range_m, field_deg, every_s, range_max_m, bearing_max_deg;

    // Derived by check_settings.
    int64_t period_ticks;
    vec_t axis;
    double cos_half_angle;
} camera_t;

typedef struct {
    LIST_OF(camera_t) cameras;
} settings_t;

// The camera's parameters are from the leader-follower paper. The others are assumed.
static const camera_preset_t presets[] = {{"camera", 5, 120, 1, 1, 5},
                                          {"laser", 15, 120, 0.5, 0.5, 1},
                                          {"echo_sounder", 20, 30, 0.5, 0.1, 15},
                                          {0}};

static const setting_t camera_keys[] = {
    KEY_DOUBLE("mount_deg", camera_t, mount_deg, "0", -180, 180,
               "Bearing of the sensor's axis, relative to the bow."),
    KEY_CHOICE("kind", camera_t, kind, "camera", presets,
               "Preset that supplies the defaults of the sensor's other keys."),
    KEY_DOUBLE("range_m", camera_t, range_m, UNSET, 0.1, MAX_DISTANCE_M,
               "Maximum slant range of a detection."),
    KEY_DOUBLE("field_deg", camera_t, field_deg, UNSET, 1, 360, "Full width of the field of view."),
    KEY_DOUBLE("every_s", camera_t, every_s, UNSET, 0.01, 3600,
               "Interval between frames, rounded up to whole ticks."),
    KEY_DOUBLE("range_max_m", camera_t, range_max_m, UNSET, 0, 1e4,
               "Bound of the uniform error in a measured range."),
    KEY_DOUBLE("bearing_max_deg", camera_t, bearing_max_deg, UNSET, 0, 180,
               "Bound of the uniform error in a measured bearing."),
    {0}};

static const setting_t keys[] = {
    KEY_LIST("cameras", settings_t, cameras, UNSET, camera_keys,
             "Sensors that measure the range and bearing of a formation's leader."),
    {0}};

static bool check_settings(const settings_scope_t *scope, void *bound_settings, double step_s) {
    settings_t *settings = bound_settings;
    if (settings->cameras.count > MAX_CAMERAS)
        return REJECT(scope, settings->cameras, "expected at most %d, found %zu", MAX_CAMERAS,
                      settings->cameras.count);
    for (size_t i = 0; i < settings->cameras.count; i++) {
        camera_t *camera = &settings->cameras.items[i];
        const camera_preset_t *preset = &presets[camera->kind];
        settings_apply_default(&camera->range_m, preset->range_m);
        settings_apply_default(&camera->field_deg, preset->field_deg);
        settings_apply_default(&camera->every_s, preset->every_s);
        settings_apply_default(&camera->range_max_m, preset->range_max_m);
        settings_apply_default(&camera->bearing_max_deg, preset->bearing_max_deg);
        camera->period_ticks = time_to_tick_ceil(camera->every_s, step_s);
        camera->axis = vec_from_heading(radians(camera->mount_deg));
        camera->cos_half_angle =
            camera->field_deg < 360 ? vec_from_heading(radians(camera->field_deg / 2)).north : -2;
    }
    return true;
}

static void add_sighting(const sensor_instance_t *instance, const camera_t *camera, vec_t offset,
                         rng_t rng) {
    inbox_t *inbox = instance->inbox;
    contact_t *contact =
        message_pool_acquire(&inbox->contacts, inbox->arena, &shoal__contact__descriptor, 0);
    contact->time_s = instance->world_state->time_s;
    contact->leader = true;
    contact->range_m =
        max_double(vec_length(offset) + rng_uniform_symmetric(&rng, camera->range_max_m), 0);
    contact->bearing_deg = clear_negative_zero(degrees(wrap_rad(
        vec_bearing(offset) + radians(rng_uniform_symmetric(&rng, camera->bearing_max_deg)))));
    contact->range_sd_m = rng_combine_sd(0, camera->range_max_m);
    contact->bearing_sd_deg = rng_combine_sd(0, camera->bearing_max_deg);
}

static int64_t sample_cameras(const sensor_instance_t *instance) {
    const settings_t *settings = instance->settings;
    const world_state_t *state = instance->world_state;
    const body_t *self = &state->bodies[instance->vehicle], *leader = instance->leader;
    int64_t next_tick = INT64_MAX;
    if (!settings->cameras.count || !leader || leader == self)
        return next_tick;

    vec_t offset = vec_rotate_inverse(vec_sub(leader->position, self->position),
                                      vec_from_heading(self->heading_rad));
    bool is_occluded =
        leader->is_lost || chart_blocks_sound(&state->chart, self->position, leader->position);
    bool is_in_any_view = false;
    for (size_t i = 0; i < settings->cameras.count; i++) {
        const camera_t *camera = &settings->cameras.items[i];
        int64_t ticks_since_frame = state->tick % camera->period_ticks;
        int64_t next_frame_tick = state->tick - ticks_since_frame + camera->period_ticks;
        if (next_frame_tick < next_tick)
            next_tick = next_frame_tick;
        if (is_occluded || body_get_slant_range_squared(self, leader) > square(camera->range_m) ||
            !sector_contains(offset, camera->axis, camera->range_m, camera->cos_half_angle))
            continue;
        is_in_any_view = true;
        if (!ticks_since_frame)
            add_sighting(instance, camera, offset,
                         rng_fork(rng_fork(instance->rng, (uint64_t)state->tick), i));
    }
    WORLD_EVENT_PUBLISH(instance->events, WORLD_EVENT_CAMERA_FRAME, .vehicle = instance->vehicle,
                        .is_leader_in_view = is_in_any_view);
    return next_tick;
}

const sensor_t camera_sensor = {.name = "camera",
                                .keys = keys,
                                .settings_size = sizeof(settings_t),
                                .check = check_settings,
                                .sample = sample_cameras};
