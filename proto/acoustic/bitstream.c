#include "proto/acoustic/bitstream.h"

#include "core/math/maths.h"

int bitstream_compute_width(uint32_t max_value) {
    return max_value ? 32 - __builtin_clz(max_value) : 0;
}

void bitstream_code_unsigned(bitstream_t *stream, uint32_t *value, int width) {
    if (stream->is_reading)
        *value = 0;
    if (stream->bit_offset + (size_t)width > 8 * stream->size) {
        stream->has_error = true;
        return;
    }
    while (width > 0) {
        uint8_t *byte = &stream->bytes[stream->bit_offset / 8];
        int free_bits = 8 - (int)(stream->bit_offset % 8),
            chunk_bits = width < free_bits ? width : free_bits;
        uint32_t mask = (1U << chunk_bits) - 1;
        width -= chunk_bits;
        if (stream->is_reading)
            *value |= ((*byte >> (free_bits - chunk_bits)) & mask) << width;
        else
            *byte = (uint8_t)((free_bits == 8 ? 0 : *byte) | ((*value >> width) & mask)
                                                                 << (free_bits - chunk_bits));
        stream->bit_offset += (size_t)chunk_bits;
    }
}

void bitstream_code_bounded(bitstream_t *stream, uint32_t *value, uint32_t max_value) {
    bitstream_code_unsigned(stream, value, bitstream_compute_width(max_value));
    if (*value > max_value) {
        *value = 0;
        stream->has_error = true;
    }
}

void bitstream_code_bool(bitstream_t *stream, bool *value) {
    uint32_t encoded = !stream->is_reading && *value;
    bitstream_code_unsigned(stream, &encoded, 1);
    *value = encoded;
}

void bitstream_code_quantised(bitstream_t *stream, double *value, double low, double step,
                              int width) {
    double max_encoded = (double)((UINT64_C(1) << width) - 1);
    uint32_t encoded =
        stream->is_reading ? 0 : (uint32_t)clamp((*value - low) / step + 0.5, 0, max_encoded);
    bitstream_code_unsigned(stream, &encoded, width);
    *value = low + encoded * step;
}

void bitstream_code_angle(bitstream_t *stream, double *angle_rad, int width) {
    double step = 2 * PI / (double)(1U << width);
    if (!stream->is_reading)
        *angle_rad = wrap_rad(*angle_rad + step / 2) - step / 2;
    bitstream_code_quantised(stream, angle_rad, -PI, step, width);
}
