// Tests the ocean readers on unmodified published datasets. These are not in the repository, so a
// test is skipped if its file is missing.
#include "core/os/files.h"
#include "tests/support/simulation_fixture.h"
#include "world/environment/ocean.h"

#include <limits.h>
#include <string.h>

#define GEBCO_FILE "gebco_2020_n56.3_s55.2_w12.2_e13.1.nc"
#define GLORYS_FILE "GLORYS_NA_2012.nc"
#define GLOBAL_CURRENT_FILE "cmems_mod_glo_phy-cur_anfc_0.083deg_P1D-m_2024-01_1deg_5day.nc"

static const char *find_dataset_path(const char *file_name) {
    char path[PATH_MAX];
    if (!realpath(FORMAT("../shared/reference/ocean/%s", file_name), path))
        cr_skip_test("%s is not in ../shared/reference/ocean", file_name);
    return FORMAT("%s", path);
}

static double sample_dataset(const char *file_name, ocean_quantity_t quantity, double depth_m,
                             geodetic_position_t position) {
    const double point[AXIS_COUNT] = {0, depth_m, position.lat_deg, position.lon_deg};
    hyperslab_t hyperslab = {
        .path = find_dataset_path(file_name), .quantity = quantity, .start_s = NAN};
    for (int i = 0; i < AXIS_COUNT; i++)
        hyperslab.ranges[i] = (value_range_t){point[i], point[i]};
    error_info_t error;
    const grid_t *grid = hyperslab_read(get_test_arena(), &hyperslab, &error);
    cr_assert(grid, "%s", error.message);
    return grid_sample(grid, point);
}

static const char *format_drifter_scenario(const char *file_name, const char *ocean_yaml,
                                           double depth_m) {
    return FORMAT(
        "{duration_s: 1, step_s: 0.001, vehicles: [{model: drifter, start: {depth_m: %.9g}}], "
        "ocean: {depth_m: 4000, current: {file: '%s'}, %s}}",
        depth_m, find_dataset_path(file_name), ocean_yaml);
}

static double measure_eastward_drift_mps(const char *yaml) {
    simulation_fixture_t *fixture = fixture_open("%s", yaml);
    fixture_run_until(fixture, 0.001);
    return fixture->state->bodies[0].position.east / 0.001;
}

#define expect_load_error(yaml, expected_text)                                                     \
    cr_expect(strstr(fixture_get_load_error(yaml), expected_text), "%s",                           \
              fixture_get_load_error(yaml))

Test(ocean_datasets, gebco_elevation_is_read_as_land) {
    expect_near(sample_dataset(GEBCO_FILE, QUANTITY_SEABED_DEPTH, 0,
                               (geodetic_position_t){55.56875, 12.202083}),
                -22, 1e-3);
    const char *yaml =
        FORMAT("ocean: {origin: {lat_deg: 55.56875, lon_deg: 12.202083}, bathymetry: "
               "{file: '%s', cell_m: 40}}",
               find_dataset_path(GEBCO_FILE));
    expect_load_error(yaml, "starts on land, 22 m above the sea");
}

Test(ocean_datasets, glorys_unpacks_despite_a_stale_valid_max) {
    const char *origin_yaml = "origin: {lat_deg: 58.70833, lon_deg: -14.625}";
    expect_near(
        measure_eastward_drift_mps(format_drifter_scenario(
            GLORYS_FILE, FORMAT("%s, start_time: 2012-01-01T12:00Z", origin_yaml), 1069.04)),
        0.0128178, 1e-6);
    expect_load_error(
        format_drifter_scenario(GLORYS_FILE, FORMAT("%s, start_time: 2013-01-01", origin_yaml), 10),
        "covers 2012-01-01T12:00:00Z to 2012-12-31T12:00:00Z");
}

Test(ocean_datasets, glorys_rejects_a_position_on_land) {
    expect_load_error(format_drifter_scenario(
                          GLORYS_FILE,
                          "origin: {lat_deg: 57.041668, lon_deg: -4.625}, start_time: 2012-06-01",
                          10),
                      "fill values");
}

Test(ocean_datasets, global_file_interpolates_across_the_date_line) {
    const char *format = "origin: {lat_deg: -76.54166, lon_deg: %.9g}, start_time: 2024-01-13";
    double drift_mps[4];
    const double longitudes_deg[] = {-179.54167, 180.45833, 179.45833, 179.95833};
    for (int i = 0; i < 4; i++)
        drift_mps[i] = measure_eastward_drift_mps(
            format_drifter_scenario(GLOBAL_CURRENT_FILE, FORMAT(format, longitudes_deg[i]), 50));
    expect_near(drift_mps[0], -0.0927122, 1e-6);
    expect_near(drift_mps[1], drift_mps[0], 1e-12);
    expect_near(drift_mps[3], (drift_mps[0] + drift_mps[2]) / 2, 1e-6);
    cr_expect(fabs(drift_mps[2] - drift_mps[0]) > 1e-3);
}

Test(ocean_datasets, hycom_current_is_read_and_missing_component_is_rejected) {
    expect_near(sample_dataset("test_hycom.nc", QUANTITY_CURRENT_EAST, 2,
                               (geodetic_position_t){-11.64, 145.04}),
                -0.276, 1e-5);
    expect_load_error(
        format_drifter_scenario("test_hycom.nc", "origin: {lat_deg: -11.64, lon_deg: 145.04}", 2),
        "has no northward current");
}

Test(ocean_datasets, hycom_temperature_is_read_at_a_western_longitude) {
    expect_near(sample_dataset("expt_93_ts3z.nc4", QUANTITY_TEMPERATURE, 45,
                               (geodetic_position_t){32.8, -117.76}),
                12.705, 1e-3);
}

Test(ocean_datasets, roms_grid_is_rejected_with_a_reason) {
    const char *yaml = format_drifter_scenario("Nordic_subset_day1.nc",
                                               "origin: {lat_deg: 67.3, lon_deg: 14}", 10);
    expect_load_error(yaml, "curvilinear");
    expect_load_error(yaml, "terrain-following, as in ROMS");
}
