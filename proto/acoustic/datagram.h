// Encodes and decodes the messages between vehicles. docs/acoustic-messages.md gives the layouts.
#pragma once

#include "proto/messages.h"

enum {
    DATAGRAM_MAX_PAYLOAD = 240,
    DATAGRAM_MAX_BYTES = 255,
    DATAGRAM_MAX_HOPS = 15,
    DATAGRAM_MAX_ATTEMPT = 7,
    DATAGRAM_SERIAL_BITS = 12,
    DATAGRAM_MAX_SERIAL = (1 << DATAGRAM_SERIAL_BITS) - 1,
};

typedef enum {
    DATAGRAM_KIND_ACK,
    DATAGRAM_KIND_TASK,
    DATAGRAM_KIND_ROUTE,
    DATAGRAM_KIND_SIGHTING,
    DATAGRAM_KIND_REPORT,
    DATAGRAM_KIND_DATA,
    DATAGRAM_KIND_BEACON,
    DATAGRAM_KIND_TELEMETRY, // data that is addressed, but not acknowledged
    DATAGRAM_KIND_FIX,
    DATAGRAM_KIND_COUNT
} datagram_kind_t;

typedef struct {
    uint32_t kind;
    uint32_t origin, destination; // addresses; the broadcast address is the vehicle count
    uint32_t serial;  // the origin's message number; in an ACK, that of the acknowledged message
    uint32_t attempt; // from 0
    uint32_t remaining_hop_count; // how many more times it may be relayed
    uint32_t payload_size;
    uint8_t payload[DATAGRAM_MAX_PAYLOAD];
} datagram_t;

// Writes the header and payload to `bytes`. Returns the number of bytes written.
size_t datagram_encode(datagram_t *datagram, uint32_t vehicle_count,
                       uint8_t bytes[DATAGRAM_MAX_BYTES]);

// Decodes the first datagram of `bytes` and advances `bytes` past it. Returns false if it is
// malformed.
bool datagram_decode(datagram_t *datagram, uint32_t vehicle_count, bytes_t *bytes);
