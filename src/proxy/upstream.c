#include "proxy/upstream.h"

#include "base/words.h"
#include "policy/environment.h"

#include <event2/http.h>
#include <stdlib.h>
#include <string.h>

static bool decode(const char *text, size_t length, char decoded[CREDENTIAL_SIZE])
{
    char *encoded = strndup(text, length);
    char *plain = encoded ? evhttp_uridecode(encoded, 0, NULL) : NULL;
    bool fits = plain && memccpy(decoded, plain, '\0', CREDENTIAL_SIZE);
    free(encoded);
    free(plain);
    return fits;
}

void upstream_parse(const char *url, struct upstream *upstream)
{
    *upstream = (struct upstream){.kind = UPSTREAM_UNUSABLE};
    bool socks = word_matches("socks5://*", url) || word_matches("socks5h://*", url);
    const char *scheme_end = strstr(url, "://");
    if (scheme_end && !socks && !word_matches("http://*", url))
        return;
    const char *host = scheme_end ? scheme_end + strlen("://") : url;
    const char *user_end = strrchr(host, '@');
    if (user_end) {
        const char *colon = memchr(host, ':', (size_t)(user_end - host));
        if (!decode(host, (size_t)((colon ? colon : user_end) - host), upstream->user) ||
            (colon && !decode(colon + 1, (size_t)(user_end - colon - 1), upstream->password)))
            return;
        host = user_end + 1;
    }
    if (!endpoint_parse(host, strcspn(host, "/"), &upstream->endpoint))
        return;
    if (!upstream->endpoint.port)
        upstream->endpoint.port = socks ? 1080 : 80;
    upstream->kind = socks ? UPSTREAM_SOCKS : UPSTREAM_HTTP;
}

static bool range_holds(const char *entry, const char *slash, size_t length,
                        const struct site *target)
{
    struct site start;
    uint16_t bits = 0;
    size_t before = (size_t)(slash - entry);
    if (!site_parse(entry, before, &start) || !port_parse(slash + 1, length - before - 1, &bits) ||
        !start.is_address || !target->is_address)
        return false;
    unsigned mapped_bits = bits + (IN6_IS_ADDR_V4MAPPED(&start.address) ? 96U : 0);
    return mapped_bits <= 128 &&
           share_prefix(start.address.s6_addr, target->address.s6_addr, mapped_bits);
}

static bool entry_holds(const char *entry, size_t length, const struct endpoint *target)
{
    const char *slash = memchr(entry, '/', length);
    if (slash)
        return range_holds(entry, slash, length, &target->site);
    size_t wild = strspn(entry, "*.");
    struct endpoint listed;
    if (wild >= length)
        return entry[0] == '*';
    if (!endpoint_parse(entry + wild, length - wild, &listed) ||
        (listed.port && listed.port != target->port))
        return false;
    const char *name = target->site.name;
    while (strcmp(name, listed.site.name) != 0) {
        if (target->site.is_address || !(name = strchr(name, '.')))
            return false;
        name++;
    }
    return true;
}

bool upstream_is_bypassed(const char *list, const struct endpoint *target)
{
    while (*(list += strspn(list, ", "))) {
        size_t length = strcspn(list, ", ");
        if (entry_holds(list, length, target))
            return true;
        list += length;
    }
    return false;
}

static const char *first_set(char *const *environment, const char *names)
{
    for (char name[WORD_SIZE]; words_next(&names, name);) {
        const char *value = environment_get(environment, name);
        if (value && *value)
            return value;
    }
    return NULL;
}

const char *upstream_url(char *const *environment, bool plain)
{
    return first_set(environment, plain ? "http_proxy HTTP_PROXY all_proxy ALL_PROXY"
                                        : "https_proxy HTTPS_PROXY all_proxy ALL_PROXY");
}

const char *upstream_url_for(char *const *environment, bool plain, const struct endpoint *target)
{
    const char *url = upstream_url(environment, plain);
    const char *list = url ? first_set(environment, "no_proxy NO_PROXY") : NULL;
    return site_scope(&target->site) == SCOPE_LOOPBACK ||
                   (list && upstream_is_bypassed(list, target))
               ? NULL
               : url;
}
