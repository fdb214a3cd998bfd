// Dates as scenarios and CF (Climate and Forecast) files write them, in the calendars of ocean
// models.
#pragma once

#include <stdbool.h>

enum { DATE_BUFFER_BYTES = 32 };

typedef enum {
    CALENDAR_PROLEPTIC,
    CALENDAR_STANDARD, // Julian until October 1582
    CALENDAR_JULIAN,
    CALENDAR_NO_LEAP,
    CALENDAR_ALL_LEAP,
    CALENDAR_360_DAY,
} calendar_t;

typedef struct {
    int year, month, day;
    double second_of_day; // in UTC; a time zone offset may move it outside [0, 86400)
} date_t;

// Parses ISO 8601, or CF's looser form, as in `1950-1-1 0:00 -6`. A time without a zone is in UTC.
// Returns false if `text` is invalid.
bool date_parse(const char *text, date_t *date);

// Looks up a calendar by its CF `name`. Returns false if the name is unknown.
bool calendar_from_name(const char *name, calendar_t *calendar);

// Returns the seconds from 1970-01-01 in `calendar` to `date`, or NaN if the calendar has no such
// day.
double calendar_date_to_seconds(calendar_t calendar, date_t date);

// Converts Unix time to a date in the proleptic Gregorian calendar.
date_t date_from_seconds(double seconds);

// Formats Unix time as in 2024-01-06T12:00:00Z, with milliseconds unless they are zero. Returns
// `buffer`.
const char *date_format_iso8601(char buffer[DATE_BUFFER_BYTES], double seconds);
