#include "core/utf8.h"

#include <string.h>

// Returns the number of bytes at `text` that are a prefix of a valid character, and sets
// `*required_bytes` to that character's length. Overlong forms, surrogates and code points above
// U+10FFFF are invalid.
static size_t match_character(const char *text, size_t *required_bytes) {
    const unsigned char *bytes = (const unsigned char *)text;
    unsigned lead = bytes[0];
    *required_bytes = 1;
    if (lead < 0xc2 || lead > 0xf4)
        return lead < 0x80;
    *required_bytes = 2 + (size_t)(lead >= 0xe0) + (size_t)(lead >= 0xf0);
    if ((lead == 0xe0 && bytes[1] < 0xa0) || (lead == 0xed && bytes[1] > 0x9f) ||
        (lead == 0xf0 && bytes[1] < 0x90) || (lead == 0xf4 && bytes[1] > 0x8f))
        return 1;
    size_t matched_bytes = 1;
    while (matched_bytes < *required_bytes && (bytes[matched_bytes] & 0xc0) == 0x80)
        matched_bytes++;
    return matched_bytes;
}

// Returns the length of the control character at `text`, which must be valid UTF-8, or 0.
static size_t get_control_length(const char *text) {
    const unsigned char *bytes = (const unsigned char *)text;
    if (bytes[0] == 0xc2 && bytes[1] < 0xa0)
        return 2;
    return bytes[0] < ' ' || bytes[0] == 0x7f;
}

bool utf8_is_valid(const char *text) {
    while (*text) {
        size_t required_bytes, matched_bytes = match_character(text, &required_bytes);
        if (matched_bytes < required_bytes)
            return false;
        text += matched_bytes;
    }
    return true;
}

bool utf8_is_printable(const char *text) {
    if (!utf8_is_valid(text))
        return false;
    for (; *text; text++)
        if (get_control_length(text))
            return false;
    return true;
}

char *utf8_repair(char *text) {
    for (char *cursor = text; *cursor;) {
        size_t required_bytes, matched_bytes = match_character(cursor, &required_bytes);
        if (matched_bytes == required_bytes)
            cursor += matched_bytes;
        else if (!cursor[matched_bytes])
            *cursor = '\0';
        else
            *cursor++ = '?';
    }
    return text;
}

char *utf8_make_printable(char *text) {
    for (char *cursor = utf8_repair(text); *cursor; cursor++)
        memset(cursor, strchr("\t\n\r", *cursor) ? ' ' : '?', get_control_length(cursor));
    return text;
}
