#include "config/credentials.h"

#include <string.h>

static bool is_named(const char *variable, const char *name)
{
    size_t length = strcspn(variable, "=");
    return strncmp(variable, name, length) == 0 && !name[length];
}

static bool any_sends(const struct value *tables, const char *key, const char *variable)
{
    VALUE_EACH (table, tables) {
        const struct value *name = value_get(table, key);
        if (name && is_named(variable, name->string))
            return true;
        VALUE_EACH (header, value_get(table, "env_http_headers"))
            if (is_named(variable, header->string))
                return true;
    }
    return false;
}

bool credentials_include(const struct settings *settings, const char *variable)
{
    return is_named(variable, "CODEX_API_KEY") || is_named(variable, "OPENAI_API_KEY") ||
           any_sends(value_get(settings->root, "model_providers"), "env_key", variable) ||
           any_sends(value_get(settings->root, "mcp_servers"), "bearer_token_env_var", variable);
}
