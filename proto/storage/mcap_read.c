#include "proto/storage/mcap.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

enum {
    MAX_RECORD_BYTES = 256 << 20,
    CHUNK_HEADER_BYTES = 44,  // times, size, CRC, "zstd" and the length of the records
    CHUNK_SIZE_OFFSET = 16,   // of the uncompressed size, within the chunk header
    CHUNK_LENGTH_OFFSET = 36, // of the length of the compressed records
    INDEX_HEADER_BYTES = 6,   // channel and the length of the entries
    DATA_END_BYTES = 4,
    MESSAGE_SEQUENCE_OFFSET = 2,
    MESSAGE_HEADER_BYTES = 22, // channel, sequence and two times
    MESSAGE_TIME_OFFSET = 6,
};

struct mcap_reader {
    arena_t *arena;
    FILE *file;
    message_buffer_t record, chunk, message;
    bytes_t unread; // the remaining records of the current chunk
    mcap_position_t position;
    uint64_t next_record_offset, last_record_offset; // file offsets
    uint32_t next_sequence[TOPIC_COUNT]; // a gap in a topic's sequence numbers reveals a lost chunk
};

static uint64_t read_uint(const uint8_t *bytes, size_t size) {
    uint64_t value = 0;
    memcpy(&value, bytes, size);
    return value;
}

mcap_reader_t *mcap_reader_open(const char *path, error_info_t *error) {
    FILE *file = fopen(path, "rbe");
    if (!file) {
        error_set_bad_input(error, "cannot read %s: %s", path, strerror(errno));
        return NULL;
    }
    char magic[MCAP_MAGIC_BYTES];
    if (fread(magic, sizeof magic, 1, file) != 1 || memcmp(magic, MCAP_MAGIC, sizeof magic) != 0) {
        fclose(file);
        error_set_bad_input(error, "%s is not an MCAP recording", path);
        return NULL;
    }
    arena_t *arena = arena_new();
    mcap_reader_t *reader = ARENA_NEW(arena, mcap_reader_t, 1);
    *reader = (mcap_reader_t){.arena = arena,
                              .file = file,
                              .next_record_offset = sizeof magic,
                              .last_record_offset = UINT64_MAX};
    return reader;
}

void mcap_reader_close(mcap_reader_t **reader) {
    if (!*reader)
        return;
    fclose((*reader)->file);
    arena_t *arena = (*reader)->arena;
    arena_destroy(&arena);
    *reader = NULL;
}

static bool decompress_chunk(mcap_reader_t *reader, const uint8_t *record, size_t length) {
    uint64_t size = read_uint(record + CHUNK_SIZE_OFFSET, 8);
    if (size > MAX_RECORD_BYTES)
        return false;
    uint8_t *records = message_buffer_reserve(&reader->chunk, reader->arena, size);
    if (ZSTD_decompress(records, size, record + CHUNK_HEADER_BYTES, length - CHUNK_HEADER_BYTES) !=
        size)
        return false;
    reader->unread = (bytes_t){size, records};
    reader->position.chunk_bytes = size;
    return true;
}

// Classifies a file that ended before `end_offset`. One with the closing magic was written in
// full, so it has lost bytes or has a wrong length, unless its writer has just completed it.
static mcap_status_t classify_short_read(const mcap_reader_t *reader, uint64_t end_offset) {
    struct stat status;
    char magic[MCAP_MAGIC_BYTES];
    if (ferror(reader->file) || fstat(fileno(reader->file), &status) != 0)
        return MCAP_CORRUPT;
    bool is_complete = status.st_size > MCAP_MAGIC_BYTES &&
                       pread(fileno(reader->file), magic, sizeof magic,
                             status.st_size - MCAP_MAGIC_BYTES) == sizeof magic &&
                       memcmp(magic, MCAP_MAGIC, sizeof magic) == 0;
    return is_complete && (uint64_t)status.st_size < end_offset ? MCAP_CORRUPT : MCAP_TRUNCATED;
}

// Classifies a record whose bytes up to the file position are invalid. After a power failure a file
// may end in zeros in place of its last blocks, which is a truncation.
static mcap_status_t classify_invalid_record(const mcap_reader_t *reader) {
    if (fseeko(reader->file, -1, SEEK_CUR) != 0)
        return MCAP_CORRUPT;
    int byte = 0;
    while (byte == 0)
        byte = getc(reader->file);
    return byte == EOF && !ferror(reader->file) ? MCAP_TRUNCATED : MCAP_CORRUPT;
}

// Returns the size of the fields of a record that is_record_consistent examines.
static size_t get_prefix_size(int opcode) {
    if (opcode == MCAP_CHUNK)
        return CHUNK_HEADER_BYTES;
    return opcode == MCAP_MESSAGE_INDEX ? INDEX_HEADER_BYTES : 0;
}

// No checksum covers a record's opcode and length, so they are compared with the length that its
// `prefix` repeats. Otherwise one wrong bit could skip a chunk, or look like the end of the file.
static bool is_record_consistent(const mcap_reader_t *reader, int opcode, uint64_t length,
                                 const uint8_t *prefix) {
    if (length > MAX_RECORD_BYTES || length < get_prefix_size(opcode))
        return false;
    switch (opcode) {
    case MCAP_HEADER:
    case MCAP_SCHEMA:
    case MCAP_CHANNEL:
        return !reader->position.chunk_offset;
    case MCAP_CHUNK:
        return length - CHUNK_HEADER_BYTES == read_uint(prefix + CHUNK_LENGTH_OFFSET, 8);
    case MCAP_MESSAGE_INDEX:
        return length - INDEX_HEADER_BYTES == read_uint(prefix + 2, 4);
    case MCAP_DATA_END:
        return length == DATA_END_BYTES;
    default:
        return false;
    }
}

// Reads the record at the file position into `reader->record`.
static mcap_status_t read_record(mcap_reader_t *reader, int *opcode, uint64_t *length) {
    uint8_t header[MCAP_RECORD_HEADER_BYTES], prefix[CHUNK_HEADER_BYTES] = {0};
    uint64_t body_offset = reader->next_record_offset + sizeof header;
    if (fread(header, sizeof header, 1, reader->file) != 1)
        return classify_short_read(reader, body_offset);
    *opcode = header[0];
    *length = read_uint(header + 1, 8);
    size_t prefix_size = get_prefix_size(*opcode);
    if (fread(prefix, 1, prefix_size, reader->file) != prefix_size)
        return classify_short_read(reader, body_offset + prefix_size);
    if (!is_record_consistent(reader, *opcode, *length, prefix))
        return classify_invalid_record(reader);
    uint8_t *record = message_buffer_reserve(&reader->record, reader->arena, *length + 1);
    memcpy(record, prefix, prefix_size);
    size_t remaining_bytes = *length - prefix_size;
    if (fread(record + prefix_size, 1, remaining_bytes, reader->file) != remaining_bytes)
        return classify_short_read(reader, body_offset + *length);
    return MCAP_OK;
}

static mcap_status_t read_next_chunk(mcap_reader_t *reader) {
    if (fseeko(reader->file, (off_t)reader->next_record_offset, SEEK_SET) != 0)
        return MCAP_CORRUPT;
    while (reader->next_record_offset <= reader->last_record_offset) {
        int opcode = 0;
        uint64_t length = 0;
        mcap_status_t status = read_record(reader, &opcode, &length);
        if (status != MCAP_OK)
            return status;
        if (opcode == MCAP_DATA_END)
            return MCAP_EOF;
        if (opcode == MCAP_CHUNK && !decompress_chunk(reader, reader->record.bytes, length))
            return classify_invalid_record(reader);
        uint64_t record_offset = reader->next_record_offset;
        reader->next_record_offset += MCAP_RECORD_HEADER_BYTES + length;
        if (opcode == MCAP_CHUNK) {
            reader->position.chunk_offset = record_offset;
            return MCAP_OK;
        }
    }
    return MCAP_EOF;
}

// Returns whether the message `record` is the next of its topic. After a seek, any message is.
static bool accept_sequence(mcap_reader_t *reader, size_t topic_index, const uint8_t *record) {
    uint64_t expected_sequence = reader->next_sequence[topic_index];
    reader->next_sequence[topic_index]++;
    return reader->last_record_offset != UINT64_MAX ||
           read_uint(record + MESSAGE_SEQUENCE_OFFSET, 4) == expected_sequence;
}

mcap_status_t mcap_read_message(mcap_reader_t *reader, unsigned topic_mask, topic_t *topic,
                                void **message) {
    bytes_t *unread = &reader->unread;
    for (;;) {
        mcap_status_t status = unread->len ? MCAP_OK : read_next_chunk(reader);
        if (status != MCAP_OK)
            return status;
        if (unread->len < MCAP_RECORD_HEADER_BYTES + MESSAGE_HEADER_BYTES ||
            unread->data[0] != MCAP_MESSAGE)
            return MCAP_CORRUPT;
        uint64_t length = read_uint(unread->data + 1, 8);
        uint8_t *record = unread->data + MCAP_RECORD_HEADER_BYTES;
        size_t remaining_bytes = unread->len - MCAP_RECORD_HEADER_BYTES;
        if (length < MESSAGE_HEADER_BYTES || length > remaining_bytes)
            return MCAP_CORRUPT;
        *unread = (bytes_t){remaining_bytes - length, record + length};

        uint64_t topic_index = read_uint(record, 2) - 1;
        if (topic_index < TOPIC_COUNT && !accept_sequence(reader, topic_index, record))
            return MCAP_CORRUPT;
        if (topic_index >= TOPIC_COUNT || !(topic_mask >> topic_index & 1))
            continue;
        *topic = (topic_t)topic_index;
        reader->position.time_s = (double)read_uint(record + MESSAGE_TIME_OFFSET, 8) / 1e9;
        *message = message_buffer_unpack(
            &reader->message, reader->arena, recording_topics[topic_index].descriptor,
            (bytes_t){length - MESSAGE_HEADER_BYTES, record + MESSAGE_HEADER_BYTES});
        return *message ? MCAP_OK : MCAP_CORRUPT;
    }
}

mcap_position_t mcap_get_position(const mcap_reader_t *reader) {
    return reader->position;
}

void mcap_seek_chunk(mcap_reader_t *reader, uint64_t chunk_offset) {
    reader->next_record_offset = reader->last_record_offset = chunk_offset;
    reader->unread.len = 0;
}
