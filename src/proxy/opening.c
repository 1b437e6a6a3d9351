#include "proxy/opening.h"

#include "proxy/http.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

enum {
    RECORD_FIRST_TYPE = 20,
    RECORD_ALERT = 21,
    RECORD_HANDSHAKE = 22,
    RECORD_LAST_TYPE = 23,
    RECORD_MAJOR_VERSION = 3,
    RECORD_HEADER_SIZE = 5,
    MESSAGE_HEADER_SIZE = 4,
    CLIENT_HELLO = 1,
    VERSION_AND_RANDOM = 2 + 32,
    EXTENSION_SERVER_NAME = 0,
};

static const char *skip_space(const char *next, const char *end)
{
    while (next < end && isspace((unsigned char)*next))
        next++;
    return next;
}

static bool starts_with(const char *next, const char *end, const char *prefix)
{
    return (size_t)(end - next) >= strlen(prefix) && strncasecmp(next, prefix, strlen(prefix)) == 0;
}

/* As lax as any server, so that what one would take for a request gets checked as one. */
static enum opening classify_text(struct span input)
{
    const char *end = input.start + input.length;
    const char *method = skip_space(input.start, end);
    const char *next = method;
    while (next < end && http_is_token_character(*next))
        next++;
    if (next < end && !isspace((unsigned char)*next))
        return OPENING_OTHER;
    const char *line_end = memchr(next, '\n', (size_t)(end - next));
    if (!line_end && input.length < HEAD_LIMIT)
        return OPENING_LINE;
    if (line_end)
        end = line_end;
    const char *target = skip_space(next, end);
    bool is_padded = method > input.start || target > next + 1;
    if (starts_with(target, end, "http://") || starts_with(target, end, "https://") ||
        starts_with(target, end, "/") || (!line_end && is_padded))
        return OPENING_HTTP;
    if (starts_with(method, end, "PRI * HTTP/2.0\r"))
        return OPENING_OTHER;
    for (; next < end; next++)
        if (isspace((unsigned char)*next) && starts_with(next + 1, end, "HTTP/"))
            return OPENING_HTTP;
    return OPENING_OTHER;
}

/* Some servers take a first record of any version. Other protocols start with a length that can
 * look like one, so more has to fit: a hello's header, or a tiny record and then another. A warning
 * has the same first byte as a hello. */
static enum opening classify_odd_record(struct span input)
{
    const uint8_t *bytes = (const uint8_t *)input.start;
    if (input.length < RECORD_HEADER_SIZE + MESSAGE_HEADER_SIZE)
        return OPENING_LINE;
    const uint8_t *body = bytes + RECORD_HEADER_SIZE;
    size_t size = (size_t)bytes[3] << 8 | bytes[4];
    if (body[0] != CLIENT_HELLO)
        return OPENING_OTHER;
    bool fits = size < MESSAGE_HEADER_SIZE
                    ? body[size] == RECORD_ALERT || body[size] == RECORD_HANDSHAKE
                    : bytes[0] == RECORD_HANDSHAKE && body[1] <= 1 && (body[1] | body[2] | body[3]);
    return fits ? OPENING_TLS : OPENING_OTHER;
}

enum opening opening_classify(struct span input)
{
    if (!input.length)
        return OPENING_SHORT;
    if (input.start[0] < RECORD_FIRST_TYPE || input.start[0] > RECORD_LAST_TYPE)
        return classify_text(input);
    if (input.length < 2)
        return OPENING_SHORT;
    return input.start[1] == RECORD_MAJOR_VERSION ? OPENING_TLS : classify_odd_record(input);
}

static bool take_bytes(struct span *input, size_t length, struct span *taken)
{
    if (input->length < length)
        return false;
    *taken = (struct span){input->start, length};
    *input = (struct span){input->start + length, input->length - length};
    return true;
}

static bool take_number(struct span *input, size_t width, size_t *number)
{
    struct span bytes;
    if (!take_bytes(input, width, &bytes))
        return false;
    *number = 0;
    for (size_t i = 0; i < width; i++)
        *number = *number << 8 | (unsigned char)bytes.start[i];
    return true;
}

/* Bytes that follow their own count. */
static bool take_counted(struct span *input, size_t width, struct span *taken)
{
    size_t length = 0;
    return take_number(input, width, &length) && take_bytes(input, length, taken);
}

/* A second name, in the list or in another extension, could be the one that a server reads. */
static bool read_server_name(struct span extension, struct site *named)
{
    struct span list;
    struct span name;
    size_t type = 0;
    return !named->name[0] && take_counted(&extension, 2, &list) && !extension.length &&
           take_number(&list, 1, &type) && take_counted(&list, 2, &name) && !list.length &&
           site_parse(name.start, name.length, named);
}

static bool read_hello(struct span hello, struct site *named)
{
    struct span skipped;
    struct span extensions = {0};
    if (!take_bytes(&hello, VERSION_AND_RANDOM, &skipped) || !take_counted(&hello, 1, &skipped) ||
        !take_counted(&hello, 2, &skipped) || !take_counted(&hello, 1, &skipped) ||
        (hello.length && !take_counted(&hello, 2, &extensions)) || hello.length)
        return false;
    while (extensions.length) {
        size_t type = 0;
        struct span extension;
        if (!take_number(&extensions, 2, &type) || !take_counted(&extensions, 2, &extension) ||
            (type == EXTENSION_SERVER_NAME && !read_server_name(extension, named)))
            return false;
    }
    return true;
}

enum parse opening_parse_hello(struct span input, struct site *named)
{
    char joined[HEAD_LIMIT];
    size_t filled = 0;
    *named = (struct site){0};
    for (;;) {
        size_t type = 0;
        struct span version;
        struct span record;
        if (input.length && input.start[0] != RECORD_HANDSHAKE)
            return PARSE_BAD;
        if (!take_number(&input, 1, &type) || !take_bytes(&input, 2, &version) ||
            !take_counted(&input, 2, &record))
            return PARSE_SHORT;
        if (!record.length || record.length > sizeof joined - filled)
            return PARSE_BAD;
        memcpy(joined + filled, record.start, record.length);
        filled += record.length;
        struct span message = {joined, filled};
        struct span hello;
        if (!take_number(&message, 1, &type) || type != CLIENT_HELLO)
            return PARSE_BAD;
        if (take_counted(&message, 3, &hello))
            return read_hello(hello, named) ? PARSE_DONE : PARSE_BAD;
    }
}
