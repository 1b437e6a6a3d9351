#include "support.h"

#include "agent/thread.h"
#include "base/file.h"
#include "model/items.h"

#include <fcntl.h>

static void add(struct thread *thread, json_t *items)
{
    assert_int_equal(thread_add(thread, items, NULL, &fixture.error), 0);
    assert_int_equal(thread_save(thread, &fixture.error), 0);
    json_decref(items);
}

static void resume(struct thread *thread, const char *id)
{
    assert_int_equal(thread_start(thread, fixture.folder, "/work", &fixture.error), 0);
    assert_int_equal(thread_resume(thread, fixture.folder, id, true, &fixture.error), 0);
}

/* Wherever a crash cuts the file, it opens with the items so far, and an output for each call. */
DEFINE_TEST(a_crash_at_any_byte_leaves_a_conversation)
{
    struct thread whole;
    assert_int_equal(thread_start(&whole, fixture.folder, "/work", &fixture.error), 0);
    add(&whole, json_pack("[o]", item_message("user", "two\nlines")));
    for (int step = 0; step < 2; step++) {
        add(&whole, json_pack("[oo]", item_call("a", "f", "{}"), item_call("b", "f", "{}")));
        add(&whole, json_pack("[o]", item_output("a", "first")));
        add(&whole, json_pack("[o]", item_output("b", "second")));
    }
    const char *path = TEXT("conversations/%s.jsonl", whole.id);
    const char *text = read_file(&fixture.arena, AT_FDCWD, path, 1 << 20, NULL);
    for (size_t length = strcspn(text, "\n") + 1; length <= strlen(text); length++) {
        put_file("conversations/cut.jsonl", TEXT("%.*s", (int)length, text));
        struct thread cut;
        resume(&cut, "cut");
        int open = 0;
        JSON_EACH (item, cut.items) {
            open += item_is_call(item) - item_is_output(item);
            assert_true(json_equal(item, json_array_get(whole.items, item_index)) ||
                        strstr(json_text_at(item, "output"), "may have run"));
        }
        assert_int_equal(open, 0);
        assert_true(length < strlen(text) || json_equal(cut.items, whole.items));
        add(&cut, json_pack("[o]", item_message("user", "more")));
        AUTO_JSON json_t *expected = json_incref(cut.items);
        thread_close(&cut);
        resume(&cut, "cut");
        assert_true(json_equal(cut.items, expected));
        thread_close(&cut);
    }
    thread_close(&whole);
}

int main(void)
{
    const struct CMUnitTest tests[] = {TEST(a_crash_at_any_byte_leaves_a_conversation)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
