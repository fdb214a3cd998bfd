// Measures a vehicle's own position, depth, heading and speed, with white noise, bias and drift.
#include "world/sensors/sensor.h"

enum { POSITION_FIXED, POSITION_DEAD_RECKONED, POSITION_DOPPLER };

// The standard deviation of the current that a dead-reckoning vehicle is briefed to expect.
#define UNKNOWN_CURRENT_MPS 0.3

typedef struct {
    struct navigation_errors {
        int grade, position;
        double position_sd_m, depth_sd_m, heading_sd_deg, speed_sd_mps;
        double heading_max_deg, speed_max_mps, heading_bias_deg, speed_bias_mps;
        double heading_bias_sd_deg, speed_scale_sd, fix_every_s;
    } navigation;
    Shoal__Accuracy spec;
    bool has_fix_sender;
} settings_t;

typedef struct {
    double last_read_s;
    vec_t last_true_position; // The true position at `last_read_s`.
    vec_t drift;              // The accumulated dead-reckoning error.
    vec_t position_error;     // The error of the last reported position.
    bool is_error_unpublished;
    double heading_bias_deg, speed_scale_error; // Drawn once per vehicle.
} navigation_state_t;

typedef struct {
    const char *name;
    int position;
    double position_sd_m, heading_sd_deg, speed_sd_mps, heading_max_deg, speed_max_mps;
    double heading_bias_sd_deg, speed_scale_sd;
} navigation_grade_t;

static const navigation_grade_t grades[] = {
    {"standard", POSITION_FIXED, 1, 0.2, 0.02, 0, 0, 0, 0},
    {"accurate", POSITION_FIXED, 0.05, 0.1, 0.01, 0, 0, 0, 0},
    {"cheap", POSITION_DEAD_RECKONED, 0, 0, 0, 15, 0.3, 0, 0},
    {"compass", POSITION_DEAD_RECKONED, 0, 0.2, 0.02, 0, 0, 1, 0.02},
    {"dvl", POSITION_DOPPLER, 0, 0.2, 0.02, 0, 0, 1, 0.005},
    {0}};

static const char *const position_mode_names[] = {"fixed", "reckoned", "doppler", NULL};

static const setting_t error_keys[] = {
    KEY_CHOICE("grade", struct navigation_errors, grade, "standard", grades,
               "Preset that supplies the defaults of `position` and of the random errors in "
               "position, heading and speed."),
    KEY_CHOICE("position", struct navigation_errors, position, UNSET, position_mode_names,
               "Source of the position. `fixed` does not drift. `reckoned` integrates the heading "
               "and speed readings from launch, and ignores the current. `doppler` integrates the "
               "velocity over the ground."),
    KEY_DOUBLE("position_sd_m", struct navigation_errors, position_sd_m, UNSET, 0, 1e4,
               "Standard deviation of the position noise on each axis."),
    KEY_DOUBLE("heading_sd_deg", struct navigation_errors, heading_sd_deg, UNSET, 0, 90,
               "Standard deviation of the heading noise."),
    KEY_DOUBLE("speed_sd_mps", struct navigation_errors, speed_sd_mps, UNSET, 0, 10,
               "Standard deviation of the speed noise."),
    KEY_DOUBLE("heading_max_deg", struct navigation_errors, heading_max_deg, UNSET, 0, 180,
               "Bound of an additional uniform error in each heading reading."),
    KEY_DOUBLE("speed_max_mps", struct navigation_errors, speed_max_mps, UNSET, 0, 10,
               "Bound of an additional uniform error in each speed reading."),
    KEY_DOUBLE("heading_bias_sd_deg", struct navigation_errors, heading_bias_sd_deg, UNSET, 0, 90,
               "Standard deviation of the constant compass bias that is drawn for each vehicle."),
    KEY_DOUBLE("speed_scale_sd", struct navigation_errors, speed_scale_sd, UNSET, 0, 0.5,
               "Standard deviation of the constant fractional speed error that is drawn for each "
               "vehicle."),
    KEY_DOUBLE("fix_every_s", struct navigation_errors, fix_every_s, "0", 0, MAX_DURATION_S,
               "Interval at which the group's first vehicle broadcasts its position; 0 for never. "
               "Every vehicle that drifts corrects its own position by the range to that vehicle."),
    KEY_DOUBLE("depth_sd_m", struct navigation_errors, depth_sd_m, "0.05", 0, 100,
               "Standard deviation of the depth noise."),
    KEY_DOUBLE("heading_bias_deg", struct navigation_errors, heading_bias_deg, "0", -180, 180,
               "Constant compass bias, which also affects the autopilot."),
    KEY_DOUBLE("speed_bias_mps", struct navigation_errors, speed_bias_mps, "0", -10, 10,
               "Constant bias of the speed reading, which does not affect the autopilot."),
    {0}};

static const setting_t keys[] = {
    KEY_GROUP(
        "navigation", settings_t, navigation, error_keys,
        "Errors in the vehicle's measurements of its own position, depth, heading and speed."),
    {0}};

static bool check_settings(const settings_scope_t *scope, void *bound_settings, double step_s) {
    (void)scope;
    (void)step_s;
    settings_t *settings = bound_settings;
    struct navigation_errors *errors = &settings->navigation;
    const navigation_grade_t *grade = &grades[errors->grade];
    if (errors->position < 0)
        errors->position = grade->position;
    settings_apply_default(&errors->position_sd_m, grade->position_sd_m);
    settings_apply_default(&errors->heading_sd_deg, grade->heading_sd_deg);
    settings_apply_default(&errors->speed_sd_mps, grade->speed_sd_mps);
    settings_apply_default(&errors->heading_max_deg, grade->heading_max_deg);
    settings_apply_default(&errors->speed_max_mps, grade->speed_max_mps);
    settings_apply_default(&errors->heading_bias_sd_deg, grade->heading_bias_sd_deg);
    settings_apply_default(&errors->speed_scale_sd, grade->speed_scale_sd);

    Shoal__Accuracy *spec = &settings->spec;
    *spec = (Shoal__Accuracy)SHOAL__ACCURACY__INIT;
    spec->position_sd_m = errors->position_sd_m;
    spec->heading_sd_deg = rng_combine_sd(errors->heading_sd_deg, errors->heading_max_deg);
    spec->speed_sd_mps = rng_combine_sd(errors->speed_sd_mps, errors->speed_max_mps);
    spec->fix_every_s = errors->fix_every_s;
    if (errors->position != POSITION_FIXED) {
        spec->drift_sd_mps = errors->position == POSITION_DEAD_RECKONED ? UNKNOWN_CURRENT_MPS : 0;
        spec->drift_sd_share =
            radians(errors->heading_bias_sd_deg + fabs(errors->heading_bias_deg)) +
            errors->speed_scale_sd + 1e-3;
    }
    return true;
}

static void write_config(void *bound_settings, briefing_t *briefing) {
    settings_t *settings = bound_settings;
    if (!settings->has_fix_sender)
        settings->spec.fix_sender = briefing->seat;
    settings->has_fix_sender = true;
    briefing->accuracy = &settings->spec;
}

static void init_sensor_state(const sensor_instance_t *instance,
                              const struct navigation_errors *errors) {
    navigation_state_t *sensor_state = instance->state;
    rng_t rng = rng_fork(instance->rng, UINT64_MAX);
    vec_t normal_samples = rng_normal_pair(&rng);
    sensor_state->heading_bias_deg =
        errors->heading_bias_deg + errors->heading_bias_sd_deg * normal_samples.north;
    sensor_state->speed_scale_error = errors->speed_scale_sd * normal_samples.east;
    sensor_state->last_true_position = instance->world_state->bodies[instance->vehicle].position;
}

// Integrates the displacement over the ground, rotated by the compass bias and scaled by the speed
// error, and returns the accumulated drift. `noise_mps` is the noise of one reading per second.
static vec_t integrate_doppler_drift(const sensor_instance_t *instance, const body_t *body,
                                     vec_t noise_mps) {
    navigation_state_t *sensor_state = instance->state;
    vec_t displacement = vec_sub(body->position, sensor_state->last_true_position);
    vec_t measured_displacement = vec_scale(
        vec_rotate(displacement, vec_from_heading(radians(sensor_state->heading_bias_deg))),
        1 + sensor_state->speed_scale_error);
    sensor_state->drift =
        vec_add_scaled(vec_add(sensor_state->drift, vec_sub(measured_displacement, displacement)),
                       noise_mps, sqrt(instance->world_state->time_s - sensor_state->last_read_s));
    sensor_state->last_read_s = instance->world_state->time_s;
    sensor_state->last_true_position = body->position;
    return sensor_state->drift;
}

// Returns the accumulated drift, assuming a constant velocity error since the last reading.
static vec_t integrate_dead_reckoning_drift(const sensor_instance_t *instance, const body_t *body,
                                            const navigation_t *reading) {
    navigation_state_t *sensor_state = instance->state;
    const world_state_t *state = instance->world_state;
    vec_t measured_velocity =
        vec_scale(vec_from_heading(radians(reading->heading_deg)), reading->speed_mps);
    vec_t velocity_error = vec_add_scaled(
        measured_velocity, vec_sub(body->position, body->previous_position), -1 / state->step_s);
    sensor_state->drift = vec_add_scaled(sensor_state->drift, velocity_error,
                                         state->time_s - sensor_state->last_read_s);
    sensor_state->last_read_s = state->time_s;
    return sensor_state->drift;
}

// Normal draws are expensive, so those that would be multiplied by zero are skipped.
static vec_t draw_normal_pair_if(rng_t *rng, bool is_needed) {
    return is_needed ? rng_normal_pair(rng) : (vec_t){0, 0};
}

static void read_navigation(const sensor_instance_t *instance) {
    const struct navigation_errors *errors = &((const settings_t *)instance->settings)->navigation;
    const body_t *body = &instance->world_state->bodies[instance->vehicle];
    navigation_state_t *sensor_state = instance->state;
    if (!instance->world_state->tick)
        init_sensor_state(instance, errors);
    rng_t rng = rng_fork(instance->rng, (uint64_t)instance->world_state->tick);
    vec_t position_error =
        vec_scale(draw_normal_pair_if(&rng, errors->position_sd_m > 0), errors->position_sd_m);
    vec_t depth_heading_noise = rng_normal_pair(&rng);
    vec_t speed_noise = draw_normal_pair_if(&rng, errors->speed_sd_mps > 0);
    double heading_error_deg = sensor_state->heading_bias_deg +
                               errors->heading_sd_deg * depth_heading_noise.east +
                               rng_uniform_symmetric(&rng, errors->heading_max_deg);
    double speed_error_mps = errors->speed_bias_mps + errors->speed_sd_mps * speed_noise.north +
                             rng_uniform_symmetric(&rng, errors->speed_max_mps) +
                             sensor_state->speed_scale_error * body->speed_mps;

    navigation_t *reading = &instance->inbox->navigation;
    instance->inbox->compass_error_rad = radians(sensor_state->heading_bias_deg);
    reading->depth_m =
        clear_negative_zero(body->depth_m + errors->depth_sd_m * depth_heading_noise.north);
    reading->heading_deg = rad_to_compass_deg(body->heading_rad + radians(heading_error_deg));
    reading->speed_mps = clear_negative_zero(body->speed_mps + speed_error_mps);
    if (errors->position == POSITION_DEAD_RECKONED)
        position_error =
            vec_add(position_error, integrate_dead_reckoning_drift(instance, body, reading));
    if (errors->position == POSITION_DOPPLER)
        position_error =
            vec_add(position_error,
                    integrate_doppler_drift(
                        instance, body, vec_scale(rng_normal_pair(&rng), errors->speed_sd_mps)));
    reading->north_m = clear_negative_zero(body->position.north + position_error.north);
    reading->east_m = clear_negative_zero(body->position.east + position_error.east);
    sensor_state->position_error = position_error;
    sensor_state->is_error_unpublished = true;
}

// The error is that of the position the vehicle acts on, so it includes the command's correction.
static void publish_position_error(const sensor_instance_t *instance, const command_t *command) {
    navigation_state_t *sensor_state = instance->state;
    if (!sensor_state->is_error_unpublished)
        return;
    sensor_state->is_error_unpublished = false;
    vec_t position_error = sensor_state->position_error;
    const Shoal__Correction *correction = command->correction;
    if (correction)
        position_error = vec_add(position_error, (vec_t){correction->north_m, correction->east_m});
    WORLD_EVENT_PUBLISH(instance->events, WORLD_EVENT_POSITION_ERROR, .vehicle = instance->vehicle,
                        .position_error = position_error);
}

const sensor_t navigation_sensor = {.name = "navigation",
                                    .keys = keys,
                                    .settings_size = sizeof(settings_t),
                                    .state_size = sizeof(navigation_state_t),
                                    .check = check_settings,
                                    .write_config = write_config,
                                    .apply_command = publish_position_error,
                                    .write_observation = read_navigation};
