/* The tables of mcp_servers. */
#pragma once

#include "config/settings.h"

/* NULL, with an error that lists the names that there are. */
const struct value *server_find(const struct settings *settings, const char *name,
                                struct error *error);

bool server_is_enabled(const struct value *server);
bool servers_any_enabled(const struct settings *settings);

/* The requirement that keeps it off, or NULL. */
const struct value *server_forbidden_by(const struct value *server);

/* An error says what keeps it off. */
int server_require_enabled(const struct value *server, struct error *error);

/* In seconds, or -1 where none is set. */
double server_startup_timeout(const struct value *server);
double server_tool_timeout(const struct value *server);

bool server_offers_tool(const struct value *server, const char *tool);

/* Whether a bearer token or an Authorization header is configured, so that OAuth has no part. */
bool server_has_own_token(const struct value *server);

int server_check_url(const char *url, struct error *error);

/* Fails if a project has changed the URL, and would get a secret that was meant for the old one. */
int server_check_secrets(const struct value *server, struct error *error);
