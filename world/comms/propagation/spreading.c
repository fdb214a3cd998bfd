// Propagation along one straight path, with geometric spreading and absorption. The path has the
// mean sound speed and absorption of its endpoints.
#include "core/config/settings.h"
#include "world/comms/propagation/acoustics.h"
#include "world/comms/propagation/propagation.h"

enum { BISECTION_STEP_COUNT = 40 };

static double compute_gain(const propagation_link_t *link) {
    double absorption_db_per_km =
        (link->source.absorption_db_per_km + link->receiver.absorption_db_per_km) / 2;
    return acoustics_compute_path_gain(link->range_m, link->settings->spreading,
                                       absorption_db_per_km);
}

static propagation_delay_t compute_delay(const propagation_link_t *link) {
    double speed_mps = (link->source.sound_speed_mps + link->receiver.sound_speed_mps) / 2;
    return (propagation_delay_t){.delay_s = link->range_m / speed_mps,
                                 .effective_speed_mps = speed_mps};
}

static bool is_blocked(const propagation_link_t *link) {
    return chart_blocks_sound(link->chart, link->source.position, link->receiver.position);
}

static double compute_max_range_m(const propagation_settings_t *settings, double power_at_1m,
                                  double min_power, double min_absorption_db_per_km) {
    double low_m = 0, high_m = 10 * MAX_DISTANCE_M;
    for (int i = 0; i < BISECTION_STEP_COUNT; i++) {
        double middle_m = (low_m + high_m) / 2;
        double gain =
            acoustics_compute_path_gain(middle_m, settings->spreading, min_absorption_db_per_km);
        if (power_at_1m * gain > min_power)
            low_m = middle_m;
        else
            high_m = middle_m;
    }
    return high_m;
}

const propagation_model_t spreading_propagation = {.name = "spreading",
                                                   .compute_gain = compute_gain,
                                                   .compute_delay = compute_delay,
                                                   .is_blocked = is_blocked,
                                                   .compute_max_range_m = compute_max_range_m};
