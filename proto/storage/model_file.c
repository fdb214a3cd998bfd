#include "proto/storage/model_file.h"

#include "core/os/atomic_file.h"
#include "core/os/files.h"
#include "core/version.h"

#include <string.h>
#include <xxhash.h>

#define MAGIC "SHOALMDL"

enum { WORD_BYTES = 8, HEADER_BYTES = 2 * WORD_BYTES, FRAMING_BYTES = 3 * WORD_BYTES };

static size_t count_names(const char *const *names) {
    size_t count = 0;
    while (names[count])
        count++;
    return count;
}

model_t *model_new(arena_t *arena, const char *purpose, const char *method,
                   const char *const *inputs, const char *const *outputs, size_t network_count) {
    model_t model = SHOAL__MODEL__INIT;
    model.format_version = MODEL_VERSION;
    model.product_version = SHOAL_VERSION;
    model.purpose = (char *)purpose;
    model.method = (char *)method;
    model.inputs = (char **)inputs;
    model.n_inputs = count_names(inputs);
    model.outputs = (char **)outputs;
    model.n_outputs = count_names(outputs);
    model.networks = ARENA_NEW(arena, Shoal__Network *, network_count);
    model.n_networks = network_count;
    for (size_t i = 0; i < network_count; i++)
        model.networks[i] =
            arena_copy(arena, &(Shoal__Network)SHOAL__NETWORK__INIT, sizeof(Shoal__Network));
    return arena_copy(arena, &model, sizeof model);
}

void model_set_network(model_t *model, size_t index, const uint32_t *sizes, size_t size_count,
                       const float *weights, size_t weight_count) {
    Shoal__Network *network = model->networks[index];
    network->sizes = (uint32_t *)sizes;
    network->n_sizes = size_count;
    network->weights = (float *)weights;
    network->n_weights = weight_count;
}

static bool extract_content(const char *path, bytes_t file, bytes_t *content, error_info_t *error) {
    uint64_t length = 0, hash;
    if (memcmp(file.data, MAGIC, file.len < WORD_BYTES ? file.len : WORD_BYTES) != 0)
        return error_set_bad_input(error, "%s is not a Shoal model", path);
    if (file.len >= FRAMING_BYTES)
        memcpy(&length, file.data + WORD_BYTES, WORD_BYTES);
    if (file.len < FRAMING_BYTES || length > file.len - FRAMING_BYTES)
        return error_set_bad_input(error, "%s is truncated after %zu bytes", path, file.len);
    *content = (bytes_t){length, file.data + HEADER_BYTES};
    memcpy(&hash, content->data + length, WORD_BYTES);
    if (length != file.len - FRAMING_BYTES || hash != XXH3_64bits(content->data, length))
        return error_set_bad_input(error, "%s is damaged: its checksum does not match", path);
    return true;
}

static bool validate_model(const char *path, const model_t *model, error_info_t *error) {
    if (!model)
        return error_set_bad_input(error, "%s is damaged: it holds no model", path);
    if (model->format_version > MODEL_VERSION)
        return error_set_bad_input(
            error, "%s has format %u, from Shoal %s; this version reads up to %d", path,
            model->format_version, model->product_version, MODEL_VERSION);
    for (size_t i = 0; i < model->n_networks; i++)
        for (size_t j = 0; j < model->networks[i]->n_weights; j++)
            if (!(fabsf(model->networks[i]->weights[j]) < 1e6F))
                return error_set_bad_input(
                    error,
                    "%s: networks[%zu].weights[%zu] must be finite and within (-1e6, 1e6); got %g",
                    path, i, j, model->networks[i]->weights[j]);
    return true;
}

model_t *model_read_file(arena_t *arena, const char *path, error_info_t *error) {
    bytes_t file, content = {0};
    file.data = (uint8_t *)files_read_all(arena, path, MODEL_MAX_BYTES, &file.len, error);
    if (!file.data || !extract_content(path, file, &content, error))
        return NULL;
    model_t *model =
        message_buffer_unpack(&(message_buffer_t){0}, arena, &shoal__model__descriptor, content);
    return validate_model(path, model, error) ? model : NULL;
}

uint64_t model_compute_hash(arena_t *arena, const model_t *model) {
    bytes_t content = message_buffer_pack(&(message_buffer_t){0}, arena, model);
    return XXH3_64bits(content.data, content.len);
}

bool model_write_file(arena_t *arena, const model_t *model, const char *path, error_info_t *error) {
    bytes_t content = message_buffer_pack(&(message_buffer_t){0}, arena, model);
    uint64_t length = content.len, hash = XXH3_64bits(content.data, content.len);
    atomic_file_t file;
    if (!atomic_file_open(&file, arena, path, error))
        return false;
    fputs(MAGIC, file.stream);
    fwrite(&length, WORD_BYTES, 1, file.stream);
    fwrite(content.data, 1, content.len, file.stream);
    fwrite(&hash, WORD_BYTES, 1, file.stream);
    return atomic_file_commit(&file, error);
}

bool model_names_match(const char *label, char *const *actual, size_t actual_count,
                       const char *const *expected, error_info_t *error) {
    for (size_t i = 0; i < actual_count || expected[i]; i++)
        if (i == actual_count || !expected[i] || strcmp(actual[i], expected[i]) != 0)
            return error_set_bad_input(error, "its %s %zu is `%.60s`, where `%s` is expected",
                                       label, i + 1, i < actual_count ? actual[i] : "missing",
                                       expected[i] ? expected[i] : "nothing");
    return true;
}

const model_t *briefing_find_model(const briefing_t *briefing, const char *purpose) {
    for (size_t i = 0; i < briefing->n_models; i++)
        if (strcmp(briefing->models[i]->purpose, purpose) == 0)
            return briefing->models[i];
    return NULL;
}
