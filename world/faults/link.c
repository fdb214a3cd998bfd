// Blocks the packets from one vehicle to another. The opposite direction still works.
#include "world/faults/fault.h"

typedef struct {
    const char *from, *to;
    int64_t sender_address, receiver_address;
} settings_t;

static const setting_t keys[] = {
    KEY_STRING("from", settings_t, from, REQUIRED, "For `link`: the id of the sender."),
    KEY_STRING("to", settings_t, to, REQUIRED,
               "For `link`: the id of the vehicle that stops receiving from the sender."),
    {0}};

static bool check_settings(const fault_t *fault, const vehicle_list_t *vehicles) {
    settings_t *settings = fault->settings;
    if (fault->vehicles.count)
        return REJECT(fault->scope, fault->vehicles, "expected `from` and `to` alone, for a link");
    settings->sender_address = fault_resolve_address(fault, &settings->from, vehicles);
    if (settings->sender_address < 0)
        return false;
    settings->receiver_address = fault_resolve_address(fault, &settings->to, vehicles);
    if (settings->receiver_address < 0)
        return false;
    if (settings->receiver_address == settings->sender_address)
        return REJECT(fault->scope, settings->to,
                      "expected another vehicle than the sender, found `%s`", settings->to);
    return true;
}

static void block_link(const fault_t *fault, const link_transit_t *transit,
                       impairment_t *impairment) {
    const settings_t *settings = fault->settings;
    impairment->is_link_down |= (int64_t)transit->sender == settings->sender_address &&
                                (int64_t)transit->receiver == settings->receiver_address;
}

const fault_kind_t link_fault = {.name = "link",
                                 .keys = keys,
                                 .settings_size = sizeof(settings_t),
                                 .check = check_settings,
                                 .impair_link = block_link};
