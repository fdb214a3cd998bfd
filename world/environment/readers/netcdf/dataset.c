#include "world/environment/readers/netcdf/dataset.h"

#include <string.h>
#include <strings.h>
#include <sys/stat.h>

bool dataset_check_status(const dataset_t *dataset, int status) {
    if (status == NC_NOERR)
        return true;
    return error_set_bad_input(dataset->error, "cannot be read as NetCDF: %s", nc_strerror(status));
}

// The classic formats pad to four bytes, and store each count in `word_size` bytes.
static size_t pad_to_four_bytes(size_t bytes) {
    return (bytes + 3) / 4 * 4;
}

static size_t compute_attribute_bytes(int dataset_id, int variable_id, size_t word_size) {
    int attribute_count = 0;
    nc_inq_varnatts(dataset_id, variable_id, &attribute_count);
    size_t bytes = 4 + word_size;
    for (int i = 0; i < attribute_count; i++) {
        char name[NC_MAX_NAME + 1] = "";
        nc_type type = NC_BYTE;
        size_t length = 0, size = 0;
        nc_inq_attname(dataset_id, variable_id, i, name);
        nc_inq_att(dataset_id, variable_id, name, &type, &length);
        nc_inq_type(dataset_id, type, NULL, &size);
        bytes +=
            2 * word_size + 4 + pad_to_four_bytes(strlen(name)) + pad_to_four_bytes(length * size);
    }
    return bytes;
}

// Returns a lower bound on the size of a classic file's header and values.
static double compute_min_classic_bytes(const dataset_t *dataset, int format) {
    size_t word_size = format == NC_FORMAT_CDF5 ? 8 : 4, length = 0;
    char name[NC_MAX_NAME + 1] = "";
    double bytes =
        (double)(12 + 3 * word_size + compute_attribute_bytes(dataset->id, NC_GLOBAL, word_size));
    for (int i = 0; nc_inq_dimname(dataset->id, i, name) == NC_NOERR; i++)
        bytes += (double)(2 * word_size + pad_to_four_bytes(strlen(name)));
    for (int variable_id = 0; variable_id < dataset->variable_count; variable_id++) {
        int dimension_ids[NC_MAX_VAR_DIMS], rank = 0;
        nc_type type = NC_BYTE;
        nc_inq_var(dataset->id, variable_id, name, &type, &rank, dimension_ids, NULL);
        bytes += (double)((3 + (size_t)rank) * word_size + (format == NC_FORMAT_CLASSIC ? 8 : 12) +
                          pad_to_four_bytes(strlen(name)) +
                          compute_attribute_bytes(dataset->id, variable_id, word_size));
        nc_inq_type(dataset->id, type, NULL, &length);
        double value_bytes = (double)length;
        for (int i = 0; i < rank; i++)
            if (nc_inq_dimlen(dataset->id, dimension_ids[i], &length) == NC_NOERR)
                value_bytes *= (double)length;
        bytes += value_bytes;
    }
    return bytes;
}

// NetCDF reads the missing part of a truncated classic file as zeros, which look like valid
// currents and depths.
static bool check_not_truncated(const dataset_t *dataset, const char *path) {
    int format = 0;
    struct stat file_status;
    nc_inq_format(dataset->id, &format);
    if (format == NC_FORMAT_NETCDF4 || format == NC_FORMAT_NETCDF4_CLASSIC)
        return true;
    if (stat(path, &file_status) != 0)
        return true;
    double min_bytes = compute_min_classic_bytes(dataset, format);
    if ((double)file_status.st_size >= min_bytes)
        return true;
    return error_set_bad_input(dataset->error, "is truncated: it has %lld bytes of at least %.0f",
                               (long long)file_status.st_size, min_bytes);
}

bool dataset_open(dataset_t *dataset, const char *path) {
    if (!dataset_check_status(dataset, nc_open(path, NC_NOWRITE, &dataset->id)))
        return false;
    nc_inq_nvars(dataset->id, &dataset->variable_count);

    // The unit database is slower to read than a hyperslab, so it is cached while the module is
    // loaded.
    static ut_system *unit_system;
    ut_set_error_message_handler(ut_ignore);
    if (!unit_system)
        unit_system = ut_read_xml(NULL);
    dataset->unit_system = unit_system;
    bool ok = unit_system ? check_not_truncated(dataset, path)
                          : error_set_failure(dataset->error,
                                              "needs UDUNITS-2's database, which is missing");
    if (!ok)
        dataset_close(dataset);
    return ok;
}

void dataset_close(dataset_t *dataset) {
    nc_close(dataset->id);
}

const char *dataset_get_variable_name(const dataset_t *dataset, int variable_id) {
    char name[NC_MAX_NAME + 1] = "";
    nc_inq_varname(dataset->id, variable_id, name);
    return arena_printf(dataset->arena, "%s", name);
}

int dataset_get_variable_rank(const dataset_t *dataset, int variable_id) {
    int rank = 0;
    nc_inq_varndims(dataset->id, variable_id, &rank);
    return rank;
}

const char *dataset_get_string_attribute(const dataset_t *dataset, int variable_id,
                                         const char *attribute) {
    nc_type type;
    size_t length;
    if (nc_inq_att(dataset->id, variable_id, attribute, &type, &length) != NC_NOERR)
        return "";
    char *text = arena_alloc(dataset->arena, length + 1, 1), *string;
    if (type == NC_CHAR)
        nc_get_att_text(dataset->id, variable_id, attribute, text);
    if (type == NC_STRING && length == 1 &&
        nc_get_att_string(dataset->id, variable_id, attribute, &string) == NC_NOERR) {
        text = arena_printf(dataset->arena, "%s", string ? string : "");
        nc_free_string(1, &string);
    }
    return ut_trim(text, UT_UTF8);
}

size_t dataset_get_numeric_attribute(const dataset_t *dataset, int variable_id,
                                     const char *attribute, double **values) {
    size_t count = 0;
    nc_inq_attlen(dataset->id, variable_id, attribute, &count);
    *values = ARENA_NEW(dataset->arena, double, count + 1);
    return nc_get_att_double(dataset->id, variable_id, attribute, *values) == NC_NOERR ? count : 0;
}

linear_transform_t dataset_get_packing(const dataset_t *dataset, int variable_id) {
    double *scale, *offset;
    return (linear_transform_t){
        dataset_get_numeric_attribute(dataset, variable_id, "scale_factor", &scale) ? *scale : 1,
        dataset_get_numeric_attribute(dataset, variable_id, "add_offset", &offset) ? *offset : 0};
}

bool dataset_add_unit_conversion(const dataset_t *dataset, int variable_id, const char *units,
                                 const char *target_units, linear_transform_t *transform) {
    // Files use these spellings for Celsius, but UDUNITS parses their "C" as coulombs.
    if (!*units || (strcmp(target_units, "degC") == 0 &&
                    (is_word_in_list(units, "C deg_C") || strcasecmp(units, "deg C") == 0 ||
                     strcasecmp(units, "degrees C") == 0 || strcasestr(units, "celsius"))))
        return true;
    ut_unit *from = ut_parse(dataset->unit_system, units, UT_UTF8);
    ut_unit *to = ut_parse(dataset->unit_system, target_units, UT_ASCII);
    // The ratio must be dimensionless, since UDUNITS would also convert s/m to m/s by inversion.
    ut_unit *ratio = from ? ut_divide(from, to) : NULL;
    cv_converter *converter =
        ratio && ut_is_dimensionless(ratio) ? ut_get_converter(from, to) : NULL;
    if (converter) {
        double intercept = cv_convert_double(converter, 0),
               slope = cv_convert_double(converter, 1) - intercept;
        *transform =
            (linear_transform_t){transform->scale * slope, transform->offset * slope + intercept};
    } else {
        error_set_bad_input(dataset->error, "gives `%s` in `%.60s`, which does not convert to %s",
                            dataset_get_variable_name(dataset, variable_id), units, target_units);
    }
    cv_free(converter);
    ut_free(ratio);
    ut_free(from);
    ut_free(to);
    return converter;
}

bool is_word_in_list(const char *word, const char *list) {
    while (*list) {
        size_t length = strcspn(list, " ");
        if (length == strlen(word) && strncasecmp(word, list, length) == 0)
            return true;
        list += length;
        list += strspn(list, " ");
    }
    return false;
}
