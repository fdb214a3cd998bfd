#include "cli/formats/recording_export.h"

#include "cli/formats/geojson.h"
#include "core/csv_writer.h"
#include "core/geo/calendar.h"
#include "core/os/atomic_file.h"
#include "core/os/files.h"
#include "core/os/output_directory.h"
#include "proto/conversion/chart.h"
#include "proto/storage/message_strings.h"
#include "runner/recorded_run.h"

#include <string.h>

enum { OUTPUT_TRACKS, OUTPUT_PACKETS, OUTPUT_EVENTS, OUTPUT_GEOJSON, OUTPUT_COUNT };
enum { TIME_DECIMALS = 9, DECIMALS = 4, DEGREE_DECIMALS = 9 };

static const struct {
    const char *name, *header;
} output_specs[OUTPUT_COUNT] = {
    {"tracks.csv", "t_s,id,kind,north_m,east_m,depth_m,roll_deg,pitch_deg,heading_deg,speed_mps"},
    {"packets.csv", "sent_s,end_s,from,to,bytes,range_m,snr_db,outcome\n"},
    {"events.csv", "t_s,kind,id,detail\n"},
    {"tracks.geojson", ""},
};

typedef struct {
    arena_t *arena;
    const char *directory, *recording_path;
    atomic_file_t files[OUTPUT_COUNT];
    const Shoal__Run *run;
    chart_t chart;
    bool is_geojson_requested;
    geojson_t *geojson;
    double last_time_s;
} exporter_t;

// Writes the last columns of a row of tracks.csv: the latitude and longitude if the scenario has an
// origin, and `utc` if it has a start time.
static void write_georeference_columns(FILE *out, const projection_t *projection, vec_t position,
                                       const char *utc) {
    if (projection->has_origin) {
        geodetic_position_t geodetic = projection_to_geodetic(projection, position, NULL);
        csv_write_number(out, geodetic.lat_deg, DEGREE_DECIMALS, ',');
        csv_write_number(out, geodetic.lon_deg, DEGREE_DECIMALS,
                         projection->has_start_time ? ',' : '\n');
    }
    if (projection->has_start_time)
        fprintf(out, "%s\n", utc);
}

// Writes a row of tracks.csv for each body. Returns false if a column of `poses` has the wrong
// length.
static bool write_poses(exporter_t *exporter, const Shoal__Poses *poses) {
    FILE *out = exporter->files[OUTPUT_TRACKS].stream;
    const size_t column_lengths[] = {poses->n_north_m,  poses->n_east_m,    poses->n_depth_m,
                                     poses->n_roll_deg, poses->n_pitch_deg, poses->n_heading_deg,
                                     poses->n_speed_mps};
    for (size_t i = 0; i < COUNT_OF(column_lengths); i++)
        if (column_lengths[i] != exporter->run->n_ids)
            return false;
    const projection_t *projection = &exporter->chart.projection;
    char utc[DATE_BUFFER_BYTES] = "";
    if (projection->has_start_time)
        date_format_iso8601(utc, projection->start_time_s + poses->time_s);
    if (exporter->geojson)
        geojson_add_poses(exporter->geojson, poses);
    for (size_t i = 0; i < exporter->run->n_ids; i++) {
        csv_write_number(out, poses->time_s, TIME_DECIMALS, ',');
        csv_write_string(out, exporter->run->ids[i], ',');
        csv_write_string(out, body_kind_names[exporter->run->kinds[i]], ',');
        csv_write_number(out, poses->north_m[i], DECIMALS, ',');
        csv_write_number(out, poses->east_m[i], DECIMALS, ',');
        csv_write_number(out, poses->depth_m[i], DECIMALS, ',');
        csv_write_number(out, poses->roll_deg[i], DECIMALS, ',');
        csv_write_number(out, poses->pitch_deg[i], DECIMALS, ',');
        // A heading that would round to 360 is written as 0.
        csv_write_number(out, poses->heading_deg[i] < 359.99994 ? poses->heading_deg[i] : 0,
                         DECIMALS, ',');
        csv_write_number(out, poses->speed_mps[i], DECIMALS,
                         projection->has_origin || projection->has_start_time ? ',' : '\n');
        write_georeference_columns(out, projection, (vec_t){poses->north_m[i], poses->east_m[i]},
                                   utc);
    }
    exporter->last_time_s = poses->time_s;
    return true;
}

// Writes a row of packets.csv. Returns false if `passage` has an index or a fate out of range.
static bool write_packet_reception(const exporter_t *exporter, const Shoal__Passage *passage) {
    FILE *out = exporter->files[OUTPUT_PACKETS].stream;
    if (passage->sender >= exporter->run->n_ids || passage->receiver >= exporter->run->n_ids ||
        (unsigned)passage->fate >= FATE_COUNT)
        return false;
    csv_write_number(out, passage->sent_s, TIME_DECIMALS, ',');
    csv_write_number(out, passage->end_s, TIME_DECIMALS, ',');
    csv_write_string(out, exporter->run->ids[passage->sender], ',');
    csv_write_string(out, exporter->run->ids[passage->receiver], ',');
    csv_write_number(out, passage->size_bytes, 0, ',');
    csv_write_number(out, passage->range_m, DECIMALS, ',');
    csv_write_number(out, passage->level_case ? passage->snr_db : NAN, DECIMALS, ',');
    csv_write_string(out, fate_names[passage->fate], '\n');
    return true;
}

static void write_event(const exporter_t *exporter, const Shoal__Event *event) {
    FILE *out = exporter->files[OUTPUT_EVENTS].stream;
    csv_write_number(out, event->time_s, TIME_DECIMALS, ',');
    csv_write_string(out, event->kind, ',');
    csv_write_string(out, event->id, ',');
    csv_write_string(out, event->detail, '\n');
    if (exporter->geojson)
        geojson_add_event(exporter->geojson, event);
}

static bool restore_missing_file(const exporter_t *exporter, const char *name, const char *text,
                                 error_info_t *error) {
    const char *path = arena_printf(exporter->arena, "%s/%s", exporter->directory, name);
    return files_path_exists(path) || files_write_text(exporter->arena, path, text, error);
}

static bool report_damaged_recording(const exporter_t *exporter, error_info_t *error) {
    return error_set_bad_input(error, "%s is damaged after %.10g s", exporter->recording_path,
                               exporter->last_time_s);
}

static size_t get_output_count(const exporter_t *exporter) {
    return exporter->geojson ? OUTPUT_COUNT : OUTPUT_GEOJSON;
}

static bool open_outputs(exporter_t *exporter, mcap_reader_t *reader, error_info_t *error) {
    const Shoal__Run *run =
        recorded_run_read(exporter->arena, reader, exporter->recording_path, error);
    if (!run)
        return false;
    exporter->run = run;
    for (size_t i = 0; i < run->n_ids; i++)
        if (run->n_kinds != run->n_ids || (unsigned)run->kinds[i] > BODY(TARGET))
            return report_damaged_recording(exporter, error);
    const Shoal__Chart *chart = run->chart;
    if (!chart || !chart->area || !chart->search_area || chart->n_north_m != chart->n_weight ||
        chart->n_east_m != chart->n_weight || chart->n_radius_m != chart->n_weight)
        return report_damaged_recording(exporter, error);
    exporter->chart = chart_from_message(exporter->arena, chart);
    const projection_t *projection = &exporter->chart.projection;
    if (exporter->is_geojson_requested && !projection->has_origin)
        return error_set_bad_input(
            error, "--geojson: expected a run whose scenario has an ocean.origin, as in "
                   "`--set 'ocean.origin={lat_deg: 55.8, lon_deg: 12.7}'`");
    if (exporter->is_geojson_requested)
        exporter->geojson = geojson_new(exporter->arena, run, &exporter->chart);
    for (size_t i = 0; i < get_output_count(exporter); i++) {
        if (!atomic_file_open(
                &exporter->files[i], exporter->arena,
                arena_printf(exporter->arena, "%s/%s", exporter->directory, output_specs[i].name),
                error))
            return false;
        fputs(output_specs[i].header, exporter->files[i].stream);
    }
    fprintf(exporter->files[OUTPUT_TRACKS].stream, "%s%s\n",
            projection->has_origin ? ",lat_deg,lon_deg" : "",
            projection->has_start_time ? ",time" : "");
    return restore_missing_file(exporter, "scenario.yaml", recorded_run_get_editable_yaml(run),
                                error);
}

// Converts every message and commits the output files, even if the recording is truncated.
// What is salvaged from a corrupt one replaces no existing file.
static bool convert_recording(exporter_t *exporter, mcap_reader_t *reader, error_info_t *error) {
    topic_t topic;
    void *message;
    mcap_status_t status;
    while ((status = mcap_read_message(reader, ~(1U << TOPIC_COMMANDS), &topic, &message)) ==
           MCAP_OK) {
        if ((topic == TOPIC_TRUTH && !write_poses(exporter, message)) ||
            (topic == TOPIC_PACKETS && !write_packet_reception(exporter, message))) {
            status = MCAP_CORRUPT;
            break;
        }
        if (topic == TOPIC_EVENTS)
            write_event(exporter, message_strings_repair(exporter->arena, message));
        if (topic == TOPIC_SUMMARY &&
            !restore_missing_file(exporter, "summary.json", ((Shoal__Summary *)message)->json,
                                  error))
            return false;
    }
    if (exporter->geojson)
        geojson_write(exporter->geojson, exporter->files[OUTPUT_GEOJSON].stream);
    for (size_t i = 0; i < get_output_count(exporter); i++) {
        if (status == MCAP_CORRUPT && files_path_exists(exporter->files[i].path))
            continue;
        if (!atomic_file_commit(&exporter->files[i], error))
            return false;
        printf("%s\n", exporter->files[i].path);
    }
    if (!exporter->run->lists_packets)
        fputs(
            "shoal: packets.csv has no rows, since this run recorded only the totals in "
            "summary.json, "
            "as record.packets=auto does above 64 vehicles; run it with --set record.packets=all\n",
            stderr);
    if (status == MCAP_TRUNCATED)
        fprintf(stderr, "shoal: %s is unfinished; the exported files end at %.10g s\n",
                exporter->recording_path, exporter->last_time_s);
    if (status == MCAP_CORRUPT)
        return report_damaged_recording(exporter, error);
    return true;
}

bool recording_export_write_files(arena_t *arena, const char *directory, bool include_geojson,
                                  error_info_t *error) {
    exporter_t exporter = {.arena = arena,
                           .directory = directory,
                           .recording_path = arena_printf(arena, "%s/run.mcap", directory),
                           .is_geojson_requested = include_geojson};

    // The lock keeps a new run in `directory` from receiving the old run's tables.
    file_lock_t lock = {0};
    if (files_path_exists(exporter.recording_path) &&
        !output_directory_lock_update(&lock, arena, directory, error))
        return false;
    mcap_reader_t *reader = mcap_reader_open(exporter.recording_path, error);
    bool ok = reader && open_outputs(&exporter, reader, error) &&
              convert_recording(&exporter, reader, error);
    for (size_t i = 0; i < OUTPUT_COUNT; i++)
        atomic_file_discard(&exporter.files[i]);
    mcap_reader_close(&reader);
    file_lock_release(&lock);
    return ok;
}
