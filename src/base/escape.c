#include "base/escape.h"

#include <stdbool.h>
#include <stdint.h>

/* The length of the valid UTF-8 sequence at `bytes`, or 0. */
static size_t decode(const unsigned char *bytes, uint32_t *point)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    *point = bytes[0];
    if (*point < 0x80)
        return 1;
    if (*point < 0xc0 || *point >= 0xf8)
        return 0;
    size_t length = 2U + (*point >= 0xe0) + (*point >= 0xf0);
    *point &= 0x7fU >> length;
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        *point = *point << 6 | (bytes[i] & 0x3fU);
    }
    bool surrogate = *point >= 0xd800 && *point <= 0xdfff;
    return *point < smallest[length] || *point > 0x10ffff || surrogate ? 0 : length;
}

static bool moves_text(uint32_t point)
{
    return (point >= 0x80 && point <= 0x9f) || point == 0x61c || point == 0x200e ||
           point == 0x200f || (point >= 0x2028 && point <= 0x202e) ||
           (point >= 0x2066 && point <= 0x2069);
}

void escape_print(FILE *stream, const char *text)
{
    for (const unsigned char *next = (const unsigned char *)text; *next;) {
        uint32_t point = 0;
        size_t length = decode(next, &point);
        if (length == 0 || point < 0x20 || point == 0x7f)
            (void)fprintf(stream, "\\x%02x", *next);
        else if (moves_text(point))
            (void)fprintf(stream, "\\u%04x", point);
        else
            (void)fwrite(next, 1, length, stream);
        next += length ? length : 1;
    }
}
