#include "proto/acoustic/datagram.h"

#include "proto/acoustic/bitstream.h"

#include <string.h>

static size_t code_header(bitstream_t *stream, datagram_t *datagram, uint32_t vehicle_count) {
    bitstream_code_unsigned(stream, &datagram->kind, 4);
    bitstream_code_bounded(stream, &datagram->remaining_hop_count, DATAGRAM_MAX_HOPS);
    bitstream_code_bounded(stream, &datagram->payload_size, DATAGRAM_MAX_PAYLOAD);
    bitstream_code_unsigned(stream, &datagram->serial, DATAGRAM_SERIAL_BITS);
    bitstream_code_bounded(stream, &datagram->attempt, DATAGRAM_MAX_ATTEMPT);
    bitstream_code_bounded(stream, &datagram->origin, vehicle_count - 1);
    bitstream_code_bounded(stream, &datagram->destination, vehicle_count);
    return bitstream_get_byte_count(stream);
}

size_t datagram_encode(datagram_t *datagram, uint32_t vehicle_count,
                       uint8_t bytes[DATAGRAM_MAX_BYTES]) {
    bitstream_t stream = bitstream_make_writer(bytes, DATAGRAM_MAX_BYTES);
    size_t header_size = code_header(&stream, datagram, vehicle_count);
    assert(!stream.has_error && header_size + datagram->payload_size <= DATAGRAM_MAX_BYTES);
    memcpy(bytes + header_size, datagram->payload, datagram->payload_size);
    return header_size + datagram->payload_size;
}

bool datagram_decode(datagram_t *datagram, uint32_t vehicle_count, bytes_t *bytes) {
    bitstream_t stream = bitstream_make_reader(bytes->data, bytes->len);
    size_t header_size = code_header(&stream, datagram, vehicle_count),
           size = header_size + datagram->payload_size;
    if (stream.has_error || size > bytes->len || datagram->kind >= DATAGRAM_KIND_COUNT)
        return false;
    memcpy(datagram->payload, bytes->data + header_size, datagram->payload_size);
    *bytes = (bytes_t){bytes->len - size, bytes->data + size};
    return true;
}
