#include "core/geo/calendar.h"

#include "core/arena.h"
#include "core/math/maths.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>

#define DAY_S 86400.0

// Parses `separator`, unless it is 0, then 1 to `max_digit_count` digits. Advances `*text` on
// success.
static bool parse_digits(const char **text, char separator, int max_digit_count, int *value) {
    const char *cursor = *text + (separator != 0);
    if ((separator && **text != separator) || !isdigit((unsigned char)*cursor))
        return false;
    for (*value = 0; max_digit_count-- && isdigit((unsigned char)*cursor); cursor++)
        *value = 10 * *value + (*cursor - '0');
    *text = cursor;
    return true;
}

static bool parse_time_zone(const char *text, double *utc_offset_s) {
    text += strspn(text, " ");
    int hours = 0, minutes = 0, sign = *text == '-' ? -1 : 1;
    if (strncasecmp(text, "UTC", 3) == 0 || strncasecmp(text, "GMT", 3) == 0)
        text += 3;
    else if (*text == 'Z')
        text++;
    else if (parse_digits(&text, *text == '+' || *text == '-' ? *text : 0, 2, &hours))
        parse_digits(&text, *text == ':' ? ':' : 0, 2, &minutes);
    *utc_offset_s = sign * (3600.0 * hours + 60 * minutes);
    return !text[strspn(text, " ")] && hours <= 14 && minutes < 60;
}

bool date_parse(const char *text, date_t *date) {
    int hour = 0, minute = 0, second = 0;
    double fraction = 0, utc_offset_s;
    text += strspn(text, " ");
    bool is_negative_year = *text == '-';
    if (!parse_digits(&text, is_negative_year ? '-' : 0, 4, &date->year) ||
        !parse_digits(&text, '-', 2, &date->month) || !parse_digits(&text, '-', 2, &date->day))
        return false;
    date->year *= is_negative_year ? -1 : 1;
    if (parse_digits(&text, *text == 'T' ? 'T' : ' ', 2, &hour) &&
        parse_digits(&text, ':', 2, &minute) && parse_digits(&text, ':', 2, &second) &&
        *text == '.') {
        fraction = min_double(strtod(text, NULL), 1);
        text += 1 + strspn(text + 1, "0123456789");
    }
    bool is_zone_valid = parse_time_zone(text, &utc_offset_s);
    date->second_of_day = 3600.0 * hour + 60 * minute + second + fraction - utc_offset_s;
    return is_zone_valid && date->month >= 1 && date->month <= 12 && date->day >= 1 && hour <= 24 &&
           minute < 60 && second <= 60;
}

bool calendar_from_name(const char *name, calendar_t *calendar) {
    static const struct {
        const char *name;
        calendar_t calendar;
    } calendar_names[] = {{"proleptic_gregorian", CALENDAR_PROLEPTIC},
                          {"standard", CALENDAR_STANDARD},
                          {"gregorian", CALENDAR_STANDARD},
                          {"julian", CALENDAR_JULIAN},
                          {"noleap", CALENDAR_NO_LEAP},
                          {"365_day", CALENDAR_NO_LEAP},
                          {"all_leap", CALENDAR_ALL_LEAP},
                          {"366_day", CALENDAR_ALL_LEAP},
                          {"360_day", CALENDAR_360_DAY}};
    for (size_t i = 0; i < COUNT_OF(calendar_names); i++)
        if (strcasecmp(calendar_names[i].name, name) == 0) {
            *calendar = calendar_names[i].calendar;
            return true;
        }
    return false;
}

// Returns the days from 1970-01-01 to the start of `month`, which is from 1 to 13.
static double compute_days_before_month(calendar_t calendar, int year, int month) {
    static const int common_year_days[] = {0,   31,  59,  90,  120, 151, 181,
                                           212, 243, 273, 304, 334, 365};
    double days = 365.0 * (year - 1970) + common_year_days[month - 1],
           leap_reference_year = year - (month <= 2);
    switch (calendar) {
    case CALENDAR_360_DAY:
        return 360.0 * (year - 1970) + 30 * (month - 1);
    case CALENDAR_NO_LEAP:
        return days;
    case CALENDAR_ALL_LEAP:
        return days + leap_reference_year - 1969;
    case CALENDAR_JULIAN:
        return days + floor(leap_reference_year / 4) - 492;
    default:
        return days + floor(leap_reference_year / 4) - floor(leap_reference_year / 100) +
               floor(leap_reference_year / 400) - 477;
    }
}

double calendar_date_to_seconds(calendar_t calendar, date_t date) {
    double epoch_offset_days = 0;
    if (calendar == CALENDAR_STANDARD &&
        date.year * 10000 + date.month * 100 + date.day < 15821015) {
        calendar = CALENDAR_JULIAN;
        epoch_offset_days = 13; // Julian 1970 begins this much later than Gregorian 1970
    }
    double days = compute_days_before_month(calendar, date.year, date.month) + date.day - 1;
    return days < compute_days_before_month(calendar, date.year, date.month + 1)
               ? (days + epoch_offset_days) * DAY_S + date.second_of_day
               : NAN;
}

date_t date_from_seconds(double seconds) {
    struct tm utc;
    time_t midnight = (time_t)(DAY_S * floor(clamp(seconds, -6e10, 2.5e11) / DAY_S));
    gmtime_r(&midnight, &utc);
    return (date_t){utc.tm_year + 1900, utc.tm_mon + 1, utc.tm_mday,
                    clamp(seconds - (double)midnight, 0, DAY_S)};
}

const char *date_format_iso8601(char buffer[DATE_BUFFER_BYTES], double seconds) {
    date_t date = date_from_seconds(seconds + 5e-4);
    unsigned ms = (unsigned)(date.second_of_day * 1000);
    int length = snprintf(buffer, DATE_BUFFER_BYTES, "%04d-%02d-%02dT%02u:%02u:%02u", date.year,
                          date.month, date.day, ms / 3600000, ms / 60000 % 60, ms / 1000 % 60);
    snprintf(buffer + length, (size_t)(DATE_BUFFER_BYTES - length), ms % 1000 ? ".%03uZ" : "Z",
             ms % 1000);
    return buffer;
}
