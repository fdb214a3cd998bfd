// Packs fields of any width into acoustic payloads, most significant bit first.
//
// One function describes a message for both directions: each call writes its field or reads it,
// according to `is_reading`, so an encoder and its decoder cannot disagree.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint8_t *bytes;
    size_t size, bit_offset;
    bool is_reading;
    bool has_error; // a field overran the buffer or exceeded its bound, and was read as zero
} bitstream_t;

static inline bitstream_t bitstream_make_writer(uint8_t *bytes, size_t size) {
    return (bitstream_t){.bytes = bytes, .size = size};
}

static inline bitstream_t bitstream_make_reader(const uint8_t *bytes, size_t size) {
    return (bitstream_t){.bytes = (uint8_t *)bytes, .size = size, .is_reading = true};
}

static inline size_t bitstream_get_byte_count(const bitstream_t *stream) {
    return (stream->bit_offset + 7) / 8;
}

// Returns the number of bits needed for every value up to `max_value`.
int bitstream_compute_width(uint32_t max_value);

// Reads or writes the low `width` bits of `value`. `width` is at most 32.
void bitstream_code_unsigned(bitstream_t *stream, uint32_t *value, int width);

// Reads or writes a value in [0, max_value], using the minimum number of bits.
void bitstream_code_bounded(bitstream_t *stream, uint32_t *value, uint32_t max_value);

void bitstream_code_bool(bitstream_t *stream, bool *value);

// Reads or writes the nearest of the 2^width values `low + n * step`. Writing also rounds `value`
// in place, so that the sender acts on exactly the value that receivers decode.
void bitstream_code_quantised(bitstream_t *stream, double *value, double low, double step,
                              int width);

// Reads or writes an angle quantised to `width` bits. Afterwards `angle_rad` is in [-pi, pi).
void bitstream_code_angle(bitstream_t *stream, double *angle_rad, int width);
