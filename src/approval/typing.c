#include "approval/typing.h"

#include <stdint.h>
#include <string.h>

#define CONTROL(letter) ((letter) - '@')

/* Where the text would end without the last bytes of its line that are, or aren't, among `set`. */
static size_t back_over(const char *text, size_t end, const char *set, bool among)
{
    while (end > 0 && text[end - 1] != '\n' && (strchr(set, text[end - 1]) != NULL) == among)
        end--;
    return end;
}

static size_t back_one(const char *text, size_t end)
{
    while (end > 0 && (text[end - 1] & 0xc0) == 0x80)
        end--;
    return end - (end > 0 && text[end - 1] != '\n');
}

/* A backslash that is itself escaped continues nothing. */
static size_t start_of_command(const char *text, size_t end)
{
    size_t start = back_over(text, end, "", false);
    while (start > 0 && (start - 1 - back_over(text, start - 1, "\\", true)) % 2 == 1)
        start = back_over(text, start - 1, "", false);
    return start;
}

/* How much of the text an erasing key leaves; SIZE_MAX for any other key. */
static size_t left_by(char key, const char *text, size_t end)
{
    switch (key) {
    case '\x7f':
    case CONTROL('H'):
        return back_one(text, end);
    case CONTROL('W'):
        return back_over(text, back_over(text, end, " \t", true), " \t", false);
    case CONTROL('U'):
        return back_over(text, end, "", false);
    case CONTROL('C'):
        return start_of_command(text, end);
    default:
        return SIZE_MAX;
    }
}

void typing_add(struct buffer *text, const char *keys)
{
    for (; *keys; keys++) {
        size_t left = left_by(*keys, buffer_text(text), text->length);
        if (left < text->length)
            text->bytes[text->length = left] = '\0';
        if (left != SIZE_MAX)
            continue;
        if (*keys == '\r' || *keys == '\n')
            buffer_add_text(text, "\n");
        else if ((unsigned char)*keys >= ' ' || *keys == '\t')
            buffer_add(text, keys, 1);
    }
}

void typing_drop_entered(struct buffer *text)
{
    buffer_drop(text, start_of_command(buffer_text(text), text->length));
}
