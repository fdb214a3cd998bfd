#include "cli/report/markup.h"

#include "core/math/maths.h"

#include <ctype.h>
#include <string.h>

void markup_write_escaped(FILE *out, const char *text) {
    for (; *text; text++)
        if (strchr("<>&\"'", *text))
            fprintf(out, "&#%d;", *text);
        else if (iscntrl((unsigned char)*text) && !strchr("\n\t", *text))
            fputs("\uFFFD", out); // XML cannot represent control characters.
        else
            putc_unlocked(*text, out);
}

int markup_get_decimals(double value) {
    return value == 0 || !isfinite(value) ? 0 : (int)clamp(2 - floor(log10(fabs(value))), 0, 9);
}

const char *markup_format_fixed(arena_t *arena, double value, int decimals) {
    if (!isfinite(value))
        return "–";
    const char *digits = arena_printf(arena, "%.*f", decimals, fabs(value));
    size_t integer_length = strcspn(digits, ".");
    char *text = arena_alloc(arena, 2 * strlen(digits) + sizeof "−", 1), *cursor = text;
    if (value < 0 && strpbrk(digits, "123456789"))
        cursor = stpcpy(cursor, "−");
    for (size_t i = 0; digits[i]; i++) {
        if (integer_length > 4 && i && i < integer_length && (integer_length - i) % 3 == 0)
            *cursor++ = ',';
        *cursor++ = digits[i];
    }
    return text;
}

const char *markup_format_number(arena_t *arena, double value) {
    return markup_format_fixed(arena, value,
                               value == floor(value) ? 0 : markup_get_decimals(value));
}

const char *markup_format_label(arena_t *arena, const char *name) {
    static const char *const units[][2] = {
        {"s", "s"},     {"m", "m"},       {"km", "km"}, {"km2", "km²"}, {"m2", "m²"}, {"deg", "°"},
        {"mps", "m/s"}, {"bps", "bit/s"}, {"kn", "kn"}, {"db", "dB"},   {"hz", "Hz"}, {"j", "J"},
        {"kj", "kJ"},   {"wh", "Wh"},     {"w", "W"},   {"kwh", "kWh"}, {"pct", "%"}};
    char *label = arena_printf(arena, "%s", name), *unit_separator = strrchr(label, '_');
    const char *unit = NULL;
    for (size_t i = 0; unit_separator && i < COUNT_OF(units); i++)
        if (strcmp(unit_separator + 1, units[i][0]) == 0)
            unit = units[i][1];
    if (unit)
        *unit_separator = '\0';
    for (char *cursor = label; (cursor = strchr(cursor, '_'));)
        *cursor = ' ';
    *label = (char)toupper((unsigned char)*label);
    return unit ? arena_printf(arena, "%s (%s)", label, unit) : label;
}
