#include "coordinator/task_allocation.h"

#define MEMBER_COST_FACTOR 0.5 // Scales the distance of a current team member.
#define ABSENT_PENALTY_M 1e5
#define STANDOFF_TOLERANCE_FACTOR 1.3 // Scales track.standoff_m.

// Angles from the target's course. The first vehicle on each side goes ahead of the target, and the
// second abaft its beam.
static const double approach_angles_deg[] = {55, 115, 150, 20, 85};

static vec_t get_offset_from_target(const task_order_t *task, const fleet_status_t *fleet_status,
                                    const formation_plan_t *plan, uint32_t rank, double now_s) {
    return vec_sub(fleet_status_estimate_position(fleet_status, plan, rank, now_s),
                   kalman_predict_position(&task->target, now_s));
}

// Selects the nearest vehicles, with a bias that keeps the current members and, more strongly, the
// trailing vehicle at index 0.
static void select_team(task_order_t *task, const fleet_status_t *fleet_status,
                        const formation_plan_t *plan, double now_s) {
    const mission_t *mission = fleet_status->mission;
    uint32_t required_count = mission->briefing->goal->vehicles;
    uint32_t desired_count = (uint32_t)clamp((double)mission->settings->capture.team,
                                             required_count, mission->vehicle_count);
    double costs_m[MISSION_MAX_VEHICLES] = {0};
    for (uint32_t rank = 0; rank < mission->vehicle_count; rank++) {
        costs_m[rank] = vec_length(get_offset_from_target(task, fleet_status, plan, rank, now_s));
        if (task_order_find_member(task, rank) < task->member_count)
            costs_m[rank] *=
                task->team[0].rank == rank ? square(MEMBER_COST_FACTOR) : MEMBER_COST_FACTOR;
        if (!fleet_status_is_present(fleet_status, rank, now_s))
            costs_m[rank] += ABSENT_PENALTY_M;
    }
    for (task->member_count = 0; task->member_count < desired_count; task->member_count++) {
        uint32_t nearest_rank = 0;
        for (uint32_t rank = 1; rank < mission->vehicle_count; rank++)
            if (costs_m[rank] < costs_m[nearest_rank])
                nearest_rank = rank;
        if (costs_m[nearest_rank] >= ABSENT_PENALTY_M && task->member_count >= required_count)
            break;
        task->team[task->member_count].rank = nearest_rank;
        costs_m[nearest_rank] = INFINITY;
    }
}

void task_allocation_spread_bearings(double *bearings_rad, size_t count, double separation_rad) {
    assert(count > 0 && count <= MISSION_MAX_TEAM_SIZE);

    // Cut the circle at the widest gap, and list the bearings from there.
    double sorted[MISSION_MAX_TEAM_SIZE], gap_rad;
    size_t order[MISSION_MAX_TEAM_SIZE] = {0};
    for (size_t i = 0; i < count; i++) {
        bearings_rad[i] = wrap_rad(bearings_rad[i]);
        sorted[i] = bearings_rad[i];
    }
    double cut_rad = find_widest_bearing_gap(sorted, count, &gap_rad) - PI;
    for (size_t i = 0; i < count; i++)
        bearings_rad[i] = cut_rad + wrap_rad(bearings_rad[i] - cut_rad);
    for (size_t i = 0; i < count; i++) {
        size_t sorted_index = 0;
        for (size_t j = 0; j < count; j++)
            sorted_index +=
                bearings_rad[j] < bearings_rad[i] || (bearings_rad[j] == bearings_rad[i] && j < i);
        order[sorted_index] = i;
    }

    // Merge neighbours that are too close into a cluster, evenly spaced about their mean. A full
    // circle is a single cluster.
    bool is_full_circle = separation_rad * (double)count >= 2 * PI - 1e-9;
    separation_rad = min_double(separation_rad, 2 * PI / (double)count);
    double origins_rad[MISSION_MAX_TEAM_SIZE];
    size_t cluster_sizes[MISSION_MAX_TEAM_SIZE], cluster_count = 0;
    for (size_t i = 0; i < count; i++) {
        origins_rad[cluster_count] = bearings_rad[order[i]] - (double)i * separation_rad;
        cluster_sizes[cluster_count++] = 1;
        for (; cluster_count > 1 &&
               (is_full_circle || origins_rad[cluster_count - 1] < origins_rad[cluster_count - 2]);
             cluster_count--) {
            cluster_sizes[cluster_count - 2] += cluster_sizes[cluster_count - 1];
            origins_rad[cluster_count - 2] +=
                (origins_rad[cluster_count - 1] - origins_rad[cluster_count - 2]) *
                (double)cluster_sizes[cluster_count - 1] / (double)cluster_sizes[cluster_count - 2];
        }
    }
    for (size_t cluster_index = 0, i = 0; cluster_index < cluster_count; cluster_index++)
        for (size_t member_index = 0; member_index < cluster_sizes[cluster_index];
             member_index++, i++)
            bearings_rad[order[i]] =
                wrap_rad(origins_rad[cluster_index] + (double)i * separation_rad);
}

// Each flanking vehicle stays on its own side of the target's course, and the foremost takes the
// bearing furthest ahead.
static void assign_approach_bearings(task_order_t *task, const double *bearings_rad) {
    double course_rad = vec_bearing(task->target.velocity);
    task->team[0].bearing_rad = bearings_rad[0];
    for (uint32_t i = 1; i < task->member_count; i++) {
        double relative_rad = wrap_rad(bearings_rad[i] - course_rad);
        size_t angle_index = 0;
        for (uint32_t j = 1; j < task->member_count; j++) {
            double other_relative_rad = wrap_rad(bearings_rad[j] - course_rad);
            angle_index += (other_relative_rad < 0) == (relative_rad < 0) &&
                           (fabs(other_relative_rad) < fabs(relative_rad) ||
                            (other_relative_rad == relative_rad && j < i));
        }
        task->team[i].bearing_rad =
            course_rad + copysign(radians(approach_angles_deg[angle_index]), relative_rad);
    }
}

// Sets `bearings_rad` to each member's current bearing from the target.
static void compute_member_bearings(const task_order_t *task, const fleet_status_t *fleet_status,
                                    const formation_plan_t *plan, double now_s,
                                    double *bearings_rad) {
    for (uint32_t i = 0; i < task->member_count; i++)
        bearings_rad[i] = vec_bearing(
            get_offset_from_target(task, fleet_status, plan, task->team[i].rank, now_s));
}

void task_allocation_assign_tracking_team(task_order_t *task, const fleet_status_t *fleet_status,
                                          const formation_plan_t *plan, double now_s) {
    double bearings_rad[MISSION_MAX_TEAM_SIZE] = {0};
    select_team(task, fleet_status, plan, now_s);
    compute_member_bearings(task, fleet_status, plan, now_s, bearings_rad);
    assign_approach_bearings(task, bearings_rad);
}

void task_allocation_assign_capture_team(task_order_t *task, const fleet_status_t *fleet_status,
                                         const formation_plan_t *plan, double now_s) {
    const mission_t *mission = fleet_status->mission;
    double bearings_rad[MISSION_MAX_TEAM_SIZE] = {0};
    select_team(task, fleet_status, plan, now_s);
    compute_member_bearings(task, fleet_status, plan, now_s, bearings_rad);
    bool is_surround_goal = mission->briefing->goal->kind == GOAL(SURROUND);
    task_allocation_spread_bearings(
        bearings_rad, task->member_count,
        is_surround_goal ? 2 * PI : radians(mission->settings->capture.spread_deg));
    for (uint32_t i = 0; i < task->member_count; i++)
        task->team[i].bearing_rad = bearings_rad[i];
}

bool task_allocation_is_team_at_standoff(const task_order_t *task,
                                         const fleet_status_t *fleet_status,
                                         const formation_plan_t *plan, double now_s) {
    const mission_t *mission = fleet_status->mission;
    uint32_t arrived_count = 0;
    for (uint32_t i = 0; i < task->member_count; i++)
        arrived_count += vec_length(get_offset_from_target(task, fleet_status, plan,
                                                           task->team[i].rank, now_s)) <
                         STANDOFF_TOLERANCE_FACTOR * mission->settings->track.standoff_m;
    return arrived_count >= mission->briefing->goal->vehicles;
}
