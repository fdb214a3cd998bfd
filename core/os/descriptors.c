#include "core/os/descriptors.h"

#include <dirent.h>
#include <errno.h>
#include <sys/resource.h>

static size_t count_open_descriptors(size_t limit) {
    DIR *stream = opendir("/proc/self/fd");
    if (!stream)
        return errno == EMFILE ? limit : 0;
    size_t count = 0;
    for (const struct dirent *entry; (entry = readdir(stream));)
        count += entry->d_name[0] != '.';
    closedir(stream);
    return count - 1; // excludes that of `stream`
}

void descriptors_raise_limit(void) {
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
}

bool descriptors_require(size_t count, const char *purpose, error_info_t *error) {
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    size_t required_limit = count_open_descriptors(limit.rlim_cur) + count;
    if (required_limit > limit.rlim_max)
        return error_set_failure(error,
                                 "too few file descriptors: %s needs a limit of %zu open files, "
                                 "and the hard limit is %zu; raise it with `ulimit -n`",
                                 purpose, required_limit, (size_t)limit.rlim_max);
    if (required_limit > limit.rlim_cur)
        descriptors_raise_limit();
    return true;
}
