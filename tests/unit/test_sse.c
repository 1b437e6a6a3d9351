#include "support.h"

#include "model/sse.h"

/* Each event as "type|id|data;", from pieces of up to `most` bytes. */
static const char *events_of(const char *stream, size_t most)
{
    struct sse sse = {0};
    const char *found = "";
    for (size_t left = strlen(stream); left > 0;) {
        size_t length = 1 + random_below(most < left ? most : left);
        sse_feed(&sse, stream, length);
        stream += length;
        left -= length;
        for (struct sse_event event; sse_next(&sse, &event, &fixture.error) == 1;)
            found = TEXT("%s%s|%s|%s;", found, event.type, event.id, event.data);
    }
    sse_free(&sse);
    return found;
}

DEFINE_TEST(fields_are_read_as_the_standard_says)
{
    assert_string_equal(events_of("data: a\ndata:b\ndata\n\n", 99), "||a\nb\n;");
    assert_string_equal(events_of(": note\nevent: e\nid: 7\ndata:  x\n\ndata: y\n\n", 99),
                        "e|7| x;|7|y;");
    assert_string_equal(events_of("event: lost\n\nother: 1\ndata: a:b\n\n", 99), "||a:b;");
    assert_string_equal(events_of("data: never ended\n", 99), "");
}

DEFINE_TEST(line_endings_and_splits_change_nothing)
{
    static const char *const endings[] = {"\n", "\r\n", "\r"};
    for (int round = 0; round < 500; round++) {
        const char *ending = RANDOM_ITEM(endings);
        const char *stream = random_below(2) ? "\xef\xbb\xbf" : "";
        const char *expected = "";
        for (size_t i = random_below(5); i > 0; i--) {
            const char *path = random_path(3);
            stream =
                TEXT("%sdata: %s%s:%sdata: é%s%s", stream, path, ending, ending, ending, ending);
            expected = TEXT("%s||%s\né;", expected, path);
        }
        assert_string_equal(events_of(stream, 1 + random_below(20)), expected);
    }
}

DEFINE_TEST(an_endless_line_is_refused_at_the_limit)
{
    static char piece[1 << 12];
    memset(piece, 'x', sizeof piece);
    struct sse sse = {0};
    struct sse_event event;
    size_t fed = 0;
    for (; sse_next(&sse, &event, &fixture.error) == 0; fed += sizeof piece) {
        assert_true(fed <= SSE_EVENT_LIMIT);
        sse_feed(&sse, piece, sizeof piece);
    }
    sse_free(&sse);
    assert_true(fed > SSE_EVENT_LIMIT);
    assert_contains(fixture.error.message, "16 MB");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(fields_are_read_as_the_standard_says),
        TEST(line_endings_and_splits_change_nothing),
        TEST(an_endless_line_is_refused_at_the_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
