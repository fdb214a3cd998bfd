#include "agents/network/mac/mac_config.h"

#include "agents/network/mac/mac.h"
#include "proto/acoustic/datagram.h"
#include "proto/briefing.h"
#include "proto/command.h"

enum { DEFAULT_SLOT_BYTES = 64 }; // the capacity of a default slot, in one or more packets

#define CLOCK_MARGIN_S 0.02

static const setting_t clock_keys[] = {
    KEY_DOUBLE("drift_ppm", struct clock_settings, drift_ppm, "0", 0, 1e4,
               "Maximum rate error of a vehicle's clock. Each clock's constant error is drawn from "
               "the seed, in either direction."),
    KEY_DOUBLE("offset_s", struct clock_settings, offset_s, "0", 0, 3600,
               "Maximum initial offset of a vehicle's clock, in either direction."),
    {0}};

static const setting_t mac_group_keys[] = {
    KEY_REGISTRY("kind", mac_config_t, kind, "tdma", mac_protocols,
                 "Medium access protocol: fixed slots (`tdma`) or random backoff (`aloha`)."),
    KEY_SELECTION("order", mac_config_t, order,
                  "Id of the vehicle that owns each slot of a TDMA frame; by default every "
                  "vehicle once. A vehicle may own several slots, or none."),
    KEY_INTEGER(
        "packet_bytes", mac_config_t, packet_bytes, UNSET, 2, MAX_PACKET_BYTES,
        "Maximum packet size; by default the modem's, up to 64. Longer messages are fragmented."),
    KEY_DOUBLE("slot_s", mac_config_t, slot_s, UNSET, 1e-3, MAX_DURATION_S,
               "Length of a slot, including the guard time; by default the airtime of 64 bytes "
               "plus the guard time. It also sets the length of an ALOHA transmit window."),
    KEY_DOUBLE("guard_s", mac_config_t, guard_s, UNSET, 0, MAX_DURATION_S,
               "Guard time at the end of each slot; by default the propagation delay over the "
               "modem's rated range, if that fits the slot."),
    KEY_DOUBLE("backoff_s", mac_config_t, backoff_s, UNSET, 1e-3, MAX_DURATION_S,
               "Maximum random backoff before each ALOHA transmission; by default the value at "
               "which a saturated fleet offers a load of 0.25."),
    KEY_INTEGER("hops", mac_config_t, hops, "8", 1, DATAGRAM_MAX_HOPS,
                "Maximum number of hops of a message; 1 disables relaying."),
    KEY_INTEGER(
        "retries", mac_config_t, retries, "5", 0, DATAGRAM_MAX_ATTEMPT,
        "Maximum number of retransmissions of an addressed message that is not acknowledged."),
    KEY_DOUBLE("retry_cycles", mac_config_t, retry_cycles, "3", 0.1, 1000,
               "Acknowledgement timeout, in MAC cycles. A cycle is a TDMA frame, or the mean "
               "interval between ALOHA transmit windows."),
    KEY_GROUP("clock", mac_config_t, clock, clock_keys,
              "Errors of the vehicles' clocks, which time their slots and traffic and are never "
              "resynchronised."),
    {0}};

const setting_t mac_keys[] = {
    KEY_GROUP("mac", mac_settings_t, mac, mac_group_keys,
              "Medium access control, retransmission and relaying on each vehicle."),
    {.name = "traffic",
     .type = SETTING_LIST,
     .offset = offsetof(mac_settings_t, mac.traffic),
     .size = sizeof(traffic_flow_list_t),
     .description = "Flows of addressed messages, sent through medium access in addition to those "
                    "of any behaviour.",
     .stride = sizeof(traffic_flow_t),
     .keys = traffic_flow_keys},
    {0}};

static bool resolve_slot_timing(const settings_scope_t *scope, mac_config_t *mac,
                                const modem_t *modem) {
    double airtime_s = modem_compute_airtime_s(modem, (size_t)mac->packet_bytes);
    double full_guard_s = round_up_to_ms(modem->range_m / modem->sound_speed_mps + CLOCK_MARGIN_S);
    if (isnan(mac->slot_s))
        settings_apply_default(&mac->guard_s, full_guard_s);
    else
        settings_apply_default(
            &mac->guard_s, clamp(floor((mac->slot_s - airtime_s) * 1000) / 1000, 0, full_guard_s));
    if (isnan(mac->slot_s))
        mac->slot_s = min_double(
            round_up_to_ms(ceil(DEFAULT_SLOT_BYTES / (double)mac->packet_bytes) * airtime_s +
                           mac->guard_s),
            MAX_DURATION_S);
    if (mac->slot_s + 1e-9 < airtime_s + mac->guard_s)
        return REJECT(scope, mac->slot_s,
                      "expected at least %g s, since a packet of %lld bytes has an airtime of %g s "
                      "and the guard time is %g s; found %g s",
                      airtime_s + mac->guard_s, (long long)mac->packet_bytes, airtime_s,
                      mac->guard_s, mac->slot_s);
    return true;
}

bool mac_config_resolve(const settings_scope_t *scope, mac_config_t *mac,
                        const briefing_t *briefing) {
    const modem_t *modem = briefing->modem;
    if (mac->packet_bytes < 0)
        mac->packet_bytes =
            modem->max_bytes < DEFAULT_SLOT_BYTES ? modem->max_bytes : DEFAULT_SLOT_BYTES;
    if (mac->packet_bytes > modem->max_bytes)
        return REJECT(scope, mac->packet_bytes,
                      "expected at most the modem's limit of %u bytes, found %lld",
                      modem->max_bytes, (long long)mac->packet_bytes);
    if (!resolve_slot_timing(scope, mac, modem))
        return false;
    if (!mac_protocols[mac->kind]->check_settings(scope, mac, briefing))
        return false;
    return traffic_config_resolve(scope, mac, briefing);
}

bool mac_config_check_order(const settings_scope_t *scope, const mac_config_t *mac,
                            const briefing_t *briefing) {
    for (size_t i = 0; i < mac->order.count; i++)
        if (briefing_find_address(briefing, mac->order.items[i]) < 0)
            return REJECT(scope, mac->order, "expected a vehicle's id, such as `%s`, found `%s`",
                          briefing->ids[0], mac->order.items[i]);
    return true;
}

bool mac_config_has_slot(const mac_config_t *mac, const char *id) {
    const mac_protocol_t *protocol = mac_protocols[mac->kind];
    return !protocol->has_slot || protocol->has_slot(mac, id);
}

double mac_config_get_cycle_s(const mac_config_t *mac, const briefing_t *briefing) {
    return mac_protocols[mac->kind]->get_cycle_s(mac, briefing);
}
