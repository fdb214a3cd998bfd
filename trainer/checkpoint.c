#include "trainer/checkpoint.h"

#include "core/os/atomic_file.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

static uint64_t compute_checksum(const checkpoint_t *checkpoint) {
    uint64_t hash = checkpoint->signature;
    for (size_t i = 0; i < checkpoint->regions.count; i++)
        hash = XXH3_64bits_withSeed(checkpoint->regions.items[i].data,
                                    checkpoint->regions.items[i].size, hash);
    return hash;
}

bool checkpoint_save(const checkpoint_t *checkpoint, error_info_t *error) {
    atomic_file_t file;
    if (!atomic_file_open(&file, checkpoint->arena, checkpoint->path, error))
        return false;
    const uint64_t header[] = {checkpoint->signature, compute_checksum(checkpoint)};
    fwrite(header, sizeof header, 1, file.stream);
    for (size_t i = 0; i < checkpoint->regions.count; i++)
        fwrite(checkpoint->regions.items[i].data, 1, checkpoint->regions.items[i].size,
               file.stream);
    return atomic_file_commit(&file, error);
}

bool checkpoint_load(const checkpoint_t *checkpoint, error_info_t *error) {
    FILE *file = fopen(checkpoint->path, "rbe");
    if (!file)
        return error_set_bad_input(error, "cannot read %s: %s", checkpoint->path, strerror(errno));
    uint64_t header[2] = {0};
    bool is_complete = fread(header, sizeof header, 1, file) == 1;
    bool signature_differs = is_complete && header[0] != checkpoint->signature;
    for (size_t i = 0; is_complete && !signature_differs && i < checkpoint->regions.count; i++)
        is_complete = fread(checkpoint->regions.items[i].data, 1, checkpoint->regions.items[i].size,
                            file) == checkpoint->regions.items[i].size;
    fclose(file);
    if (signature_differs)
        return error_set_bad_input(
            error,
            "%s is from another command, scenario or version; repeat that command "
            "to resume it, or add --force to restart",
            checkpoint->path);
    if (!is_complete || header[1] != compute_checksum(checkpoint))
        return error_set_bad_input(error, "%s is damaged; add --force to restart",
                                   checkpoint->path);
    return true;
}
