#include "proxy/http.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

enum {
    MOST_SIZE_DIGITS = 15
};

bool span_is(struct span span, const char *text)
{
    return span.length == strlen(text) && strncasecmp(span.start, text, span.length) == 0;
}

static struct span take(struct span *span, size_t length)
{
    struct span first = {span->start, length};
    span->start += length;
    span->length -= length;
    return first;
}

static struct span take_until(struct span *span, const char *stops)
{
    size_t length = 0;
    while (length < span->length && !strchr(stops, span->start[length]))
        length++;
    return take(span, length);
}

static bool skip(struct span *span, const char *prefix)
{
    size_t length = strlen(prefix);
    if (span->length < length || !span_is((struct span){span->start, length}, prefix))
        return false;
    take(span, length);
    return true;
}

bool http_is_token_character(char character)
{
    return isalnum((unsigned char)character) || (character && strchr("!#$%&'*+-.^_`|~", character));
}

static struct span take_token(struct span *span)
{
    size_t length = 0;
    while (length < span->length && http_is_token_character(span->start[length]))
        length++;
    return take(span, length);
}

/* A line ends in CR LF, and has no other control character but tabs. */
static enum parse take_line(struct span *input, struct span *line)
{
    for (size_t i = 0; i < input->length; i++) {
        char byte = input->start[i];
        if (byte == '\t' || !iscntrl((unsigned char)byte))
            continue;
        if (byte == '\r' && i + 1 == input->length)
            break;
        if (byte != '\r' || input->start[i + 1] != '\n')
            return PARSE_BAD;
        *line = take(input, i);
        take(input, 2);
        return PARSE_DONE;
    }
    return PARSE_SHORT;
}

static bool split_field(struct span line, struct http_field *field)
{
    field->line = (struct span){line.start, line.length + 2};
    field->name = take_token(&line);
    if (!field->name.length || !skip(&line, ":"))
        return false;
    while (line.length && isblank((unsigned char)line.start[0]))
        take(&line, 1);
    while (line.length && isblank((unsigned char)line.start[line.length - 1]))
        line.length--;
    field->value = line;
    return true;
}

bool http_next_field(struct span *fields, struct http_field *field)
{
    struct span line;
    return take_line(fields, &line) == PARSE_DONE && split_field(line, field);
}

/* Through the empty line, which `fields` is without. */
static enum parse take_fields(struct span *input, struct span *fields)
{
    *fields = (struct span){input->start, 0};
    for (;;) {
        struct span line;
        struct http_field field;
        enum parse result = take_line(input, &line);
        if (result != PARSE_DONE || !line.length)
            return result;
        if (!split_field(line, &field))
            return PARSE_BAD;
        fields->length += field.line.length;
    }
}

static bool parse_size(struct span digits, unsigned base, uint64_t *size)
{
    static const char all[] = "0123456789abcdef";
    *size = 0;
    for (size_t i = 0; i < digits.length; i++) {
        const char *digit = memchr(all, tolower((unsigned char)digits.start[i]), base);
        if (!digit || *size >> (4 * MOST_SIZE_DIGITS - 4))
            return false;
        *size = *size * base + (uint64_t)(digit - all);
    }
    return digits.length > 0;
}

static bool parse_target(struct span target, struct http_request *request)
{
    request->path = target;
    if (!request->is_connect && (span_is(target, "*") || skip(&target, "/")))
        return true;
    if (!request->is_connect && !skip(&target, "http://") && !skip(&target, "ws://"))
        return false;
    request->authority = take_until(&target, "/?#\\");
    if (target.length && strchr("#\\", target.start[0]))
        return false; /* only some servers end the host there */
    request->path = target;
    const char *user_end = memrchr(request->authority.start, '@', request->authority.length);
    if (user_end)
        take(&request->authority, (size_t)(user_end + 1 - request->authority.start));
    if (!endpoint_parse(request->authority.start, request->authority.length, &request->target))
        return false;
    if (request->is_connect)
        return request->target.port && !target.length;
    if (!request->target.port)
        request->target.port = 80;
    return true;
}

static bool parse_first_line(struct span line, struct http_request *request)
{
    request->method = take_token(&line);
    request->is_connect = span_is(request->method, "CONNECT");
    if (!request->method.length || !skip(&line, " "))
        return false;
    struct span target = take_until(&line, " \t");
    if (!skip(&line, " "))
        return false;
    request->version = line;
    return (span_is(line, "HTTP/1.1") || span_is(line, "HTTP/1.0")) &&
           parse_target(target, request);
}

static bool read_fields(struct http_request *request)
{
    bool framed = false;
    struct http_field field;
    for (struct span rest = request->fields; http_next_field(&rest, &field);) {
        bool encoded = span_is(field.name, "Transfer-Encoding");
        if (encoded || span_is(field.name, "Content-Length")) {
            if (framed ||
                !(encoded ? span_is(field.value, "chunked") && span_is(request->version, "HTTP/1.1")
                          : parse_size(field.value, 10, &request->body_size)))
                return false;
            framed = true;
            request->chunked = encoded;
        } else if (span_is(field.name, "Host")) {
            if (request->has_host ||
                !endpoint_parse(field.value.start, field.value.length, &request->host))
                return false;
            request->has_host = true;
        }
        request->upgrades |= span_is(field.name, "Upgrade");
    }
    return true;
}

enum parse http_parse_request(struct span input, struct http_request *request)
{
    *request = (struct http_request){0};
    struct span rest = input;
    struct span line = {0};
    enum parse result = PARSE_DONE;
    while (result == PARSE_DONE && !line.length)
        result = take_line(&rest, &line);
    if (result != PARSE_DONE)
        return result;
    if (!parse_first_line(line, request))
        return PARSE_BAD;
    if ((result = take_fields(&rest, &request->fields)) != PARSE_DONE)
        return result;
    request->size = input.length - rest.length;
    return read_fields(request) ? PARSE_DONE : PARSE_BAD;
}

enum parse http_parse_chunk(struct span input, size_t *size, uint64_t *chunk_size)
{
    struct span line;
    enum parse result = take_line(&input, &line);
    if (result != PARSE_DONE)
        return result;
    *size = line.length + 2;
    return parse_size(take_until(&line, ";"), 16, chunk_size) ? PARSE_DONE : PARSE_BAD;
}

enum parse http_parse_trailer(struct span input, size_t *size)
{
    struct span fields;
    enum parse result = take_fields(&input, &fields);
    *size = fields.length + 2;
    return result;
}

enum parse http_parse_response(struct span input, size_t *size, unsigned *status)
{
    const char *end = memmem(input.start, input.length, "\r\n\r\n", 4);
    if (!end)
        return PARSE_SHORT;
    *size = (size_t)(end - input.start) + 4;
    uint64_t number = 0;
    if (!skip(&input, "HTTP/1.1 ") && !skip(&input, "HTTP/1.0 "))
        return PARSE_BAD;
    struct span digits = take_until(&input, " \r");
    if (digits.length != 3 || !parse_size(digits, 10, &number))
        return PARSE_BAD;
    *status = (unsigned)number;
    return PARSE_DONE;
}
