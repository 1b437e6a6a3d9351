#include "fuzz.h"

#include "config/boundary.h"
#include "config/consistency.h"
#include "config/layers.h"
#include "config/mask.h"
#include "config/overrides.h"
#include "config/requirements.h"
#include "config/toml.h"

static void require_well_formed(struct arena *arena, const struct value *value, unsigned depth)
{
    REQUIRE(depth <= 2 * TOML_DEPTH_LIMIT);
    REQUIRE(value->type != VALUE_STRING || mask_string(arena, value));
    VALUE_EACH (item, value) {
        REQUIRE(!item->key || value_get(value, item->key) == item);
        require_well_formed(arena, item, depth + 1);
    }
}

/* Takes the text as a user's file, and what follows a NUL as the requirements. */
static void build_boundary(struct arena *arena, const char *text, const char *end)
{
    struct error error;
    const struct request request = {.environment = (char *[]){"A=1", NULL}};
    struct settings settings = {arena, &request, .cwd = {"/work", "/work"}};
    settings.places = (struct places){.home = "/home", .environment = request.environment};
    const char *middle = memchr(text, '\0', (size_t)(end - text));
    struct layer *user = layers_add_file(&settings, SOURCE_USER, "/", "config.toml", &error);
    struct layer *admin = layers_add_file(&settings, SOURCE_REQUIREMENTS, "/", "admin", &error);
    REQUIRE(user && admin);
    struct value *tree =
        toml_parse(arena, &user->source, text, (size_t)((middle ? middle : end) - text), &error);
    if (!tree)
        return;
    require_well_formed(arena, tree, 0);
    if (layers_fill(&settings, user, tree, &config_file, &error) < 0)
        return;
    tree = middle
               ? toml_parse(arena, &admin->source, middle + 1, (size_t)(end - middle - 1), &error)
               : NULL;
    if (tree && (layers_fill(&settings, admin, tree, &requirements_file, &error) < 0 ||
                 requirements_adopt(&settings, admin, &error) < 0))
        return;
    struct boundary boundary;
    if (layers_merge(&settings, &error) == 0 && consistency_check(settings.root, &error) == 0 &&
        requirements_apply(&settings, &error) == 0 &&
        boundary_build(&settings, &boundary, &error) == 0)
        REQUIRE(!boundary.policy.unconfined);
}

/* No file crashes stile or turns its sandbox off, and no -c makes a malformed tree. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    build_boundary(&arena, (const char *)data, (const char *)data + size);

    const struct source flag = {.name = "-c", .kind = SOURCE_OVERRIDE};
    char *assignment = input_text(data, size);
    struct value *tree = NULL;
    struct error error;
    if (override_parse(&arena, &flag, assignment, &tree, &error) == 0)
        require_well_formed(&arena, tree, 0);
    free(assignment);
    arena_free(&arena);
    return 0;
}
