#include "agent/excerpt.h"

#include <string.h>

void excerpt_add(struct excerpt *excerpt, const char *bytes, size_t length)
{
    struct buffer *kept = &excerpt->kept;
    excerpt->total += length;
    buffer_add(kept, bytes, length);
    if (kept->length <= 2 * excerpt->limit)
        return;
    size_t head = excerpt->limit / 2;
    size_t tail = excerpt->limit - head;
    memmove(kept->bytes + head, kept->bytes + kept->length - tail, tail + 1);
    kept->length = excerpt->limit;
}

static bool continues_character(char byte)
{
    return (byte & 0xc0) == 0x80;
}

static void write_ends(const char *bytes, size_t length, size_t total, size_t limit,
                       struct buffer *text)
{
    if (total <= limit) {
        buffer_add_repaired(text, bytes, length);
        return;
    }
    /* One byte less than was kept of the head, so that the byte after the cut is known. */
    size_t head = limit / 2 - (limit > 1);
    size_t tail = limit / 2;
    for (int i = 0; i < 3 && head > 0 && continues_character(bytes[head]); i++)
        head--;
    for (int i = 0; i < 3 && tail > 0 && continues_character(bytes[length - tail]); i++)
        tail--;
    buffer_add_repaired(text, bytes, head);
    buffer_printf(text, "\n[... %zu bytes left out ...]\n", total - head - tail);
    buffer_add_repaired(text, bytes + length - tail, tail);
}

void excerpt_write(const struct excerpt *excerpt, size_t limit, struct buffer *text)
{
    text->failed |= excerpt->kept.failed;
    if (!excerpt->kept.failed)
        write_ends(buffer_text(&excerpt->kept), excerpt->kept.length, excerpt->total,
                   limit < excerpt->limit ? limit : excerpt->limit, text);
}

void excerpt_of(const char *whole, size_t limit, struct buffer *text)
{
    size_t length = strlen(whole);
    write_ends(whole, length, length, limit, text);
}

void excerpt_clear(struct excerpt *excerpt)
{
    buffer_free(&excerpt->kept);
    excerpt->total = 0;
}
