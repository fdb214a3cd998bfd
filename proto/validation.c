#include "proto/validation.h"

#include "core/config/settings.h"
#include "proto/acoustic/datagram.h"
#include "proto/command.h"

#include <string.h>

enum { MAX_EXPERIENCE_INPUT = 1000 };

static bool is_coordinator(const briefing_t *briefing) {
    return briefing->seat == briefing->n_ids;
}

// A vehicle may refer only to itself, and the coordinator to any vehicle.
static bool may_refer_to_vehicle(const briefing_t *briefing, uint32_t vehicle_index) {
    return is_coordinator(briefing) ? vehicle_index < briefing->n_ids
                                    : vehicle_index == briefing->seat;
}

static bool is_in_range(double value) {
    return fabs(value) <= MAX_DISTANCE_M;
}

static bool report_out_of_range(const char *field, double value, error_info_t *error) {
    return error_set_bad_input(error, "command.%s must be finite and within [-1e7, 1e7]; got %g",
                               field, value);
}

// A oneof's case is the number of the field that is set.
static const char *get_field_name(unsigned oneof_case) {
    const ProtobufCFieldDescriptor *field =
        protobuf_c_message_descriptor_get_field(&shoal__command__descriptor, oneof_case);
    return field ? field->name : "control";
}

static bool validate_controls(const command_t *command, const Shoal__Hull *hull,
                              error_info_t *error) {
    // The members of a oneof share their storage, so one name reads whichever is set.
    if (command->steer_case && !is_in_range(command->heading_deg))
        return report_out_of_range(get_field_name(command->steer_case), command->heading_deg,
                                   error);
    if (command->dive_case && !is_in_range(command->depth_m))
        return report_out_of_range(get_field_name(command->dive_case), command->depth_m, error);
    if (command->dive_case == SHOAL__COMMAND__DIVE_DEPTH_M && command->depth_m < 0)
        return error_set_bad_input(
            error, "command.depth_m must be at least 0, which is the surface; got %g",
            command->depth_m);
    if (command->drive_case && !is_in_range(command->speed_mps))
        return report_out_of_range(get_field_name(command->drive_case), command->speed_mps, error);
    bool uses_fin_controls = command->steer_case == SHOAL__COMMAND__STEER_RUDDER_DEG ||
                             command->dive_case == SHOAL__COMMAND__DIVE_STERN_DEG ||
                             command->drive_case == SHOAL__COMMAND__DRIVE_RPM;
    bool uses_percent_controls = command->steer_case == SHOAL__COMMAND__STEER_RUDDER_PCT ||
                                 command->drive_case == SHOAL__COMMAND__DRIVE_THRUST_PCT;
    if (hull->actuators == ACTUATORS(NONE) &&
        (command->steer_case || command->dive_case || command->drive_case))
        return error_set_bad_input(error, "a %s has no controls", hull->model);
    if (hull->actuators == ACTUATORS(FINS) && uses_percent_controls)
        return error_set_bad_input(
            error, "a %s accepts rudder_deg, stern_deg and rpm, not percentages", hull->model);
    if (hull->actuators == ACTUATORS(PERCENT) && uses_fin_controls)
        return error_set_bad_input(
            error, "a %s accepts rudder_pct and thrust_pct, not degrees or rpm", hull->model);
    return true;
}

static bool validate_transmissions(const command_t *command, const modem_t *modem,
                                   error_info_t *error) {
    for (size_t i = 0; i < command->n_transmissions; i++) {
        const Shoal__Transmission *packet = command->transmissions[i];
        if (!isfinite(packet->at_s))
            return error_set_bad_input(
                error, "command.transmissions[%zu].at_s must be finite; got %g", i, packet->at_s);
        if (packet->payload.len < 1 || packet->payload.len > modem->max_bytes)
            return error_set_bad_input(
                error, "expected a packet of 1 to %u bytes, the modem's limit, found %zu",
                modem->max_bytes, packet->payload.len);
    }
    return true;
}

static bool validate_item_counts(const command_t *command, error_info_t *error) {
    if (command->n_transmissions > MAX_COMMAND_ITEMS || command->n_wires > MAX_COMMAND_ITEMS ||
        command->n_notes > MAX_COMMAND_ITEMS)
        return error_set_bad_input(error,
                                   "command.transmissions, wires and notes must each have at most "
                                   "%d items; got %zu, %zu and %zu",
                                   MAX_COMMAND_ITEMS, command->n_transmissions, command->n_wires,
                                   command->n_notes);
    return true;
}

static bool validate_wires(const command_t *command, const briefing_t *briefing,
                           error_info_t *error) {
    for (size_t i = 0; i < command->n_wires; i++) {
        const wire_t *wire = command->wires[i];
        if (wire->payload.len > MAX_WIRE_BYTES)
            return error_set_bad_input(
                error, "command.wires[%zu].payload must be at most %d bytes; got %zu", i,
                MAX_WIRE_BYTES, wire->payload.len);
        if (!may_refer_to_vehicle(briefing, wire->vehicle))
            return error_set_bad_input(error,
                                       "command.wires[%zu]: seat %u has no wire to vehicle %u", i,
                                       briefing->seat, wire->vehicle);
    }
    return true;
}

static bool validate_notes(const command_t *command, error_info_t *error) {
    for (size_t i = 0; i < command->n_notes; i++) {
        size_t kind_bytes = strlen(command->notes[i]->kind);
        size_t detail_bytes = strlen(command->notes[i]->detail);
        if (kind_bytes > MAX_NOTE_BYTES || detail_bytes > MAX_NOTE_BYTES)
            return error_set_bad_input(
                error,
                "command.notes[%zu].kind and detail must each be at most %d bytes; got %zu and %zu",
                i, MAX_NOTE_BYTES, kind_bytes, detail_bytes);
    }
    return true;
}

static bool validate_postings(const command_t *command, const briefing_t *briefing,
                              error_info_t *error) {
    for (size_t i = 0; i < command->n_postings; i++) {
        const Shoal__Posting *posting = command->postings[i];
        if (posting->serial > DATAGRAM_MAX_SERIAL)
            return error_set_bad_input(error,
                                       "command.postings[%zu].serial must be at most %d; got %u", i,
                                       DATAGRAM_MAX_SERIAL, posting->serial);
        if (posting->to >= briefing->n_ids)
            return error_set_bad_input(
                error, "command.postings[%zu].to must be a vehicle address below %zu; got %u", i,
                briefing->n_ids, posting->to);
    }
    return true;
}

static bool validate_correction(const Shoal__Correction *correction, error_info_t *error) {
    if (correction && !is_in_range(correction->north_m))
        return report_out_of_range("correction.north_m", correction->north_m, error);
    if (correction && !is_in_range(correction->east_m))
        return report_out_of_range("correction.east_m", correction->east_m, error);
    return true;
}

bool experience_is_valid(const Shoal__Experience *experience) {
    bool is_valid = experience->n_inputs <= MAX_COMMAND_ITEMS &&
                    experience->n_actions <= MAX_COMMAND_ITEMS &&
                    fabs(experience->bearing_deg) <= 360 && experience->ring_m >= 0 &&
                    experience->ring_m <= MAX_DISTANCE_M;
    for (size_t i = 0; i < experience->n_inputs; i++)
        is_valid &= fabsf(experience->inputs[i]) <= MAX_EXPERIENCE_INPUT;
    for (size_t i = 0; i < experience->n_actions; i++)
        is_valid &= fabsf(experience->actions[i]) <= 1;
    return is_valid;
}

static bool validate_experience(const Shoal__Experience *experience, error_info_t *error) {
    if (experience && !experience_is_valid(experience))
        return error_set_bad_input(
            error,
            "command.experience must have at most %d inputs within [-%d, %d], at most %d actions "
            "within [-1, 1], bearing_deg within [-360, 360] and ring_m within [0, 1e7]",
            MAX_COMMAND_ITEMS, MAX_EXPERIENCE_INPUT, MAX_EXPERIENCE_INPUT, MAX_COMMAND_ITEMS);
    return true;
}

bool belief_validate(const command_t *command, const briefing_t *briefing, error_info_t *error) {
    const Shoal__Belief *belief = command->belief;
    if (belief && is_coordinator(briefing))
        return error_set_bad_input(error, "the coordinator must not set command.belief");
    if (belief && belief->leader > briefing->n_ids)
        return error_set_bad_input(error, "command.belief.leader must be at most %zu; got %u",
                                   briefing->n_ids, belief->leader);
    const Shoal__Plan *plan = command->plan;
    if (plan && !may_refer_to_vehicle(briefing, plan->vehicle))
        return error_set_bad_input(error,
                                   "command.plan: seat %u may not report a plan for vehicle %u",
                                   briefing->seat, plan->vehicle);
    if (plan && !belief_is_plan_valid(plan))
        return error_set_bad_input(
            error,
            "command.plan.route must have equally many north_m and east_m values, at most %d, and "
            "command.plan.grid must have complete rows, a finite origin and a positive cell_m",
            MAX_ROUTE_POINTS);
    return true;
}

static bool validate_vehicle_fields(const command_t *command, const briefing_t *briefing,
                                    error_info_t *error) {
    if (command->stage)
        return error_set_bad_input(error, "only the coordinator may set command.stage");
    return validate_controls(command, briefing->hull, error) &&
           validate_transmissions(command, briefing->modem, error);
}

static bool validate_coordinator_fields(const command_t *command, error_info_t *error) {
    if (command->steer_case || command->dive_case || command->drive_case || command->sonar_case ||
        command->n_transmissions)
        return error_set_bad_input(error, "the coordinator has no vehicle or modem, so it must not "
                                          "set controls or transmissions");
    if (command->milestone || command->n_postings || command->target || command->experience ||
        command->correction)
        return error_set_bad_input(error,
                                   "the coordinator must not set command.milestone, postings, "
                                   "target, experience or correction, which describe a vehicle");
    return true;
}

bool command_validate(const command_t *command, const briefing_t *briefing, error_info_t *error) {
    if (isnan(command->wake_s))
        return error_set_bad_input(error, "command.wake_s must not be NaN");
    if (!validate_item_counts(command, error) || !validate_wires(command, briefing, error) ||
        !validate_notes(command, error) || !validate_experience(command->experience, error) ||
        !validate_correction(command->correction, error) ||
        !belief_validate(command, briefing, error) || !validate_postings(command, briefing, error))
        return false;
    if ((unsigned)command->milestone > MILESTONE(BEGIN))
        return error_set_bad_input(error, "command.milestone must be within [0, %d]; got %d",
                                   MILESTONE(BEGIN), (int)command->milestone);
    return is_coordinator(briefing) ? validate_coordinator_fields(command, error)
                                    : validate_vehicle_fields(command, briefing, error);
}

bool command_validate_no_answer(const command_t *command, error_info_t *error) {
    const Shoal__Answer *answer = command->answer;
    if (answer && answer->n_posts)
        return error_set_bad_input(error,
                                   "expected no answer.posts at the agent level, which has no "
                                   "network layer and must use command.transmissions; found %zu",
                                   answer->n_posts);
    if (answer && (answer->n_actions || answer->wake_on_turn))
        return error_set_bad_input(
            error,
            "expected no answer.%s at the agent level, which has no hosting agent to read it",
            answer->n_actions ? "actions" : "wake_on_turn");
    return true;
}

bool command_validate_stages(const command_t *command, const stage_list_t *stages,
                             error_info_t *error) {
    if (command->belief && (uint32_t)command->belief->stage > stages->last_index)
        return error_set_bad_input(error, "command.belief.stage must be within [0, %u]; got %d",
                                   stages->last_index, (int)command->belief->stage);
    if ((uint32_t)command->stage > stages->last_index)
        return error_set_bad_input(error, "command.stage must be within [0, %u]; got %d",
                                   stages->last_index, (int)command->stage);
    return true;
}
