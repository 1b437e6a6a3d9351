#include "proxy/login.h"

#include "base/base64.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void login_make(char login[LOGIN_SIZE])
{
    (void)snprintf(login, LOGIN_SIZE, "stile:%08x%08x%08x%08x", arc4random(), arc4random(),
                   arc4random(), arc4random());
}

/* Its time does not tell how much of a guess was right. */
static bool is_same_secret(struct span given, const char *secret, size_t length)
{
    if (given.length != length)
        return false;
    volatile int difference = 0;
    for (size_t i = 0; i < length; i++)
        difference |= given.start[i] ^ secret[i];
    return !difference;
}

bool login_is_in_request(const char *login, const struct http_request *request)
{
    const size_t scheme = strlen("Basic ");
    AUTO_BUFFER struct buffer encoded = {0};
    base64_add(&encoded, login, strlen(login));
    struct http_field field;
    for (struct span rest = request->fields; !encoded.failed && http_next_field(&rest, &field);)
        if (span_is(field.name, "Proxy-Authorization"))
            return field.value.length > scheme &&
                   span_is((struct span){field.value.start, scheme}, "Basic ") &&
                   is_same_secret(
                       (struct span){field.value.start + scheme, field.value.length - scheme},
                       encoded.bytes, encoded.length);
    return false;
}

enum parse login_parse_socks(const char *login, struct span input, size_t *size)
{
    struct span parts[2];
    *size = 1;
    if (input.length && input.start[0] != 1)
        return PARSE_BAD;
    for (size_t i = 0; i < 2; i++) {
        if (input.length <= *size)
            return PARSE_SHORT;
        parts[i] = (struct span){input.start + *size + 1, (unsigned char)input.start[*size]};
        *size += 1 + parts[i].length;
    }
    if (input.length < *size)
        return PARSE_SHORT;
    size_t name = strcspn(login, ":");
    const char *secret = login + name + 1;
    return is_same_secret(parts[0], login, name) && is_same_secret(parts[1], secret, strlen(secret))
               ? PARSE_DONE
               : PARSE_BAD;
}
