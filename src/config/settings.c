#include "config/settings.h"

#include "config/merge.h"
#include "config/overrides.h"
#include "config/schema.h"

#include <stdarg.h>
#include <stdio.h>

int settings_notice(struct settings *settings, struct error *error, const char *format, ...)
{
    char text[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    const char *copy = arena_strdup(settings->arena, text);
    bool stored = copy && VECTOR_PUSH(settings->arena, &settings->notices, copy);
    return stored ? 0 : error_no_memory(error);
}

static int add_layer(struct settings *settings, const struct value *tree, struct error *error)
{
    if (!tree)
        return 0;
    if (schema_check(tree, config_keys, error) < 0)
        return -1;
    settings->root = merge_values(settings->arena, settings->root, tree);
    return settings->root ? 0 : error_no_memory(error);
}

static int add_overrides(struct settings *settings, struct error *error)
{
    struct source *source = arena_alloc(settings->arena, sizeof *source);
    if (!source)
        return error_no_memory(error);
    *source = (struct source){"-c", settings->cwd.spelled, SOURCE_OVERRIDE};
    const struct value *tree = NULL;
    VECTOR_EACH (assignment, &settings->request->overrides)
        if (override_parse(settings->arena, source, *assignment, &tree, error) < 0)
            return -1;
    return add_layer(settings, tree, error);
}

static int add_mode_flag(struct settings *settings, const struct source *flag, const char *mode,
                         struct error *error)
{
    const struct value *tree = NULL;
    struct value value = {.source = flag, .type = VALUE_STRING, .string = mode};
    if (override_set(settings->arena, "sandbox_mode", value, &tree, error) < 0)
        return -1;
    return add_layer(settings, tree, error);
}

int settings_load(struct arena *arena, const struct request *request, struct settings *settings,
                  struct error *error)
{
    static const struct source mode_flag = {.name = "--sandbox", .kind = SOURCE_FLAG};
    static const struct source bypass_flag = {.name = "--yolo", .kind = SOURCE_FLAG};
    *settings = (struct settings){.arena = arena, .request = request};
    struct places *places = &settings->places;
    if (places_find(arena, request->environment, places, error) < 0 ||
        places_find_working_folder(arena, places, request->folder, &settings->cwd, error) < 0 ||
        add_overrides(settings, error) < 0)
        return -1;
    if (request->mode && add_mode_flag(settings, &mode_flag, request->mode, error) < 0)
        return -1;
    return request->bypass ? add_mode_flag(settings, &bypass_flag, "danger-full-access", error) : 0;
}
