#include "fuzz.h"

#include "proxy/login.h"
#include "proxy/socks.h"

/* A request that is passed on names the same place. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct span input = {(const char *)data, size};
    size_t length = 0;
    REQUIRE(socks_parse_greeting(input, &length, &(bool){false}) != PARSE_DONE || length <= size);
    REQUIRE(login_parse_socks("a:b", input, &length) != PARSE_DONE ||
            (length == 5 && memcmp(data, "\1\1a\1b", length) == 0));
    struct socks_message read;
    struct socks_message again;
    if (socks_parse_message(input, &read) != PARSE_DONE || !read.has_endpoint)
        return 0;
    uint8_t message[SOCKS_MESSAGE_LIMIT];
    length = socks_format_message(read.code, &read.endpoint, message);
    REQUIRE(socks_parse_message((struct span){(const char *)message, length}, &again) ==
            PARSE_DONE);
    REQUIRE(read.size <= size && again.size == length &&
            endpoint_equals(&read.endpoint, &again.endpoint));
    return 0;
}
