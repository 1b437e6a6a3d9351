#include "fuzz.h"

#include "proxy/http.h"
#include "proxy/login.h"

/* A head ends at its first empty line, has no bare line end, and is no head without its last byte.
 */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct span input = {(const char *)data, size};
    struct http_request request;
    size_t length = 0;
    if (http_parse_request(input, &request) == PARSE_DONE) {
        length = request.size;
        REQUIRE(!login_is_in_request("a:b", &request) || memmem(data, length, "YTpi", 4));
        REQUIRE(length <= size && memcmp(data + length - 4, "\r\n\r\n", 4) == 0);
        REQUIRE(!(request.chunked && request.body_size) && !memchr(data, '\0', length));
        for (size_t i = 0; i < length; i++)
            REQUIRE((data[i] == '\n') == (i > 0 && data[i - 1] == '\r'));
        REQUIRE(http_parse_request((struct span){input.start, length - 1}, &request) ==
                PARSE_SHORT);
    }
    REQUIRE(http_parse_chunk(input, &length, &(uint64_t){0}) != PARSE_DONE || length <= size);
    REQUIRE(http_parse_trailer(input, &length) != PARSE_DONE || length <= size);
    REQUIRE(http_parse_response(input, &length, &(unsigned){0}) != PARSE_DONE || length <= size);
    return 0;
}
