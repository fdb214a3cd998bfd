// Measures how much of the search area the sonars' sectors have swept. In a survey, the survey
// evaluator reports this metric instead.
#include "world/evaluation/evaluator.h"

enum { CELLS_PER_SIDE = 50 }; // Along the search area's longer side.

enum { AREA_COVERED_KM2 };

static const char *const metric_names[] = {
    [AREA_COVERED_KM2] = "area_covered_km2",
    NULL,
};

typedef struct {
    const evaluator_context_t *context;
    raster_t raster;
    double *unswept_cells; // 1 for each cell that no sonar has swept; NULL before the first ping.
    double swept_cell_count;
} swept_area_t;

static void *create_swept_area(const evaluator_context_t *context, const void *settings) {
    (void)settings;
    if (context->goal->message.survey)
        return NULL;
    swept_area_t *area = ARENA_NEW(context->arena, swept_area_t, 1);
    area->context = context;
    return area;
}

static void allocate_cells(swept_area_t *area) {
    box_t bounds = area->context->state->chart.search_area;
    vec_t size = box_get_size(bounds);
    area->raster = raster_from_box(bounds, max_double(size.north, size.east) / CELLS_PER_SIDE);
    size_t cell_count = raster_get_cell_count(&area->raster);
    area->unswept_cells = ARENA_NEW(area->context->arena, double, cell_count);
    for (size_t i = 0; i < cell_count; i++)
        area->unswept_cells[i] = 1;
}

static void record_ping(void *instance, const world_event_t *event) {
    swept_area_t *area = instance;
    if (!area->unswept_cells)
        allocate_cells(area);
    if (area->swept_cell_count < (double)raster_get_cell_count(&area->raster))
        area->swept_cell_count +=
            raster_scale_sector(&area->raster, area->unswept_cells, *event->ping.sector, 0);
}

static void write_metrics(const void *instance, double *values) {
    const swept_area_t *area = instance;
    if (area->unswept_cells)
        values[AREA_COVERED_KM2] = area->swept_cell_count * square(area->raster.cell_m / 1000);
}

const evaluator_t search_area_evaluator = {
    .name = "search_area",
    .metric_names = metric_names,
    .create = create_swept_area,
    .on_event = {[WORLD_EVENT_PING] = record_ping},
    .write_metrics = write_metrics,
};
