// The network layer's extension points: MAC protocols, routing protocols and message classes.
#include "agents/network/mac/schedule.h"
#include "agents/network/routing/routing.h"
#include "proto/acoustic/fragmentation.h"
#include "tests/support/simulation_fixture.h"

enum { VEHICLE_COUNT = 3, BROADCAST_ADDRESS = VEHICLE_COUNT };

// The briefing and settings of the first of three buoys: a, b and c.
typedef struct {
    const briefing_t *briefing;
    agent_settings_t settings;
} node_fixture_t;

static node_fixture_t open_node(const char *mac_yaml) {
    static error_info_t error;
    simulation_fixture_t *fixture = fixture_open(
        "{mac: {%s}, vehicles: [{id: a, model: buoy}, {id: b, model: buoy}, {id: c, model: buoy}]}",
        mac_yaml);
    node_fixture_t node = {.briefing = &fixture->runner.episode->briefings[0]};
    cr_assert(agent_read_settings(get_test_arena(), node.briefing, &node.settings, &error), "%s",
              error.message);
    return node;
}

static mac_schedule_t create_schedule(const node_fixture_t *node) {
    const mac_config_t *mac = node->settings.mac;
    return mac_schedule_new(get_test_arena(), mac_protocols[mac->kind], mac, node->briefing);
}

static outbox_t create_outbox(const node_fixture_t *node) {
    return (outbox_t){
        .arena = get_test_arena(), .mac = node->settings.mac, .briefing = node->briefing};
}

static void add_entry(outbox_t *outbox, const message_class_t *message_class, uint32_t origin,
                      uint32_t serial) {
    outbox_entry_t entry = {.datagram = {.kind = message_class->kind,
                                         .origin = origin,
                                         .destination = BROADCAST_ADDRESS,
                                         .serial = serial},
                            .message_class = message_class};
    cr_assert(outbox_add(outbox, &entry));
}

// Returns the serials of the queued entries in order of transmission, each followed by a space.
static const char *format_serials(const outbox_t *outbox) {
    const char *text = "";
    for (size_t i = 0; i < outbox->entries.count; i++)
        text = FORMAT("%s%u ", text, outbox->entries.items[i].datagram.serial);
    return text;
}

Test(mac, kind_selects_each_registered_protocol) {
    for (int i = 0; mac_protocols[i]; i++) {
        node_fixture_t node = open_node(FORMAT("kind: %s", mac_protocols[i]->name));
        cr_expect_eq(node.settings.mac->kind, i);
        cr_expect_gt(mac_config_get_cycle_s(node.settings.mac, node.briefing), 0);
        cr_expect_str_eq(
            fixture_get_load_error(FORMAT("mac: {kind: %s, order: [x]}", mac_protocols[i]->name)),
            "test.yaml:1: mac.order: expected a vehicle's id, such as `auv`, found `x`");
    }
}

Test(mac, tdma_windows_are_the_owned_slots_without_the_guard_time) {
    node_fixture_t node = open_node("order: [b, a, c, a], slot_s: 4, guard_s: 1");
    mac_schedule_t schedule = create_schedule(&node);
    for (int start_s = 4; start_s < 40; start_s += 8) {
        transmit_window_t window = mac_schedule_get_next_window(&schedule, 0);
        cr_expect_eq(window.start_s, start_s);
        cr_expect_eq(window.end_s, start_s + 3);
        mac_schedule_consume_window(&schedule, window.start_s);
    }
}

Test(mac, a_vehicle_missing_from_the_order_transmits_only_under_aloha) {
    node_fixture_t tdma_node = open_node("kind: tdma, order: [b]");
    mac_schedule_t tdma_schedule = create_schedule(&tdma_node);
    cr_expect(!mac_config_has_slot(tdma_node.settings.mac, "a"));
    cr_expect_eq(mac_schedule_get_next_window(&tdma_schedule, 0).start_s, INFINITY);

    node_fixture_t aloha_node = open_node("kind: aloha, order: [b], backoff_s: 10");
    mac_schedule_t aloha_schedule = create_schedule(&aloha_node);
    cr_expect(mac_config_has_slot(aloha_node.settings.mac, "a"));
    double start_s = mac_schedule_get_next_window(&aloha_schedule, 100).start_s;
    expect_between(start_s, 100, 110);
    cr_expect_eq(mac_schedule_get_next_window(&aloha_schedule, start_s).start_s, start_s);
}

// A test protocol that transmits 5 s after the last packet from the vehicle with address 1.
static void *create_deferring_state(arena_t *arena, const mac_config_t *mac,
                                    const briefing_t *briefing) {
    (void)mac;
    (void)briefing;
    return ARENA_NEW(arena, double, 1);
}

static transmit_window_t get_deferred_window(void *state, double earliest_s) {
    double start_s = max_double(earliest_s, *(double *)state + 5);
    return (transmit_window_t){start_s, start_s + 1};
}

static bool record_reception(void *state, const reception_t *reception) {
    *(double *)state = reception->end_s;
    return reception->sender == 1;
}

Test(mac, a_reception_can_cancel_the_pending_window) {
    const mac_protocol_t protocol = {.name = "deferring",
                                     .create = create_deferring_state,
                                     .get_next_window = get_deferred_window,
                                     .handle_reception = record_reception};
    mac_schedule_t schedule = mac_schedule_new(get_test_arena(), &protocol, NULL, NULL);
    cr_expect_eq(mac_schedule_get_next_window(&schedule, 0).start_s, 5);
    mac_schedule_handle_reception(&schedule, &(reception_t){.sender = 2, .end_s = 2});
    cr_expect_eq(mac_schedule_get_next_window(&schedule, 2).start_s, 5);
    mac_schedule_handle_reception(&schedule, &(reception_t){.sender = 1, .end_s = 3});
    cr_expect_eq(mac_schedule_get_next_window(&schedule, 3).start_s, 8);
}

Test(routing, flooding_relays_each_attempt_once_while_hops_remain) {
    node_fixture_t node = open_node("");
    outbox_t outbox = create_outbox(&node);
    const routing_protocol_t *routing = routing_protocols[0];
    cr_assert_str_eq(routing->name, "flooding");
    void *state = routing->create(get_test_arena(), node.briefing, &outbox);
    datagram_t datagram = {
        .kind = DATAGRAM_KIND_DATA, .origin = 1, .destination = 2, .remaining_hop_count = 1};
    cr_expect_eq(routing->handle_reception(state, &datagram, 1), ROUTING_ACCEPT_AND_RELAY);
    cr_expect_eq(routing->handle_reception(state, &datagram, 2), ROUTING_DISCARD);
    datagram.attempt++;
    cr_expect_eq(routing->handle_reception(state, &datagram, 1), ROUTING_ACCEPT_AND_RELAY);
    datagram.destination = 0;
    cr_expect_eq(routing->handle_reception(state, &datagram, 1), ROUTING_ACCEPT);
    datagram.destination = BROADCAST_ADDRESS;
    datagram.remaining_hop_count = 0;
    cr_expect_eq(routing->handle_reception(state, &datagram, 1), ROUTING_ACCEPT);
}

Test(routing, the_next_hop_is_the_destination_after_a_direct_acknowledgement) {
    node_fixture_t node = open_node("");
    outbox_t outbox = create_outbox(&node);
    const routing_protocol_t *routing = routing_protocols[0];
    void *state = routing->create(get_test_arena(), node.briefing, &outbox);
    cr_expect_eq(routing->get_next_hop(state, 1), BROADCAST_ADDRESS);
    datagram_t ack = {.kind = DATAGRAM_KIND_ACK, .origin = 1, .destination = 0};
    routing->handle_reception(state, &ack, 1);
    cr_expect_eq(routing->get_next_hop(state, 1), 1);
    cr_expect_eq(routing->get_next_hop(state, 2), BROADCAST_ADDRESS);
    ack.serial++;
    routing->handle_reception(state, &ack, 2);
    cr_expect_eq(routing->get_next_hop(state, 1), BROADCAST_ADDRESS);
}

Test(message_classes, the_outbox_orders_by_class_and_not_by_kind) {
    const message_class_t urgent = {.kind = DATAGRAM_KIND_DATA, .priority = 1, .relay_priority = 3};
    const message_class_t routine = {.kind = DATAGRAM_KIND_DATA, .priority = 2};
    const message_class_t newest_first = {
        .kind = DATAGRAM_KIND_DATA, .priority = 2, .is_newest_first = true};
    node_fixture_t node = open_node("");
    outbox_t outbox = create_outbox(&node);
    add_entry(&outbox, &urgent, 1, 1);
    add_entry(&outbox, &routine, 0, 2);
    add_entry(&outbox, &routine, 0, 3);
    add_entry(&outbox, &newest_first, 0, 4);
    add_entry(&outbox, &urgent, 0, 5);
    cr_expect_str_eq(format_serials(&outbox), "5 4 2 3 1 ");
}

Test(message_classes, a_newer_message_replaces_one_of_its_origin_and_group) {
    node_fixture_t node = open_node("");
    outbox_t outbox = create_outbox(&node);
    add_entry(&outbox, MESSAGE_CLASS(REPORT), 1, DATAGRAM_MAX_SERIAL);
    add_entry(&outbox, MESSAGE_CLASS(REPORT), 2, 7);
    add_entry(&outbox, MESSAGE_CLASS(SIGHTING), 1, 2); // newer, since serials wrap
    add_entry(&outbox, MESSAGE_CLASS(REPORT), 1, 1);
    add_entry(&outbox, MESSAGE_CLASS(DATA), 1, 3);
    add_entry(&outbox, MESSAGE_CLASS(DATA), 1, 4);
    cr_expect_str_eq(format_serials(&outbox), "2 7 3 4 ");
}

Test(message_classes, relayed_reports_and_sightings_are_sent_newest_first) {
    const message_class_t *classes[] = {MESSAGE_CLASS(REPORT), MESSAGE_CLASS(SIGHTING)};
    for (size_t i = 0; i < COUNT_OF(classes); i++) {
        node_fixture_t node = open_node("");
        outbox_t outbox = create_outbox(&node);
        add_entry(&outbox, classes[i], 1, 10);
        add_entry(&outbox, classes[i], 2, 20);
        cr_expect_str_eq(format_serials(&outbox), "20 10 ");
    }
}

Test(message_classes, orders_precede_own_messages_which_precede_relayed_ones) {
    node_fixture_t node = open_node("");
    outbox_t outbox = create_outbox(&node);
    for (uint32_t kind = DATAGRAM_KIND_FIX; kind > DATAGRAM_KIND_ACK; kind--)
        add_entry(&outbox, &builtin_message_classes[kind], kind == DATAGRAM_KIND_REPORT ? 2 : 1,
                  kind);
    add_entry(&outbox, MESSAGE_CLASS(FIX), 0, 100);
    cr_expect_str_eq(format_serials(&outbox), "1 2 100 3 4 5 6 7 8 ");
}

static const message_class_t *prioritise_second_serial(const datagram_t *datagram) {
    return datagram->serial == 2 ? MESSAGE_CLASS(TASK) : MESSAGE_CLASS(DATA);
}

// Gives a new agent one packet of two broadcasts, with the serials 1 and 2. Returns the serial of
// the one that it relays first.
static uint32_t get_first_relayed_serial(message_policy_t *message_policy) {
    node_fixture_t node = open_node("");
    behaviour_t behaviour = *node.settings.behaviour;
    behaviour.get_message_class = message_policy;
    node.settings.behaviour = &behaviour;
    error_info_t error;
    agent_t *agent =
        agent_new(get_test_arena(), node.briefing, &node.settings, (agent_options_t){0}, &error);

    uint8_t packet[1 + 2 * DATAGRAM_MAX_BYTES] = {PACKET_UNFRAGMENTED << 6};
    reception_t reception = {.sender = 1, .payload = {1, packet}};
    datagram_t datagram = {.kind = DATAGRAM_KIND_DATA,
                           .origin = 1,
                           .destination = BROADCAST_ADDRESS,
                           .remaining_hop_count = 1,
                           .payload_size = 1};
    for (datagram.serial = 1; datagram.serial <= 2; datagram.serial++)
        reception.payload.len +=
            datagram_encode(&datagram, VEHICLE_COUNT, packet + reception.payload.len);
    observation_t observation = {.navigation = node.briefing->launch,
                                 .n_receptions = 1,
                                 .receptions = (reception_t *[]){&reception}};

    const command_t *command = agent_decide(agent, &observation);
    cr_assert_eq(command->n_transmissions, 1);
    bytes_t relayed = command->transmissions[0]->payload;
    cr_assert(
        datagram_decode(&datagram, VEHICLE_COUNT, &(bytes_t){relayed.len - 1, relayed.data + 1}));
    cr_expect_eq(datagram.remaining_hop_count, 0);
    return datagram.serial;
}

Test(message_classes, the_policy_of_the_behaviour_orders_relayed_messages) {
    cr_expect_eq(get_first_relayed_serial(NULL), 1);
    cr_expect_eq(get_first_relayed_serial(prioritise_second_serial), 2);
}
