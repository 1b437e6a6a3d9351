/* Host names and addresses, each reduced to one spelling. */
#pragma once

#include <netinet/in.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    HOST_TEXT_SIZE = 256,
    ENDPOINT_TEXT_SIZE = HOST_TEXT_SIZE + sizeof "[]:65535",
};

struct site {
    char name[HOST_TEXT_SIZE]; /* in lower case with no last dot, or the address as text */
    bool is_address;
    struct in6_addr address; /* an IPv4 one is mapped */
};

struct endpoint {
    struct site site;
    uint16_t port; /* 0 if it is not known */
};

/* Takes a name, an IPv4 address in any of inet_aton's forms, or an IPv6 one with or without
 * brackets. */
bool site_parse(const char *text, size_t length, struct site *site);

struct site site_of_address(const struct in6_addr *address);
struct in6_addr address_of_ipv4(struct in_addr narrow);

/* Whether two addresses start with the same `bits` bits. */
bool share_prefix(const uint8_t *left, const uint8_t *right, unsigned bits);

/* From 1 to 65535. */
bool port_parse(const char *text, size_t length, uint16_t *port);

/* HOST or HOST:PORT. */
bool endpoint_parse(const char *text, size_t length, struct endpoint *endpoint);

/* The reverse. Returns `text`. */
const char *endpoint_text(const struct endpoint *endpoint, char text[ENDPOINT_TEXT_SIZE]);

bool endpoint_equals(const struct endpoint *left, const struct endpoint *right);

enum scope {
    SCOPE_PUBLIC,
    SCOPE_LOOPBACK,
    SCOPE_PRIVATE,
    SCOPE_METADATA, /* link-local, or where a cloud hands out its credentials */
};

#define LOCALHOST_NAMES "localhost 127.0.0.1 ::1"

/* A name counts as public, unless it is localhost or below it. */
enum scope site_scope(const struct site *site);

/* Where a connection to it ends: 0.0.0.0 and :: are the loopback, and NAT64 and 6to4 wrap IPv4. */
struct site site_behind(const struct site *site);

/* Whether it is one of LOCALHOST_NAMES. */
bool site_is_localhost(const struct site *site);
