#include "agents/network/mac/traffic_config.h"

#include "agents/network/mac/mac_config.h"
#include "proto/acoustic/datagram.h"
#include "proto/briefing.h"

#include <string.h>

enum { DEFAULT_EXPIRY_PERIODS = 10 };

static const char *const timing_names[] = {"periodic", "poisson", NULL};

const setting_t traffic_flow_keys[] = {
    KEY_SELECTION("from", traffic_flow_t, from,
                  "Ids of the sending vehicles; by default all except `to`."),
    KEY_STRING("to", traffic_flow_t, to, UNSET,
               "Id of the destination vehicle; by default the first vehicle."),
    KEY_INTEGER("bytes", traffic_flow_t, bytes, "32", 1, DATAGRAM_MAX_PAYLOAD,
                "Payload size of each message, without its header."),
    KEY_DOUBLE("every_s", traffic_flow_t, every_s, "60", 1e-3, MAX_DURATION_S,
               "Mean interval between one sender's messages."),
    KEY_CHOICE("timing", traffic_flow_t, timing, "periodic", timing_names,
               "Arrival process of the messages. A `periodic` sender starts at a random phase."),
    KEY_BOOL(
        "acknowledged", traffic_flow_t, acknowledged, "true",
        "Whether each message is acknowledged, and retransmitted if no acknowledgement arrives."),
    KEY_DOUBLE("expire_s", traffic_flow_t, expire_s, UNSET, 1e-3, MAX_DURATION_S,
               "Age at which a sender drops a queued message; by default ten times every_s."),
    {0}};

bool traffic_flow_has_source(const traffic_flow_t *flow, const char *id) {
    for (size_t i = 0; i < flow->from.count; i++)
        if (strcmp(flow->from.items[i], id) == 0)
            return true;
    return !flow->from.count && strcmp(flow->to, id) != 0;
}

static bool validate_endpoints(const settings_scope_t *scope, const traffic_flow_t *flow,
                               const briefing_t *briefing) {
    if (briefing->n_ids < 2)
        return REJECT(scope, *flow, "expected at least two vehicles for traffic, found %zu",
                      briefing->n_ids);
    if (briefing_find_address(briefing, flow->to) < 0)
        return REJECT(scope, flow->to, "expected a vehicle's id, such as `%s`, found `%s`",
                      briefing->ids[0], flow->to);
    for (size_t i = 0; i < flow->from.count; i++) {
        const char *id = flow->from.items[i];
        if (briefing_find_address(briefing, id) < 0 || strcmp(id, flow->to) == 0)
            return REJECT(scope, flow->from,
                          "expected the id of a vehicle other than %s, the destination; found `%s`",
                          flow->to, id);
    }
    return true;
}

static bool validate_slots(const settings_scope_t *scope, const traffic_flow_t *flow,
                           const mac_config_t *mac, const briefing_t *briefing) {
    for (size_t i = 0; i < briefing->n_ids; i++)
        if (traffic_flow_has_source(flow, briefing->ids[i]) &&
            !mac_config_has_slot(mac, briefing->ids[i]))
            return REJECT(scope, mac->order, "expected a slot for %s, which sends traffic",
                          briefing->ids[i]);
    if (flow->acknowledged && !mac_config_has_slot(mac, flow->to))
        return REJECT(scope, mac->order, "expected a slot for %s, which acknowledges traffic",
                      flow->to);
    return true;
}

bool traffic_config_resolve(const settings_scope_t *scope, mac_config_t *mac,
                            const briefing_t *briefing) {
    for (size_t i = 0; i < mac->traffic.count; i++) {
        traffic_flow_t *flow = &mac->traffic.items[i];
        if (!flow->to)
            flow->to = briefing->ids[0];
        settings_apply_default(&flow->expire_s,
                               min_double(DEFAULT_EXPIRY_PERIODS * flow->every_s, MAX_DURATION_S));
        if (flow->every_s < briefing->step_s)
            return REJECT(scope, flow->every_s, "expected at least step_s, which is %g; found %g",
                          briefing->step_s, flow->every_s);
        if (!validate_endpoints(scope, flow, briefing) ||
            !validate_slots(scope, flow, mac, briefing))
            return false;
    }
    return true;
}
