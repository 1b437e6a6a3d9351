#include "base/escape.h"

#include "base/utf8.h"

#include <stdbool.h>

static bool is_control(uint32_t point)
{
    return point < 0x20 || point == 0x7f;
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
        size_t length = utf8_decode((const char *)next, SIZE_MAX, &point);
        if (length == 0 || is_control(point))
            (void)fprintf(stream, "\\x%02x", *next);
        else if (moves_text(point))
            (void)fprintf(stream, "\\u%04x", point);
        else
            (void)fwrite(next, 1, length, stream);
        next += length ? length : 1;
    }
}

bool escape_is_needed(const char *text)
{
    for (const unsigned char *next = (const unsigned char *)text; *next;) {
        uint32_t point = 0;
        size_t length = utf8_decode((const char *)next, SIZE_MAX, &point);
        if (length == 0 || is_control(point) || moves_text(point))
            return true;
        next += length;
    }
    return false;
}
