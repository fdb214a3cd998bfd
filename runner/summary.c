#include "runner/summary.h"

#include "core/version.h"

#include <inttypes.h>
#include <jansson.h>
#include <string.h>
#include <xxhash.h>

static json_t *stages_to_json(const score_t *score) {
    json_t *stages = json_array();
    for (const stage_span_t *span = score->stages.items;
         span < score->stages.items + score->stages.count; span++)
        json_array_append_new(stages, json_pack("{ss sf sf}", "name", span->name, "start_s",
                                                span->start_s, "end_s", span->end_s));
    return stages;
}

static json_t *names_to_json(const string_list_t *names) {
    json_t *list = json_array();
    for (size_t i = 0; i < names->count; i++)
        json_array_append_new(list, json_string(names->items[i]));
    return list;
}

static json_t *packets_to_json(const packet_counts_t *counts) {
    json_t *packets = json_pack("{sI}", "sent", (json_int_t)counts->sent_count);
    for (size_t outcome = 0; outcome < FATE_COUNT; outcome++)
        json_object_set_new(packets, fate_names[outcome],
                            json_integer((json_int_t)counts->fate_counts[outcome]));
    return packets;
}

static json_t *metrics_to_json(const metric_names_t *names, const double *values) {
    json_t *metrics = json_object();
    for (size_t i = 0; i < names->count; i++)
        if (!isnan(values[i]))
            json_object_set_new(metrics, names->items[i], json_real(values[i]));
    return metrics;
}

static json_t *vehicles_to_json(const vehicle_list_t *vehicles, const metric_names_t *names,
                                const evaluation_t *evaluation) {
    json_t *metrics_by_id = json_object();
    for (size_t i = 0; i < vehicles->count; i++) {
        double values[MAX_METRIC_COUNT];
        evaluation_get_vehicle_metrics(evaluation, names, i, values);
        json_object_set_new(metrics_by_id, vehicles->items[i].id, metrics_to_json(names, values));
    }
    return metrics_by_id;
}

static void add_hash(json_t *inputs, const char *key, uint64_t hash) {
    json_object_set_new(inputs, key, json_sprintf("%016" PRIx64, hash));
}

static json_t *inputs_to_json(const scenario_t *scenario, const char *scenario_yaml) {
    json_t *inputs = json_object();
    add_hash(inputs, "scenario.yaml", XXH3_64bits(scenario_yaml, strlen(scenario_yaml)));
    for (size_t i = 0; i < scenario->inputs.count; i++)
        add_hash(inputs, scenario->inputs.items[i]->key, scenario->inputs.items[i]->hash);
    for (size_t i = 0; i < scenario->artifact_hashes.count; i++)
        add_hash(inputs, scenario->artifact_hashes.items[i]->key,
                 scenario->artifact_hashes.items[i]->hash);
    return inputs;
}

const char *summary_to_json(arena_t *arena, const scenario_t *scenario, const char *scenario_yaml,
                            const run_result_t *result, double wall_time_s) {
    const score_t *score = &result->score;
    metric_names_t names = metric_get_names();
    json_t *summary =
        json_pack("{ss sb so* ss* ss}", "outcome", outcome_names[score->outcome], "goal_met",
                  score->is_goal_met, "reason", json_string(score->reason.text), "reason_category",
                  score->reason.category, "ended_by", run_end_names[score->ended_by]);
    json_object_update_new(
        summary,
        json_pack("{sI ss ss so sf sf sI sI so so so so so}", "seed",
                  (json_int_t)scenario->header->seed, "digest", result->digest, "version",
                  SHOAL_VERSION, "inputs", inputs_to_json(scenario, scenario_yaml), "sim_time_s",
                  result->sim_time_s, "wall_time_s", wall_time_s, "decisions",
                  (json_int_t)result->decision_count, "collisions",
                  (json_int_t)score->collision_count, "failsafe",
                  names_to_json(&result->failsafe_ids), "stages", stages_to_json(score), "packets",
                  packets_to_json(&result->packet_counts), "metrics",
                  metrics_to_json(&names, score->metrics), "vehicles",
                  vehicles_to_json(&scenario->world->vehicles, &names, result->evaluation)));
    char *json_text = json_dumps(summary, JSON_INDENT(2) | JSON_REAL_PRECISION(12));
    assert(json_text);
    const char *text = arena_printf(arena, "%s\n", json_text);
    free(json_text);
    json_decref(summary);
    return text;
}

static void print_message_metrics(FILE *out, const score_t *score) {
    double delivered_fraction = score_get_metric(score, "message_delivery");
    double latency_s = score_get_metric(score, "latency_p95_s");
    if (isnan(delivered_fraction))
        return;
    fprintf(out, "\nmessages delivered: %.1f%%", 100 * delivered_fraction);
    if (!isnan(latency_s))
        fprintf(out, ", 95%% of them within %.1f s", latency_s);
    fprintf(out, "; mean age of data at the leader: %.1f s", score_get_metric(score, "data_age_s"));
}

static void print_mission_metrics(FILE *out, const score_t *score) {
    double coverage = score_get_metric(score, "coverage");
    double energy_wh = score_get_metric(score, "energy_wh");
    double empty_battery_count = score_get_metric(score, "empty_batteries");
    double grounding_count = score_get_metric(score, "groundings");
    if (!isnan(coverage))
        fprintf(out, "\ncoverage: %.1f%% of the polygon's water, or %.3g square km", 100 * coverage,
                score_get_metric(score, "area_covered_km2"));
    if (energy_wh > 0)
        fprintf(out, "\nenergy: %.1f Wh", energy_wh);
    if (empty_battery_count > 0)
        fprintf(out, "; empty batteries: %.0f", empty_battery_count);
    if (grounding_count > 0)
        fprintf(out, "\nvehicles aground: %.0f", grounding_count);
}

void summary_print(FILE *out, const run_result_t *result, double wall_time_s) {
    const score_t *score = &result->score;
    for (const stage_span_t *span = score->stages.items;
         span < score->stages.items + score->stages.count; span++)
        fprintf(out, "  %-8s %8.1f to %8.1f s\n", span->name, span->start_s, span->end_s);
    fprintf(out, "%s at %.10g s, in %.2f s of wall time", outcome_names[score->outcome],
            result->sim_time_s, wall_time_s);
    if (wall_time_s >= 0.005)
        fprintf(out, " (%.0fx real time)", result->sim_time_s / wall_time_s);
    if (score->reason.text)
        fprintf(out, "\nreason: %s\ngoal met: %s", score->reason.text,
                score->is_goal_met ? "yes" : "no");
    fprintf(out, "\ncollisions: %zu; packets sent: %" PRIu64, score->collision_count,
            result->packet_counts.sent_count);
    double packet_delivery = score_get_metric(score, "packet_delivery");
    if (!isnan(packet_delivery))
        fprintf(out, ", heard by %.0f%% of the others", 100 * packet_delivery);
    print_message_metrics(out, score);
    print_mission_metrics(out, score);
    for (size_t i = 0; i < result->failsafe_ids.count; i++)
        fprintf(out, "%s%s", i ? ", " : "\nwent to failsafe: ", result->failsafe_ids.items[i]);
    fprintf(out, "\ndigest: %s\n", result->digest);
}
