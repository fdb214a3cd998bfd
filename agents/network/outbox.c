#include "agents/network/outbox.h"

#include <string.h>

static bool is_own_entry(const outbox_t *outbox, const outbox_entry_t *entry) {
    return entry->datagram.origin == outbox->briefing->seat;
}

static int get_priority(const outbox_t *outbox, const outbox_entry_t *entry) {
    return is_own_entry(outbox, entry) ? entry->message_class->priority
                                       : entry->message_class->relay_priority;
}

// Returns the queued entry with the origin and replacement group of `entry`, or NULL.
static const outbox_entry_t *find_replaceable_entry(const outbox_t *outbox,
                                                    const outbox_entry_t *entry) {
    int group = entry->message_class->replacement_group;
    if (group == NO_REPLACEMENT)
        return NULL;
    for (size_t i = 0; i < outbox->entries.count; i++) {
        const outbox_entry_t *queued = &outbox->entries.items[i];
        if (queued->datagram.origin == entry->datagram.origin &&
            queued->message_class->replacement_group == group)
            return queued;
    }
    return NULL;
}

// Serial numbers wrap, so `serial` is older if it is behind `other` by up to half of their range.
static bool is_older_serial(uint32_t serial, uint32_t other) {
    return (serial - other) >> (DATAGRAM_SERIAL_BITS - 1) & 1;
}

bool outbox_add(outbox_t *outbox, const outbox_entry_t *entry) {
    const outbox_entry_t *replaceable = find_replaceable_entry(outbox, entry);
    if (replaceable && is_older_serial(entry->datagram.serial, replaceable->datagram.serial))
        return true;
    if (replaceable)
        outbox_remove(outbox, replaceable);

    int priority = get_priority(outbox, entry);
    if (outbox->entries.count == OUTBOX_MAX_MESSAGES) {
        const outbox_entry_t *last = &outbox->entries.items[OUTBOX_MAX_MESSAGES - 1];
        if (is_own_entry(outbox, last) || get_priority(outbox, last) <= priority)
            return false;
        outbox->entries.count--;
    }

    // Entries whose priority value is at least this are sent after the new one.
    int min_later_priority = entry->message_class->is_newest_first ? priority : priority + 1;
    outbox_entry_t *insertion_point = LIST_PUSH(outbox->arena, outbox->entries);
    while (insertion_point > outbox->entries.items &&
           get_priority(outbox, &insertion_point[-1]) >= min_later_priority) {
        insertion_point[0] = insertion_point[-1];
        insertion_point--;
    }
    *insertion_point = *entry;
    return true;
}

void outbox_remove(outbox_t *outbox, const outbox_entry_t *entry) {
    size_t index = (size_t)(entry - outbox->entries.items);
    outbox->entries.count--;
    memmove(&outbox->entries.items[index], entry + 1,
            (outbox->entries.count - index) * sizeof *entry);
}

double outbox_drop_expired(outbox_t *outbox, double now_s, command_builder_t *builder) {
    double due_s = outbox->fragments.offset < outbox->fragments.size ? now_s : INFINITY;
    for (size_t i = outbox->entries.count; i-- > 0;) {
        const outbox_entry_t *entry = &outbox->entries.items[i];
        if (entry->expiry_s > now_s + 1e-6) {
            due_s = min_double(due_s, min_double(entry->due_s, entry->expiry_s));
            continue;
        }
        if (entry->needs_ack)
            command_add_note(builder, "message_failed", "%u to %s", entry->datagram.serial,
                             outbox->briefing->ids[entry->datagram.destination]);
        outbox_remove(outbox, entry);
    }
    return due_s;
}

// Schedules the retransmission of an entry of `size` encoded bytes that was just sent, or its
// expiry if that was its last attempt.
static void schedule_retry(const outbox_t *outbox, outbox_entry_t *entry, size_t size,
                           double send_time_s) {
    // The timeout is multiplied by the number of slots that the fragments of the message need.
    const mac_config_t *mac = outbox->mac;
    double airtime_s = modem_compute_airtime_s(outbox->briefing->modem, (size_t)mac->packet_bytes);
    double slot_bytes =
        floor((mac->slot_s - mac->guard_s) / airtime_s + 1e-6) * (double)(mac->packet_bytes - 1);
    entry->due_s = send_time_s + outbox->retry_timeout_s * ceil((double)size / slot_bytes);
    if (entry->datagram.attempt < mac->retries) {
        entry->datagram.attempt++;
    } else {
        entry->expiry_s = min_double(entry->expiry_s, entry->due_s);
        entry->due_s = INFINITY;
    }
}

static size_t encode_entry(const outbox_t *outbox, const outbox_entry_t *entry,
                           uint8_t bytes[DATAGRAM_MAX_BYTES]) {
    datagram_t datagram = entry->datagram;
    if (entry->is_first_attempt_direct && !datagram.attempt)
        datagram.remaining_hop_count = 0;
    return datagram_encode(&datagram, (uint32_t)outbox->briefing->n_ids, bytes);
}

// Appends the datagram of `entry` to the `*size` bytes of `packet`, or loads it for fragmentation
// if it fits no packet. Returns its encoded length, or 0 if it must wait for another packet.
static size_t pack_entry(outbox_t *outbox, const outbox_entry_t *entry, uint8_t *packet,
                         size_t *size, size_t capacity) {
    bool is_packet_empty = *size == 1;
    if (!is_packet_empty && *size + entry->datagram.payload_size >= capacity)
        return 0;
    uint8_t bytes[DATAGRAM_MAX_BYTES];
    size_t length = encode_entry(outbox, entry, bytes);
    if (*size + length <= capacity) {
        memcpy(packet + *size, bytes, length);
        *size += length;
        return length;
    }
    if (!is_packet_empty || 1 + length <= (size_t)outbox->mac->packet_bytes)
        return 0;
    fragment_buffer_load(&outbox->fragments, bytes, length);
    return length;
}

// Fills `packet` with complete datagrams, or else with one fragment. Returns its size, or 0 if
// there is nothing to send.
static size_t fill_packet(outbox_t *outbox, double send_time_s, uint8_t *packet, size_t capacity) {
    fragment_buffer_t *fragments = &outbox->fragments;
    size_t size = 1;
    packet[0] = PACKET_UNFRAGMENTED << 6;
    size_t index = 0;
    while (index < outbox->entries.count && fragments->offset == fragments->size) {
        outbox_entry_t *entry = &outbox->entries.items[index];
        size_t length =
            entry->due_s <= send_time_s ? pack_entry(outbox, entry, packet, &size, capacity) : 0;
        if (length && entry->needs_ack)
            schedule_retry(outbox, entry, length, send_time_s);
        if (length && !entry->needs_ack)
            outbox_remove(outbox, entry);
        else
            index++;
    }
    if (fragments->offset < fragments->size)
        return fragment_buffer_write_packet(fragments, packet, capacity);
    return size > 1 ? size : 0;
}

double outbox_send(outbox_t *outbox, transmit_window_t window, command_builder_t *builder) {
    const mac_config_t *mac = outbox->mac;
    const modem_t *modem = outbox->briefing->modem;
    double send_time_s = window.start_s;
    while (builder->command.n_transmissions < MAX_COMMAND_ITEMS) {
        double capacity = min_double(
            (window.end_s - send_time_s - modem->preamble_s) * modem->bit_rate_bps / 8 + 1e-3,
            (double)mac->packet_bytes);
        uint8_t packet[MAX_PACKET_BYTES];
        size_t size =
            capacity >= 2 ? fill_packet(outbox, send_time_s, packet, (size_t)capacity) : 0;
        if (!size)
            break;
        memcpy(command_add_transmission(builder, send_time_s, size), packet, size);
        send_time_s += modem_compute_airtime_s(modem, size);
    }
    return send_time_s;
}
