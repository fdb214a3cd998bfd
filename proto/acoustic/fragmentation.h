// Splits datagrams into acoustic packets and reassembles them. docs/acoustic-messages.md gives the
// layouts.
#pragma once

#include "proto/acoustic/datagram.h"

// A packet's first byte holds its type in the top two bits, and the sender's fragment sequence
// number in the low six.
enum { PACKET_RAW, PACKET_UNFRAGMENTED, PACKET_FIRST_FRAGMENT, PACKET_NEXT_FRAGMENT };

static inline int packet_get_type(bytes_t packet) {
    return packet.len > 1 ? packet.data[0] >> 6 : PACKET_RAW;
}

// A datagram that is being fragmented or reassembled. `bytes` holds its length, its contents and a
// 16-bit checksum.
typedef struct {
    uint8_t bytes[1 + DATAGRAM_MAX_BYTES + 2];
    size_t size, offset;
    uint8_t sequence_number; // of the last fragment
} fragment_buffer_t;

// Starts fragmenting the `size` bytes of an encoded datagram.
void fragment_buffer_load(fragment_buffer_t *fragments, const uint8_t *datagram, size_t size);

// Writes the next fragment to `packet`, using at most `capacity` bytes. Returns the packet's size.
size_t fragment_buffer_write_packet(fragment_buffer_t *fragments, uint8_t *packet, size_t capacity);

// Appends a sender's next fragment. Returns the datagram once it is complete and its checksum
// matches, and otherwise an empty result.
bytes_t fragment_buffer_add_packet(fragment_buffer_t *fragments, bytes_t packet);

typedef struct {
    uint32_t sender;
    double last_received_s;
    fragment_buffer_t fragments;
} reassembly_t;

// One receiver's partial datagrams, from the senders that it received from most recently.
typedef LIST_OF(reassembly_t) reassembly_list_t;

// Returns the concatenated datagrams that `reception` contains or completes, which may be none.
bytes_t packet_extract_datagrams(reassembly_list_t *reassemblies, arena_t *arena,
                                 const reception_t *reception, double now_s);
