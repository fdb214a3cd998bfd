#include "proto/acoustic/fragmentation.h"

#include <string.h>
#include <xxhash.h>

enum { SEQUENCE_MASK = 63, FRAMING_BYTES = 3 };
enum { MAX_REASSEMBLIES = 16 }; // senders whose datagrams can be reassembled concurrently

static uint16_t compute_checksum(const uint8_t *bytes, size_t size) {
    return (uint16_t)XXH32(bytes, size, 0);
}

void fragment_buffer_load(fragment_buffer_t *fragments, const uint8_t *datagram, size_t size) {
    uint16_t checksum = compute_checksum(datagram, size);
    fragments->bytes[0] = (uint8_t)size;
    memcpy(fragments->bytes + 1, datagram, size);
    fragments->bytes[size + 1] = (uint8_t)(checksum >> 8);
    fragments->bytes[size + 2] = (uint8_t)checksum;
    fragments->size = size + FRAMING_BYTES;
    fragments->offset = 0;
}

size_t fragment_buffer_write_packet(fragment_buffer_t *fragments, uint8_t *packet,
                                    size_t capacity) {
    size_t remaining_bytes = fragments->size - fragments->offset,
           size = remaining_bytes < capacity - 1 ? remaining_bytes : capacity - 1;
    int type = fragments->offset ? PACKET_NEXT_FRAGMENT : PACKET_FIRST_FRAGMENT;
    fragments->sequence_number++;
    packet[0] = (uint8_t)(type << 6 | (fragments->sequence_number & SEQUENCE_MASK));
    memcpy(packet + 1, fragments->bytes + fragments->offset, size);
    fragments->offset += size;
    return size + 1;
}

bytes_t fragment_buffer_add_packet(fragment_buffer_t *fragments, bytes_t packet) {
    size_t size = packet.len - 1;
    if (packet_get_type(packet) == PACKET_FIRST_FRAGMENT) {
        fragments->size = (size_t)packet.data[1] + FRAMING_BYTES;
        fragments->offset = 0;
    } else if ((packet.data[0] - fragments->sequence_number - 1) & SEQUENCE_MASK) {
        fragments->size = 0; // a fragment was lost, so the datagram is discarded
    }
    fragments->sequence_number = packet.data[0];
    if (fragments->offset + size > fragments->size) {
        fragments->size = 0;
        return (bytes_t){0};
    }
    memcpy(fragments->bytes + fragments->offset, packet.data + 1, size);
    fragments->offset += size;
    if (fragments->offset < fragments->size)
        return (bytes_t){0};
    bytes_t datagram = {fragments->size - FRAMING_BYTES, fragments->bytes + 1};
    bool is_valid = compute_checksum(datagram.data, datagram.len) ==
                    (datagram.data[datagram.len] << 8 | datagram.data[datagram.len + 1]);
    return is_valid ? datagram : (bytes_t){0};
}

// When the list is full, the least recently used entry is replaced.
static reassembly_t *get_or_create_reassembly(reassembly_list_t *reassemblies, arena_t *arena,
                                              uint32_t sender) {
    reassembly_t *selected = NULL;
    for (size_t i = 0; i < reassemblies->count; i++) {
        reassembly_t *reassembly = &reassemblies->items[i];
        if (reassembly->sender == sender)
            return reassembly;
        if (!selected || reassembly->last_received_s < selected->last_received_s)
            selected = reassembly;
    }
    if (!selected || reassemblies->count < MAX_REASSEMBLIES)
        selected = LIST_PUSH(arena, *reassemblies);
    *selected = (reassembly_t){.sender = sender};
    return selected;
}

bytes_t packet_extract_datagrams(reassembly_list_t *reassemblies, arena_t *arena,
                                 const reception_t *reception, double now_s) {
    bytes_t packet = reception->payload;
    if (packet_get_type(packet) == PACKET_RAW)
        return (bytes_t){0};
    if (packet_get_type(packet) == PACKET_UNFRAGMENTED)
        return (bytes_t){packet.len - 1, packet.data + 1};
    reassembly_t *reassembly = get_or_create_reassembly(reassemblies, arena, reception->sender);
    reassembly->last_received_s = now_s;
    return fragment_buffer_add_packet(&reassembly->fragments, packet);
}
