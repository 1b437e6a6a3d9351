#include "config/mask.h"

#include "base/words.h"
#include "policy/environment.h"

#include <string.h>

/* Anything in these tables may be a credential, whatever its name. */
#define SECRET_TABLES                                                                              \
    "env http_headers headers query_params auth oauth aws gateway_oauth credentials "              \
    "header_injections"
/* These name a variable, and don't hold its value. */
#define NAMING_KEYS "env_key env_key_instructions bearer_token_env_var"

static bool names_secret(const char *name)
{
    return environment_is_secret(name) || strcasestr(name, "authorization") ||
           strcasestr(name, "credential") || strcasestr(name, "bearer");
}

static bool lies_under_secret_key(const struct value *value)
{
    const struct value *named = value->key ? value : value->parent;
    if (named && named->key && !words_contain(NAMING_KEYS, named->key) &&
        !strchr(named->key, '/') && !strchr(named->key, '*') && names_secret(named->key))
        return true;
    for (const struct value *table = value->parent; table; table = table->parent)
        if (table->key && words_contain(SECRET_TABLES, table->key))
            return true;
    return false;
}

static bool follows_secret_flag(const struct value *value)
{
    if (value->key || !value->parent || value == value->parent->items)
        return false;
    const struct value *before = value - 1;
    return before->type == VALUE_STRING && before->string[0] == '-' &&
           !strchr(before->string, '=') && names_secret(before->string);
}

/* Drops a URL's user, password and query. */
static const char *mask_url(struct arena *arena, const char *text, const char *authority)
{
    const char *at = memrchr(authority, '@', strcspn(authority, "?#"));
    const char *host = at ? at : authority;
    const char *query = strchr(host, '?');
    return arena_printf(arena, "%.*s%s%.*s%s", (int)(authority - text), text, at ? MASK : "",
                        (int)strcspn(host, "?"), host, query ? "?" MASK : "");
}

const char *mask_string(struct arena *arena, const struct value *value)
{
    const char *text = value->string;
    if (lies_under_secret_key(value) || follows_secret_flag(value))
        return MASK;
    /* --api-key=..., TOKEN=... and "Authorization: ..." */
    size_t length = strcspn(text, "=:");
    const char *name = arena_strndup(arena, text, length);
    if (!name)
        return NULL;
    if (text[length] && names_secret(name))
        return arena_printf(arena, "%s%c" MASK, name, text[length]);
    const char *scheme_end = strstr(text, "://");
    return scheme_end ? mask_url(arena, text, scheme_end + strlen("://")) : text;
}
