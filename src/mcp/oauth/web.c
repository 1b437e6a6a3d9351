#include "mcp/oauth/web.h"

#include "base/words.h"
#include "model/lenient.h"

#include <ctype.h>
#include <curl/curl.h>
#include <stdlib.h>

enum {
    DOCUMENT_LIMIT = 1 << 20,
    FETCH_MS = 30000,
    SCOPES_LIMIT = 8192,
};

static char *part_of(struct arena *arena, CURLU *url, CURLUPart part, unsigned flags)
{
    char *text = NULL;
    char *copy = arena_strdup(arena, curl_url_get(url, part, &text, flags) ? "" : text);
    curl_free(text);
    return copy;
}

static bool take_apart(struct arena *arena, CURLU *url, struct address *address)
{
    const char *scheme = part_of(arena, url, CURLUPART_SCHEME, 0);
    char *host = part_of(arena, url, CURLUPART_HOST, 0);
    const char *port = part_of(arena, url, CURLUPART_PORT, CURLU_NO_DEFAULT_PORT);
    char *path = part_of(arena, url, CURLUPART_PATH, 0);
    if (!scheme || !host || !port || !path || !words_contain("http https", scheme))
        return false;
    for (char *next = host; *next; next++)
        *next = (char)tolower((unsigned char)*next);
    for (size_t length = strlen(path); length > 0 && path[length - 1] == '/';)
        path[--length] = '\0';
    *address = (struct address){
        .origin = arena_printf(arena, "%s://%s%s%s", scheme, host, *port ? ":" : "", port),
        .path = path,
        .port = (unsigned)strtoul(port, NULL, 10),
        .is_secure = strcmp(scheme, "https") == 0,
    };
    return address->origin;
}

int address_parse(struct arena *arena, const char *url, struct address *address,
                  struct error *error)
{
    CURLU *parsed = curl_url();
    /* A browser takes a backslash for a slash, and so might see another host. */
    bool is_valid = parsed && url && !strchr(url, '\\') &&
                    curl_url_set(parsed, CURLUPART_URL, url, 0) == CURLUE_OK &&
                    take_apart(arena, parsed, address);
    curl_url_cleanup(parsed);
    if (is_valid)
        address->is_loopback = http_is_loopback(url);
    return is_valid ? 0 : error_set(error, "\"%.200s\" is not an HTTP URL", url ? url : "");
}

void form_add(struct buffer *form, const char *name, const char *value)
{
    if (!value || !*value)
        return;
    struct arena arena = {0};
    const char *escaped = http_escape(&arena, value);
    form->failed |= !escaped;
    buffer_printf(form, "%s%s=%s", form->length ? "&" : "", name, escaped ? escaped : "");
    arena_free(&arena);
}

json_t *web_fetch(struct http_client *client, struct http_request request, int *status,
                  struct error *error)
{
    struct arena arena = {0};
    request.timeout_ms = FETCH_MS;
    request.length = request.body ? strlen(request.body) : 0;
    AUTO_EXCHANGE struct http_exchange *exchange = NULL;
    if (request.url && VECTOR_PUSH(&arena, &request.headers, "Accept: application/json"))
        exchange = http_open(client, &request, error);
    else
        error_no_memory(error);
    arena_free(&arena);
    size_t length = 0;
    const char *body = exchange ? http_read_body(exchange, DOCUMENT_LIMIT, &length, error) : NULL;
    if (!body)
        return NULL;
    *status = http_status(exchange);
    AUTO_JSON json_t *document = lenient_parse(body, length, NULL);
    return json_is_object(document) ? json_incref(document) : json_object();
}

int web_refusal(const json_t *answer, const char *what, int status, struct error *error)
{
    const char *description = json_text_at(answer, "error_description");
    if (!*json_text_at(answer, "error"))
        return error_set(error, "%s failed with HTTP %d", what, status);
    return error_set(error, "%s failed: %.100s%s%.300s", what, json_text_at(answer, "error"),
                     *description ? ", " : "", description);
}

/* Moves past a token or a quoted string. */
static void take_value(const char **next, struct buffer *value)
{
    if (**next != '"') {
        size_t length = strcspn(*next, " \t,");
        buffer_add(value, *next, length);
        *next += length;
        return;
    }
    for (++*next; **next && **next != '"'; ++*next) {
        *next += **next == '\\' && (*next)[1];
        buffer_add(value, *next, 1);
    }
    *next += **next == '"';
}

const char *challenge_parameter(struct arena *arena, const char *header, const char *name)
{
    bool is_bearer = false;
    for (const char *next = header; *(next += strspn(next, " \t,"));) {
        const char *word = next;
        size_t length = strcspn(word, " \t,=");
        next += length;
        next += strspn(next, " \t");
        if (*next != '=') {
            is_bearer = length == strlen("Bearer") && strncasecmp(word, "Bearer", length) == 0;
            continue;
        }
        next += 1 + strspn(next + 1, " \t");
        AUTO_BUFFER struct buffer value = {0};
        take_value(&next, &value);
        if (is_bearer && length == strlen(name) && strncasecmp(word, name, length) == 0)
            return arena_strdup(arena, buffer_text(&value));
    }
    return "";
}

void scopes_add(struct buffer *scopes, const char *more)
{
    AUTO_BUFFER struct buffer words = {0};
    buffer_add(&words, more, more ? strnlen(more, SCOPES_LIMIT) : 0);
    for (char *rest = words.bytes, *word; (word = strsep(&rest, " ,"));)
        if (*word && scopes->length < SCOPES_LIMIT && !words_contain(buffer_text(scopes), word))
            buffer_printf(scopes, "%s%s", scopes->length ? " " : "", word);
}
