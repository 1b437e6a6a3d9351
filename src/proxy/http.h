/* Reads HTTP/1 requests, strictly: whatever two servers could split differently is refused. */
#pragma once

#include "policy/site.h"
#include "proxy/parse.h"

struct http_request {
    size_t size; /* of the head */
    struct span method, version;
    struct span authority;  /* of an absolute target or a CONNECT, else empty */
    struct span path;       /* what follows it */
    struct span fields;     /* for http_next_field */
    struct endpoint target; /* from `authority` */
    struct endpoint host;   /* from the Host field */
    bool is_connect, has_host, upgrades, chunked;
    uint64_t body_size; /* unless it is chunked */
};

enum parse http_parse_request(struct span input, struct http_request *request);

struct http_field {
    struct span name, value;
    struct span line; /* with its end */
};

/* Takes the next field off the `fields` of a request; false at the end. */
bool http_next_field(struct span *fields, struct http_field *field);

/* Reads a chunk's first line, whose length with its end is `*size`. */
enum parse http_parse_chunk(struct span input, size_t *size, uint64_t *chunk_size);

/* Reads the fields that end a chunked body, through the empty line. */
enum parse http_parse_trailer(struct span input, size_t *size);

/* Reads a response's head. */
enum parse http_parse_response(struct span input, size_t *size, unsigned *status);

/* In any letter case. */
bool span_is(struct span span, const char *text);

bool http_is_token_character(char character);
