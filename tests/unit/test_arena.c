#include "support.h"

#include <stdalign.h>

DEFINE_TEST(allocations_are_zeroed_aligned_and_apart)
{
    struct {
        unsigned char *bytes;
        size_t size;
    } pieces[200];
    ARRAY_EACH (piece, pieces) {
        piece->size = random_below(random_below(10) ? 100 : 70000);
        piece->bytes = arena_alloc(&fixture.arena, piece->size);
        assert_int_equal((uintptr_t)piece->bytes % alignof(max_align_t), 0);
        for (size_t i = 0; i < piece->size; i++)
            assert_int_equal(piece->bytes[i], 0);
        memset(piece->bytes, (int)(piece - pieces) + 1, piece->size);
    }
    ARRAY_EACH (piece, pieces)
        for (size_t i = 0; i < piece->size; i++)
            assert_int_equal(piece->bytes[i], piece - pieces + 1);
}

DEFINE_TEST(impossible_sizes_fail)
{
    assert_null(arena_alloc(&fixture.arena, SIZE_MAX));
    void *items = NULL;
    size_t capacity = 0;
    assert_false(arena_reserve(&fixture.arena, &items, &capacity, 0, SIZE_MAX / 8 + 2));
    assert_int_equal(capacity, 0);
}

DEFINE_TEST(strings_are_copied_and_terminated)
{
    char original[] = "abcdef";
    const char *whole = arena_strdup(&fixture.arena, original);
    const char *part = arena_strndup(&fixture.arena, original, 3);
    original[0] = 'x';
    assert_string_equal(whole, "abcdef");
    assert_string_equal(part, "abc");
    assert_int_equal(strlen(arena_printf(&fixture.arena, "%100000d", 1)), 100000);
}

DEFINE_TEST(a_vector_keeps_its_items_as_it_grows)
{
    VECTOR(size_t) numbers = {0};
    for (size_t i = 0; i < 10000; i++)
        assert_true(VECTOR_PUSH(&fixture.arena, &numbers, i));
    size_t expected = 0;
    VECTOR_EACH (number, &numbers)
        assert_int_equal(*number, expected++);
    assert_int_equal(expected, 10000);
}

DEFINE_TEST(a_freed_arena_can_be_used_again)
{
    struct arena arena = {0};
    assert_non_null(arena_strdup(&arena, "first"));
    arena_free(&arena);
    assert_null(arena.newest);
    assert_string_equal(arena_strdup(&arena, "second"), "second");
    arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(allocations_are_zeroed_aligned_and_apart), TEST(impossible_sizes_fail),
        TEST(strings_are_copied_and_terminated),        TEST(a_vector_keeps_its_items_as_it_grows),
        TEST(a_freed_arena_can_be_used_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
