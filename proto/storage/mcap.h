// Writes and reads the MCAP container (mcap.dev/spec), with protobuf messages in zstd chunks.
#pragma once

#include "proto/messages.h"

enum {
    MCAP_HEADER = 0x01,
    MCAP_FOOTER = 0x02,
    MCAP_SCHEMA = 0x03,
    MCAP_CHANNEL = 0x04,
    MCAP_MESSAGE = 0x05,
    MCAP_CHUNK = 0x06,
    MCAP_MESSAGE_INDEX = 0x07,
    MCAP_CHUNK_INDEX = 0x08,
    MCAP_STATISTICS = 0x0b,
    MCAP_SUMMARY_OFFSET = 0x0e,
    MCAP_DATA_END = 0x0f,
};

#define MCAP_MAGIC "\x89MCAP0\r\n"

enum { MCAP_MAGIC_BYTES = 8, MCAP_RECORD_HEADER_BYTES = 9, RECORDING_VERSION = 1 };

// A topic's channel id and schema id are both its enum value plus one.
typedef enum {
    TOPIC_RUN,
    TOPIC_TRUTH,
    TOPIC_COMMANDS,
    TOPIC_PACKETS,
    TOPIC_EVENTS,
    TOPIC_SUMMARY,
    TOPIC_INTERVENTIONS,
    TOPIC_PLANS,
    TOPIC_POSES,
    TOPIC_COUNT
} topic_t;

typedef struct {
    const char *name;
    const ProtobufCMessageDescriptor *descriptor;
} topic_info_t;

extern const topic_info_t recording_topics[TOPIC_COUNT];

typedef struct mcap_writer mcap_writer_t;

mcap_writer_t *mcap_writer_open(const char *path, error_info_t *error);

// `time_s` must not decrease between calls. A write error is reported by the next flush.
void mcap_write_message(mcap_writer_t *writer, topic_t topic, double time_s, const void *message);

// Writes the open chunk to the file, so that every message so far survives a crash of the process.
bool mcap_writer_flush(mcap_writer_t *writer, error_info_t *error);

// Writes the summary section, closes the file and clears `writer`.
bool mcap_writer_close(mcap_writer_t **writer, error_info_t *error);

typedef struct mcap_reader mcap_reader_t;

// The reader is sequential and needs no index, so it accepts a truncated recording. After
// MCAP_TRUNCATED, reading continues if the file has grown.
mcap_reader_t *mcap_reader_open(const char *path, error_info_t *error);
void mcap_reader_close(mcap_reader_t **reader);

typedef enum { MCAP_OK, MCAP_EOF, MCAP_TRUNCATED, MCAP_CORRUPT } mcap_status_t;

// Reads the next message whose topic's bit is set in `topic_mask`. `message` is valid until the
// next call.
mcap_status_t mcap_read_message(mcap_reader_t *reader, unsigned topic_mask, topic_t *topic,
                                void **message);

// The position of the last message read.
typedef struct {
    double time_s;
    uint64_t chunk_offset; // the file offset of its chunk
    size_t chunk_bytes;    // the chunk's uncompressed size
} mcap_position_t;

mcap_position_t mcap_get_position(const mcap_reader_t *reader);

// Restricts the following reads to the one chunk at `chunk_offset`.
void mcap_seek_chunk(mcap_reader_t *reader, uint64_t chunk_offset);
