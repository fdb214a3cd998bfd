#include "proto/storage/mcap.h"

#include "core/version.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <zstd.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "MCAP is little-endian");

enum { CHUNK_BYTES = 1 << 20, COMPRESSION_LEVEL = 1 };

const topic_info_t recording_topics[] = {
    [TOPIC_RUN] = {"/run", &shoal__run__descriptor},
    [TOPIC_TRUTH] = {"/truth", &shoal__poses__descriptor},
    [TOPIC_COMMANDS] = {"/commands", &shoal__command__descriptor},
    [TOPIC_PACKETS] = {"/packets", &shoal__passage__descriptor},
    [TOPIC_EVENTS] = {"/events", &shoal__event__descriptor},
    [TOPIC_SUMMARY] = {"/summary", &shoal__summary__descriptor},
    [TOPIC_INTERVENTIONS] = {"/interventions", &shoal__intervention__descriptor},
    [TOPIC_PLANS] = {"/plans", &shoal__plan__descriptor},
    [TOPIC_POSES] = {"/poses", &foxglove__poses_in_frame__descriptor},
};

// The descriptor set of recording.proto and its imports, which the build generates.
extern const unsigned char recording_descriptors[];
extern const size_t recording_descriptors_size;

typedef struct {
    arena_t *arena;
    LIST_OF(uint8_t) bytes;
} buffer_t;

struct mcap_writer {
    arena_t *arena;
    const char *path;
    FILE *file;
    int first_errno; // of the first failed write; 0 if none has failed
    uint64_t offset;
    ZSTD_CCtx *compressor;
    buffer_t out, chunk, message_index[TOPIC_COUNT], chunk_indexes;
    uint64_t chunk_start_ns, last_time_ns, chunk_count, message_counts[TOPIC_COUNT];
};

static uint8_t *extend_buffer(buffer_t *buffer, size_t size) {
    while (buffer->bytes.count + size > buffer->bytes.capacity)
        buffer->bytes.items =
            arena_grow_array(buffer->arena, buffer->bytes.items, &buffer->bytes.capacity, 1);
    buffer->bytes.count += size;
    return buffer->bytes.items + buffer->bytes.count - size;
}

static void put_bytes(buffer_t *buffer, const void *data, size_t size) {
    if (size)
        memcpy(extend_buffer(buffer, size), data, size);
}

static void put_uint(buffer_t *buffer, uint64_t value, size_t size) {
    put_bytes(buffer, &value, size);
}

static void put_length_prefixed(buffer_t *buffer, const void *data, size_t size) {
    put_uint(buffer, size, 4);
    put_bytes(buffer, data, size);
}

static void put_string(buffer_t *buffer, const char *text) {
    put_length_prefixed(buffer, text, strlen(text));
}

static size_t begin_record(buffer_t *buffer, int opcode) {
    put_uint(buffer, (uint64_t)opcode, 1);
    put_uint(buffer, 0, 8);
    return buffer->bytes.count;
}

// Fills in the 8-byte length that precedes offset `start`.
static void end_record(buffer_t *buffer, size_t start) {
    uint64_t length = buffer->bytes.count - start;
    memcpy(buffer->bytes.items + start - 8, &length, 8);
}

static uint64_t get_file_offset(const mcap_writer_t *writer) {
    return writer->offset + writer->out.bytes.count;
}

static void flush_output_buffer(mcap_writer_t *writer) {
    size_t size = writer->out.bytes.count;
    if (!writer->first_errno && fwrite(writer->out.bytes.items, 1, size, writer->file) != size)
        writer->first_errno = errno;
    writer->offset += size;
    writer->out.bytes.count = 0;
}

static void put_schemas(buffer_t *out) {
    for (size_t topic = 0; topic < TOPIC_COUNT; topic++) {
        size_t record_offset = begin_record(out, MCAP_SCHEMA);
        put_uint(out, topic + 1, 2);
        put_string(out, recording_topics[topic].descriptor->name);
        put_string(out, "protobuf");
        put_length_prefixed(out, recording_descriptors, recording_descriptors_size);
        end_record(out, record_offset);
    }
}

static void put_channels(buffer_t *out) {
    for (size_t topic = 0; topic < TOPIC_COUNT; topic++) {
        size_t record_offset = begin_record(out, MCAP_CHANNEL);
        put_uint(out, topic + 1, 2);
        put_uint(out, topic + 1, 2);
        put_string(out, recording_topics[topic].name);
        put_string(out, "protobuf");
        put_uint(out, 0, 4); // no metadata
        end_record(out, record_offset);
    }
}

mcap_writer_t *mcap_writer_open(const char *path, error_info_t *error) {
    FILE *file = fopen(path, "wbe");
    if (!file) {
        error_set_failure(error, "cannot write %s: %s", path, strerror(errno));
        return NULL;
    }
    setvbuf(file, NULL, _IONBF, 0);
    arena_t *arena = arena_new();
    mcap_writer_t *writer = ARENA_NEW(arena, mcap_writer_t, 1);
    *writer = (mcap_writer_t){.arena = arena,
                              .path = arena_printf(arena, "%s", path),
                              .file = file,
                              .compressor = ZSTD_createCCtx()};
    writer->out.arena = writer->chunk.arena = writer->chunk_indexes.arena = arena;
    for (size_t topic = 0; topic < TOPIC_COUNT; topic++)
        writer->message_index[topic].arena = arena;

    // zstd's checksum covers each chunk, so MCAP's own CRCs are left at zero, meaning unchecked.
    ZSTD_CCtx_setParameter(writer->compressor, ZSTD_c_compressionLevel, COMPRESSION_LEVEL);
    ZSTD_CCtx_setParameter(writer->compressor, ZSTD_c_checksumFlag, 1);

    buffer_t *out = &writer->out;
    put_bytes(out, MCAP_MAGIC, MCAP_MAGIC_BYTES);
    size_t record_offset = begin_record(out, MCAP_HEADER);
    put_string(out, "");
    put_string(out, "shoal " SHOAL_VERSION);
    end_record(out, record_offset);
    put_schemas(out);
    put_channels(out);
    flush_output_buffer(writer);
    return writer;
}

// Returns the size of the compressed records.
static uint64_t put_chunk(mcap_writer_t *writer) {
    buffer_t *out = &writer->out;
    size_t uncompressed_size = writer->chunk.bytes.count,
           bound = ZSTD_compressBound(uncompressed_size);
    size_t record_offset = begin_record(out, MCAP_CHUNK);
    put_uint(out, writer->chunk_start_ns, 8);
    put_uint(out, writer->last_time_ns, 8);
    put_uint(out, uncompressed_size, 8);
    put_uint(out, 0, 4);
    put_string(out, "zstd");
    put_uint(out, 0, 8);
    size_t records_offset = out->bytes.count;
    size_t compressed_size = ZSTD_compress2(writer->compressor, extend_buffer(out, bound), bound,
                                            writer->chunk.bytes.items, uncompressed_size);
    assert(!ZSTD_isError(compressed_size));
    out->bytes.count = records_offset + compressed_size;
    end_record(out, records_offset);
    end_record(out, record_offset);
    return compressed_size;
}

// Writes the chunk and its message indexes, and keeps its own index for the summary.
static void close_chunk(mcap_writer_t *writer) {
    if (!writer->chunk.bytes.count)
        return;
    buffer_t *out = &writer->out, *index = &writer->chunk_indexes;
    uint64_t chunk_offset = get_file_offset(writer), compressed_size = put_chunk(writer);
    uint64_t indexes_offset = get_file_offset(writer);

    size_t summary_offset = begin_record(index, MCAP_CHUNK_INDEX), used_topic_count = 0;
    put_uint(index, writer->chunk_start_ns, 8);
    put_uint(index, writer->last_time_ns, 8);
    put_uint(index, chunk_offset, 8);
    put_uint(index, indexes_offset - chunk_offset, 8);
    for (size_t topic = 0; topic < TOPIC_COUNT; topic++)
        used_topic_count += writer->message_index[topic].bytes.count > 0;
    put_uint(index, used_topic_count * 10, 4);
    for (size_t topic = 0; topic < TOPIC_COUNT; topic++) {
        buffer_t *entries = &writer->message_index[topic];
        if (!entries->bytes.count)
            continue;
        put_uint(index, topic + 1, 2);
        put_uint(index, get_file_offset(writer), 8);
        size_t record_offset = begin_record(out, MCAP_MESSAGE_INDEX);
        put_uint(out, topic + 1, 2);
        put_length_prefixed(out, entries->bytes.items, entries->bytes.count);
        end_record(out, record_offset);
        entries->bytes.count = 0;
    }
    put_uint(index, get_file_offset(writer) - indexes_offset, 8);
    put_string(index, "zstd");
    put_uint(index, compressed_size, 8);
    put_uint(index, writer->chunk.bytes.count, 8);
    end_record(index, summary_offset);

    writer->chunk.bytes.count = 0;
    writer->chunk_count++;
    flush_output_buffer(writer);
}

void mcap_write_message(mcap_writer_t *writer, topic_t topic, double time_s, const void *message) {
    buffer_t *chunk = &writer->chunk;
    uint64_t time_ns = (uint64_t)llround(time_s * 1e9);
    assert(time_ns >= writer->last_time_ns);
    if (!chunk->bytes.count)
        writer->chunk_start_ns = time_ns;
    writer->last_time_ns = time_ns;
    put_uint(&writer->message_index[topic], time_ns, 8);
    put_uint(&writer->message_index[topic], chunk->bytes.count, 8);

    size_t record_offset = begin_record(chunk, MCAP_MESSAGE);
    put_uint(chunk, topic + 1, 2);
    put_uint(chunk, writer->message_counts[topic], 4);
    writer->message_counts[topic]++;
    put_uint(chunk, time_ns, 8);
    put_uint(chunk, time_ns, 8);
    protobuf_c_message_pack(message,
                            extend_buffer(chunk, protobuf_c_message_get_packed_size(message)));
    end_record(chunk, record_offset);
    if (chunk->bytes.count >= CHUNK_BYTES)
        close_chunk(writer);
}

bool mcap_writer_flush(mcap_writer_t *writer, error_info_t *error) {
    close_chunk(writer);
    if (writer->first_errno)
        return error_set_failure(error, "cannot write %s: %s", writer->path,
                                 strerror(writer->first_errno));
    return true;
}

static void put_statistics(mcap_writer_t *writer) {
    buffer_t *out = &writer->out;
    uint64_t message_count = 0;
    for (size_t topic = 0; topic < TOPIC_COUNT; topic++)
        message_count += writer->message_counts[topic];
    size_t record_offset = begin_record(out, MCAP_STATISTICS);
    put_uint(out, message_count, 8);
    put_uint(out, TOPIC_COUNT, 2); // schemas
    put_uint(out, TOPIC_COUNT, 4); // channels
    put_uint(out, 0, 8);           // attachments and metadata
    put_uint(out, writer->chunk_count, 4);
    put_uint(out, 0, 8);
    put_uint(out, writer->last_time_ns, 8);
    put_uint(out, (uint64_t)TOPIC_COUNT * 10, 4);
    for (size_t topic = 0; topic < TOPIC_COUNT; topic++) {
        put_uint(out, topic + 1, 2);
        put_uint(out, writer->message_counts[topic], 8);
    }
    end_record(out, record_offset);
}

static void put_summary(mcap_writer_t *writer) {
    static const int group_opcodes[] = {MCAP_SCHEMA, MCAP_CHANNEL, MCAP_STATISTICS,
                                        MCAP_CHUNK_INDEX};
    buffer_t *out = &writer->out;
    uint64_t group_offsets[COUNT_OF(group_opcodes) + 1];
    group_offsets[0] = get_file_offset(writer);
    put_schemas(out);
    group_offsets[1] = get_file_offset(writer);
    put_channels(out);
    group_offsets[2] = get_file_offset(writer);
    put_statistics(writer);
    group_offsets[3] = get_file_offset(writer);
    put_bytes(out, writer->chunk_indexes.bytes.items, writer->chunk_indexes.bytes.count);
    group_offsets[4] = get_file_offset(writer);
    for (size_t i = 0; i < COUNT_OF(group_opcodes); i++) {
        size_t record_offset = begin_record(out, MCAP_SUMMARY_OFFSET);
        put_uint(out, (uint64_t)group_opcodes[i], 1);
        put_uint(out, group_offsets[i], 8);
        put_uint(out, group_offsets[i + 1] - group_offsets[i], 8);
        end_record(out, record_offset);
    }
    size_t record_offset = begin_record(out, MCAP_FOOTER);
    put_uint(out, group_offsets[0], 8);
    put_uint(out, group_offsets[4], 8);
    put_uint(out, 0, 4);
    end_record(out, record_offset);
}

bool mcap_writer_close(mcap_writer_t **handle, error_info_t *error) {
    mcap_writer_t *writer = *handle;
    if (!writer)
        return true;
    close_chunk(writer);
    size_t record_offset = begin_record(&writer->out, MCAP_DATA_END);
    put_uint(&writer->out, 0, 4);
    end_record(&writer->out, record_offset);
    put_summary(writer);
    put_bytes(&writer->out, MCAP_MAGIC, MCAP_MAGIC_BYTES);
    flush_output_buffer(writer);
    if (fclose(writer->file) != 0 && !writer->first_errno)
        writer->first_errno = errno;
    bool ok = mcap_writer_flush(writer, error);
    ZSTD_freeCCtx(writer->compressor);
    arena_t *arena = writer->arena;
    arena_destroy(&arena);
    *handle = NULL;
    return ok;
}
