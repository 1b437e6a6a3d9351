#include "support.h"

#include "git/config.h"

typedef VECTOR(struct git_setting) setting_list;

static int collect(const struct git_setting *setting, void *context)
{
    setting_list *settings = context;
    return VECTOR_PUSH(&fixture.arena, settings, *setting) ? 0 : -1;
}

/* Shown only once parsing is over, since the strings must outlast it. */
static const char *parsed(const char *text)
{
    setting_list settings = {0};
    assert_int_equal(git_parse_config(TEXT("%s", text), collect, &settings), 0);
    const char *shown = "";
    VECTOR_EACH (setting, &settings)
        shown = TEXT("%s%s%s.%s%s|", shown, setting->section,
                     setting->subsection ? TEXT("<%s>", setting->subsection) : "", setting->key,
                     setting->value ? TEXT("=%s", setting->value) : "");
    return shown;
}

DEFINE_TEST(headers_take_all_of_gits_forms)
{
    assert_string_equal(parsed("[Core]\n\tHooksPath = A\n"), "core.hookspath=A|");
    assert_string_equal(parsed("[a \t\"B ]\\\"\\x\"]\nk=v"), "a<B ]\"x>.k=v|");
    assert_string_equal(parsed("[A.B.C]\nk=v"), "a<b.c>.k=v|");
    assert_string_equal(parsed("[a.B \"C\"]\nk=v"), "a<b.C>.k=v|");
    assert_string_equal(parsed("[a \"\"]k=1\n[b][c] k=2"), "a<>.k=1|c.k=2|");
    assert_string_equal(parsed("k=v"), ".k=v|");
}

DEFINE_TEST(values_take_all_of_gits_forms)
{
    assert_string_equal(parsed("[a]k\nk-2 \nk="), "a.k|a.k-2|a.k=|");
    assert_string_equal(parsed("[a]k =  x  y \t# note\\\nl=z;note"), "a.k=x  y|a.l=z|");
    assert_string_equal(parsed("[a]k=\" x;\"#\nl=x \"\""), "a.k= x;|a.l=x |");
    assert_string_equal(parsed("[a]k=\\t\\b\\n\\\\\\\""), "a.k=\t\b\n\\\"|");
    assert_string_equal(parsed("[a]k=x\\\n y\\\r\n[b]\nl=z\\"), "a.k=x y[b]|a.l=z|");
}

DEFINE_TEST(files_from_windows_read_the_same)
{
    assert_string_equal(parsed("\uFEFF[a]\r\nk\r\n\r\n; note\r\nl=v\r\n"), "a.k|a.l=v|");
}

DEFINE_TEST(a_malformed_line_costs_only_itself)
{
    static const char *const lines[] = {
        "[",        "[]", "[b",   "[b ]", "[b \"c", "[b \"c\\", "[b \"c\"", "[b \"c\" ] k=v",
        "[b_] k=v", "=v", "1k=v", "k v",  "k_=v",   "k # note", "k=\"v",    "k=\\q l=v",
    };
    ARRAY_EACH (line, lines) {
        assert_string_equal(parsed(TEXT("[a]x=1\n%s\ny=2", *line)), "a.x=1|a.y=2|");
        assert_string_equal(parsed(TEXT("[a]x=1\n%s", *line)), "a.x=1|");
    }
}

static int stop_at_second(const struct git_setting *setting, void *context)
{
    (void)setting;
    int *calls = context;
    return ++*calls == 2 ? 7 : 0;
}

DEFINE_TEST(the_visitor_can_stop_it)
{
    int calls = 0;
    assert_int_equal(git_parse_config(TEXT("[a]\nk\nl\nm\n"), stop_at_second, &calls), 7);
    assert_int_equal(calls, 2);
}

DEFINE_TEST(a_value_is_the_sum_of_its_pieces)
{
    static const struct {
        const char *written, *meant;
    } pieces[] = {
        {"a", "a"},   {"B c", "B c"}, {"\" #\"", " #"}, {"\\\\", "\\"},      {"\\\"", "\""},
        {"\\\n", ""}, {"\"\"", ""},   {"[=]", "[=]"},   {"\"\\n;\"", "\n;"}, {"\u00E9", "\u00E9"},
    };
    static const char *const endings[] = {"\n", "\r\n", " \t\n", " ; \"note\\\n"};
    for (int round = 0; round < 2000; round++) {
        const char *written = "";
        const char *meant = "";
        for (size_t count = random_below(6); count > 0; count--) {
            size_t piece = random_below(ARRAY_LENGTH(pieces));
            written = TEXT("%s%s", written, pieces[piece].written);
            meant = TEXT("%s%s", meant, pieces[piece].meant);
        }
        assert_string_equal(parsed(TEXT("[a]k = %s%sl", written, RANDOM_ITEM(endings))),
                            TEXT("a.k=%s|a.l|", meant));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(headers_take_all_of_gits_forms),   TEST(values_take_all_of_gits_forms),
        TEST(files_from_windows_read_the_same), TEST(a_malformed_line_costs_only_itself),
        TEST(the_visitor_can_stop_it),          TEST(a_value_is_the_sum_of_its_pieces),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
