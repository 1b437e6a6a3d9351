/* The model of a configuration is a flat list of "dotted.key = text" in which a later leaf removes
 * every earlier one that is above it, on it or below it. */
#include "support.h"

#include "config/merge.h"
#include "config/overrides.h"
#include "config/toml.h"

enum {
    ROUNDS = 2000,
    MOST_LAYERS = 5,
    MOST_KEYS = 6,
};

struct leaf {
    const char *key, *text;
    const struct source *source;
    unsigned line;
    const char *replaced; /* the text of the leaf that had the very same key, or NULL */
};

typedef VECTOR(struct leaf) leaf_list;

static const char *random_key(void)
{
    static const char *const names[] = {"a", "ab", "b", "B"};
    const char *key = RANDOM_ITEM(names);
    for (size_t more = random_below(3); more > 0; more--)
        key = TEXT("%s.%s", key, RANDOM_ITEM(names));
    return key;
}

static bool leads_to(const char *above, const char *key)
{
    size_t length = strlen(above);
    return strncmp(above, key, length) == 0 && (!key[length] || key[length] == '.');
}

static bool clash(const char *left, const char *right)
{
    return leads_to(left, right) || leads_to(right, left);
}

static void model_set(leaf_list *model, struct leaf leaf)
{
    size_t kept = 0;
    VECTOR_EACH (old, model) {
        if (strcmp(old->key, leaf.key) == 0)
            leaf.replaced = old->text;
        if (!clash(old->key, leaf.key))
            model->items[kept++] = *old;
    }
    model->count = kept;
    assert_true(VECTOR_PUSH(&fixture.arena, model, leaf));
}

static size_t count_leaves(const struct value *value)
{
    if (value->type != VALUE_TABLE)
        return 1;
    size_t count = 0;
    VALUE_EACH (item, value) {
        assert_true(item == value->items || strcmp(item[-1].key, item->key) < 0);
        count += count_leaves(item);
    }
    return count;
}

static const char *text_of(const struct value *value)
{
    if (value->type == VALUE_STRING)
        return value->string;
    assert_int_equal(value->type, VALUE_ARRAY);
    assert_int_equal(value->count, 1);
    return value->items[0].string;
}

static void assert_agrees(const struct value *tree, const leaf_list *model)
{
    char key[KEY_TEXT_SIZE];
    assert_int_equal(count_leaves(tree), model->count);
    VECTOR_EACH (leaf, model) {
        const struct value *value = value_at(tree, leaf->key);
        assert_non_null(value);
        assert_string_equal(text_of(value), leaf->text);
        assert_string_equal(value_key_text(value, key), leaf->key);
        assert_ptr_equal(value->source, leaf->source);
        assert_int_equal(value->line, leaf->line);
        if (leaf->replaced)
            assert_string_equal(text_of(value->overridden), leaf->replaced);
    }
}

static struct value *random_layer(const struct source *source, leaf_list *leaves)
{
    const char *text = "";
    for (size_t tries = random_below(MOST_KEYS + 1); tries > 0; tries--) {
        struct leaf leaf = {random_key(), TEXT("%zu", random_below(1000000)), source,
                            .line = (unsigned)leaves->count + 1};
        bool is_free = true;
        VECTOR_EACH (other, leaves)
            is_free &= !clash(other->key, leaf.key);
        if (!is_free)
            continue;
        text = random_below(3) ? TEXT("%s%s = '%s'\n", text, leaf.key, leaf.text)
                               : TEXT("%s%s = ['%s']\n", text, leaf.key, leaf.text);
        model_set(leaves, leaf);
    }
    struct value *tree = toml_parse(&fixture.arena, source, text, strlen(text), &fixture.error);
    assert_non_null(tree);
    return tree;
}

DEFINE_TEST(merging_agrees_with_the_model_and_changes_no_layer)
{
    for (int round = 0; round < ROUNDS; round++) {
        struct source sources[MOST_LAYERS];
        const struct value *layers[MOST_LAYERS];
        leaf_list own[MOST_LAYERS] = {0};
        leaf_list model = {0};
        const struct value *merged = NULL;
        for (size_t i = 0; i < MOST_LAYERS; i++) {
            sources[i] = (struct source){.name = "file"};
            layers[i] = random_layer(&sources[i], &own[i]);
            merged = merge_values(&fixture.arena, merged, layers[i]);
            VECTOR_EACH (leaf, &own[i])
                model_set(&model, *leaf);
            assert_agrees(merged, &model);
        }
        for (size_t i = 0; i < MOST_LAYERS; i++)
            assert_agrees(layers[i], &own[i]);
    }
}

DEFINE_TEST(overrides_agree_with_the_model)
{
    const struct source source = {.name = "-c", .kind = SOURCE_OVERRIDE};
    for (int round = 0; round < ROUNDS; round++) {
        leaf_list model = {0};
        struct value *tree = NULL;
        for (int i = 0; i < MOST_KEYS; i++) {
            struct leaf leaf = {random_key(), TEXT("x=%d y", i), .source = &source};
            const char *assignment = TEXT(" %s = %s", leaf.key, leaf.text);
            model_set(&model, leaf);
            if (random_below(2)) {
                assignment = TEXT("%s={a='%s'}", leaf.key, leaf.text);
                leaf.key = TEXT("%s.a", leaf.key);
                model.items[model.count - 1] = leaf;
            }
            assert_int_equal(
                override_parse(&fixture.arena, &source, assignment, &tree, &fixture.error), 0);
            assert_agrees(tree, &model);
        }
    }
}

DEFINE_TEST(removing_a_key_leaves_the_names_of_the_others)
{
    const struct source source = {.name = "file"};
    const char text[] = "a = 1\nb.x = 2\nc.y = 3";
    struct value *tree = toml_parse(&fixture.arena, &source, text, strlen(text), &fixture.error);
    value_remove(tree, "a");
    assert_null(value_get(tree, "a"));
    value_error(&fixture.error, value_at(tree, "b.x"), "wrong");
    assert_string_equal(fixture.error.message, "file:2:3: b.x: wrong");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(merging_agrees_with_the_model_and_changes_no_layer),
        TEST(overrides_agree_with_the_model),
        TEST(removing_a_key_leaves_the_names_of_the_others),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
