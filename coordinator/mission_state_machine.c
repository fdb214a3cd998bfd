#include "coordinator/mission_state_machine.h"

#include "proto/conversion/estimate.h"

// An acknowledged order is retransmitted this often, for vehicles that were out of contact.
#define ORDER_HEARTBEAT_S 60.0
#define GRID_PUBLISH_PERIOD_S 30.0 // The period of the search grid in the recording.

struct mission_state_machine {
    stage_context_t context;
    const mission_stage_t *const *stages;
    double grid_due_s;
};

mission_state_machine_t *mission_state_machine_new(arena_t *arena, const mission_t *mission,
                                                   const initial_plan_t *initial_plan,
                                                   const mission_stage_t *const *stages,
                                                   uint32_t rank) {
    mission_state_machine_t *machine = ARENA_NEW(arena, mission_state_machine_t, 1);
    machine->stages = stages;
    stage_context_t *context = &machine->context;
    context->mission = mission;
    context->rank = rank;
    context->fleet_status.mission = mission;
    context->map = search_map_new(arena, mission);
    route_scheduler_init(&context->scheduler, arena, &context->map, initial_plan,
                         rng_fork(rng_create_stream(mission->briefing->seed, "search", ""), rank));
    return machine;
}

// Returns the stage at `stage_index`, counting from 1, or NULL if there is none.
static const mission_stage_t *find_stage(const mission_state_machine_t *machine,
                                         uint32_t stage_index) {
    for (uint32_t i = 0; machine->stages[i]; i++)
        if (i + 1 == stage_index)
            return machine->stages[i];
    return NULL;
}

static void set_stage(mission_state_machine_t *machine, const mission_stage_t *stage, double now_s,
                      command_builder_t *builder) {
    uint32_t index = 0;
    while (machine->stages[index] && machine->stages[index] != stage)
        index++;
    assert(machine->stages[index]);
    machine->context.stage = stage;
    machine->context.stage_index = index + 1;
    machine->context.stage_start_s = now_s;
    builder->command.stage = machine->context.stage_index;
}

static const mission_stage_t *select_initial_stage(const mission_state_machine_t *machine,
                                                   const inherited_orders_t *orders, double now_s) {
    const mission_stage_t *initial_stage =
        machine->stages[machine->context.mission->settings->mission.first_stage];
    for (const mission_stage_t *const *stage = machine->stages; *stage; stage++)
        if ((*stage)->can_resume && (*stage)->can_resume(orders, now_s))
            initial_stage = *stage;
    return initial_stage;
}

// Resumes from the orders that the vehicle held, and reissues them with its own rank.
static void assume_leadership(mission_state_machine_t *machine,
                              const Shoal__StatusReport *status_report, double now_s,
                              command_builder_t *builder) {
    stage_context_t *context = &machine->context;
    context->fleet_status.start_s = now_s;
    context->scheduler.plan.leg_count = 0;
    inherited_orders_t orders = {0};

    route_order_t route = {0};
    bitstream_t bits = bitstream_make_reader(status_report->route.data, status_report->route.len);
    if (mission_code_route_order(&bits, context->mission, &route)) {
        orders.route = &route;
        context->route = route;
        stage_context_issue_route(context, route);
    }

    task_order_t task = {0};
    bits = bitstream_make_reader(status_report->task.data, status_report->task.len);
    if (mission_code_task_order(&bits, context->mission, &task, now_s)) {
        orders.task = &task;
        orders.task_stage = find_stage(machine, task.stage);
        context->task = task;
        if (task.member_count) {
            context->target = task.target;
            context->has_target = true;
        }
    }

    set_stage(machine, select_initial_stage(machine, &orders, now_s), now_s, builder);
    if (orders.task)
        stage_context_issue_task(context, now_s);
}

static void process_reports(stage_context_t *context, const Shoal__StatusReport *status_report,
                            double now_s) {
    // The map is frozen in other stages, since losing the target resets all of it.
    bool uses_search_map = context->stage->uses_search_map;
    if (!uses_search_map)
        context->map.time_s = now_s;
    search_map_predict(&context->map, now_s);

    fleet_status_t *fleet_status = &context->fleet_status;
    for (size_t i = 0; i < status_report->n_reports; i++) {
        bitstream_t bits =
            bitstream_make_reader(status_report->reports[i].data, status_report->reports[i].len);
        vehicle_report_t report = {0};
        if (!mission_code_report(&bits, context->mission, &report, now_s))
            continue;
        const vehicle_report_t *previous =
            fleet_status->has_report[report.rank] ? &fleet_status->reports[report.rank] : NULL;
        if (previous && previous->time_s >= report.time_s)
            continue;
        if (uses_search_map)
            search_map_fuse_report(&context->map, previous, &report);
        fleet_status->reports[report.rank] = report;
        fleet_status->has_report[report.rank] = true;
    }
}

// Ignores an estimate that is in the future, out of range, or older than the current one.
static void update_target(stage_context_t *context, kalman_t target, double now_s) {
    if (target.time_s <= now_s &&
        vec_length(target.position) + vec_length(target.velocity) < MAX_DISTANCE_M &&
        (!context->has_target || target.time_s >= context->target.time_s)) {
        context->target = target;
        context->has_target = true;
    }
}

// Makes at most one transition.
static void update_stage(mission_state_machine_t *machine, double now_s,
                         command_builder_t *builder) {
    stage_context_t *context = &machine->context;
    const mission_stage_t *stage = context->stage;
    stage_result_t result = stage->update(context, now_s);
    const mission_stage_t *next_stage = result.next_stage;
    if (!next_stage && result.is_complete)
        next_stage = find_stage(machine, context->stage_index + 1);
    if (!next_stage)
        return;
    set_stage(machine, next_stage, now_s, builder);
    if (next_stage->enter)
        next_stage->enter(context, stage, now_s);
}

// A command holds one grid, so with two leaders one may have to wait for its next report.
static void publish_search_grid(mission_state_machine_t *machine, double now_s,
                                command_builder_t *builder) {
    const stage_context_t *context = &machine->context;
    if (!context->stage->uses_search_map || now_s < machine->grid_due_s || builder->command.plan)
        return;
    machine->grid_due_s = now_s + GRID_PUBLISH_PERIOD_S;
    belief_set_search_grid(&builder->belief, &builder->command, builder->arena,
                           context->mission->briefing->team[context->rank], &context->map.raster,
                           context->map.odds);
}

// Returns the order's bytes if it is due, and otherwise none. An order is sent immediately, and
// then every second MAC cycle until it is acknowledged.
static bytes_t poll_pending_order(const stage_context_t *context, pending_order_t *pending,
                                  bool is_route, uint32_t serial, double now_s) {
    double resend_interval_s = 1.5 * context->mission->mac_cycle_s;
    if (now_s - pending->sent_s >= resend_interval_s &&
        fleet_status_is_acknowledged(&context->fleet_status, is_route, serial, now_s))
        resend_interval_s = max_double(resend_interval_s, ORDER_HEARTBEAT_S);
    if (now_s - pending->sent_s < resend_interval_s)
        return (bytes_t){0};
    pending->sent_s = now_s;
    return encoded_message_get_bytes(&pending->encoded);
}

// Extends the route while any vehicle follows it, and sends the orders that are due.
static void send_orders(stage_context_t *context, double now_s, command_builder_t *builder) {
    Shoal__Orders orders = SHOAL__ORDERS__INIT;
    if (!stage_context_is_whole_fleet_pursuing(context, context->stage, now_s)) {
        route_order_t route = context->route;
        if (route_scheduler_extend_route(&context->scheduler, &context->fleet_status, now_s,
                                         &route))
            stage_context_issue_route(context, route);
        orders.route = poll_pending_order(context, &context->pending_route, true,
                                          context->route.header.serial, now_s);
    }
    orders.task = poll_pending_order(context, &context->pending_task, false,
                                     context->task.header.serial, now_s);
    if (orders.route.len || orders.task.len)
        command_add_wire(builder, context->mission->briefing->team[context->rank], &orders);
}

void mission_state_machine_update(mission_state_machine_t *machine,
                                  const Shoal__StatusReport *status_report, double now_s,
                                  command_builder_t *builder) {
    stage_context_t *context = &machine->context;
    if (status_report->took_lead || !context->stage)
        assume_leadership(machine, status_report, now_s, builder);
    process_reports(context, status_report, now_s);
    if (status_report->target)
        update_target(context, estimate_from_message(status_report->target), now_s);
    update_stage(machine, now_s, builder);
    publish_search_grid(machine, now_s, builder);
    send_orders(context, now_s, builder);
}
