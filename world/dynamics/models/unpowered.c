// Nodes without propulsion: a buoy is moored, and a drifter moves with the water.
#include "core/config/settings.h"
#include "core/math/simd.h"
#include "world/dynamics/vehicle_model.h"

static void step_buoy(row_view_t rows, double step_s) {
    (void)step_s;
    simd_double_t north_mps = ROW_GET(rows, ROW_CURRENT_NORTH),
                  east_mps = ROW_GET(rows, ROW_CURRENT_EAST);
    ROW_SET(rows, ROW_SPEED, simd_sqrt(north_mps * north_mps + east_mps * east_mps));
}

static void init_buoy(row_view_t rows) {
    step_buoy(rows, 0);
}

static void step_drifter(row_view_t rows, double step_s) {
    ROW_SET(rows, ROW_NORTH, ROW_GET(rows, ROW_NORTH) + step_s * ROW_GET(rows, ROW_CURRENT_NORTH));
    ROW_SET(rows, ROW_EAST, ROW_GET(rows, ROW_EAST) + step_s * ROW_GET(rows, ROW_CURRENT_EAST));
}

const vehicle_model_t SIMD_NAME(buoy) = {.name = "buoy",
                                         .row_count = ROW_MODEL_SPECIFIC,
                                         .max_step_s = MAX_DURATION_S,
                                         .init_state = init_buoy,
                                         .step = step_buoy};
const vehicle_model_t SIMD_NAME(drifter) = {.name = "drifter",
                                            .row_count = ROW_MODEL_SPECIFIC,
                                            .max_step_s = MAX_DURATION_S,
                                            .step = step_drifter};
