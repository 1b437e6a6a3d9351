#include "fuzz.h"

#include "proxy/http.h"
#include "proxy/opening.h"

/* What is decided from the first half stays decided, and a request is never taken for less. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct span whole = {(const char *)data, size};
    struct span half = {whole.start, size / 2};
    REQUIRE(opening_classify(half) <= OPENING_LINE ||
            opening_classify(half) == opening_classify(whole));
    struct http_request request;
    REQUIRE(http_parse_request(whole, &request) != PARSE_DONE ||
            opening_classify(whole) == OPENING_HTTP);
    struct site early;
    struct site late;
    enum parse first = opening_parse_hello(half, &early);
    enum parse second = opening_parse_hello(whole, &late);
    REQUIRE(first == PARSE_SHORT || (first == second && strcmp(early.name, late.name) == 0));
    return 0;
}
