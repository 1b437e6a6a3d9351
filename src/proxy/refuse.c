#include "proxy/refuse.h"

#include "proxy/socks.h"

#include <stdio.h>
#include <string.h>
#include <sys/socket.h>

enum {
    LINGER_S = 2,
    FORBIDDEN = 403,
};

/* No text here has a character that JSON would have to escape, and nor has a site's name. */
static const struct wording {
    unsigned status;
    char reason[sizeof "blocked-by-method-policy"];
    char message[96];
} wordings[] = {
    [REFUSAL_UNLISTED] = {FORBIDDEN, "blocked-by-allowlist", "it is not an allowed domain"},
    [REFUSAL_PRIVATE] = {FORBIDDEN, "blocked-by-allowlist",
                         "it is a local or private address, which a rule has to name"},
    [REFUSAL_DENIED] = {FORBIDDEN, "blocked-by-denylist", "a rule denies it"},
    [REFUSAL_ABOVE_CEILING] = {FORBIDDEN, "blocked-by-allowlist",
                               "the administrator does not allow it"},
    [REFUSAL_METHOD] = {FORBIDDEN, "blocked-by-method-policy",
                        "limited mode passes only GET, HEAD and OPTIONS, with no body or upgrade"},
    [REFUSAL_TUNNEL] = {FORBIDDEN, "blocked-by-method-policy",
                        "limited mode opens no tunnel, as it can't see the method in one"},
    [REFUSAL_OTHER_SITE] = {FORBIDDEN, "blocked-by-host-mismatch",
                            "the request's Host names another site"},
    [REFUSAL_STRANGER] = {407, "no-login", "the request lacks the login in $http_proxy"},
    [REFUSAL_MALFORMED] = {400, "malformed", "this is not a well-formed request to a proxy"},
    [REFUSAL_TOO_LARGE] = {431, "too-large", "the request's head is over 64 KiB"},
    [REFUSAL_TOO_SLOW] = {408, "too-slow", "the request's head took over 10 seconds"},
    [REFUSAL_UNRESOLVED] = {502, "unresolved", "the name has no address"},
    [REFUSAL_UNREACHABLE] = {502, "unreachable", "it takes no connection"},
    [REFUSAL_UPSTREAM_UNUSABLE] = {502, "upstream-unusable",
                                   "your own proxy variable is not an http:// or socks5:// URL"},
    [REFUSAL_UPSTREAM_FAILED] = {502, "upstream-failed",
                                 "your own proxy can't be reached, or has refused"},
};

bool reply_in_socks(struct connection *connection, uint8_t code)
{
    const struct endpoint nowhere = {
        .site = {.is_address = true, .address = address_of_ipv4((struct in_addr){0})}};
    uint8_t message[SOCKS_MESSAGE_LIMIT];
    return evbuffer_add(connection->client.output, message,
                        socks_format_message(code, &nowhere, message)) == 0;
}

/* Most clients show no more of a refused tunnel than the status line, so that says it all. */
static bool reply_in_http(struct connection *connection, enum refusal_kind kind)
{
    const struct wording *wording = &wordings[kind];
    const struct endpoint *target = &connection->target;
    const struct endpoint *refused = &connection->dialling.refused;
    bool blocked = wording->status == FORBIDDEN;
    char step[ENDPOINT_TEXT_SIZE + 64] = "";
    char message[3 * ENDPOINT_TEXT_SIZE];
    char body[5 * ENDPOINT_TEXT_SIZE];
    struct reach_step remedy = reach_step(connection->server->setup.reach, refused);
    if (kind <= REFUSAL_PRIVATE)
        (void)snprintf(step, sizeof step, "; allow it with: %s %s", remedy.flag, remedy.argument);
    (void)snprintf(message, sizeof message, "stile %s %s: %s%s",
                   blocked ? "blocked" : "could not serve",
                   target->site.name[0] ? target->site.name : "this", wording->message, step);
    int length = snprintf(body, sizeof body,
                          "{\"status\":\"%s\",\"host\":\"%s\",\"port\":%u,\"reason\":\"%s\","
                          "\"message\":\"%s\"}\n",
                          blocked ? "blocked" : "failed", target->site.name, target->port,
                          wording->reason, message);
    const char *challenge =
        kind == REFUSAL_STRANGER ? "Proxy-Authenticate: Basic realm=\"stile\"\r\n" : "";
    return evbuffer_add_printf(connection->client.output,
                               "HTTP/1.1 %u %s\r\nx-proxy-error: %s\r\n%s"
                               "Content-Type: application/json\r\nContent-Length: %d\r\n"
                               "Connection: close\r\n\r\n%s",
                               wording->status, message, wording->reason, challenge, length,
                               body) > 0;
}

enum progress refuse(struct connection *connection, enum refusal_kind kind)
{
    enum manner manner = connection->manner;
    unsigned status = wordings[kind].status;
    bool replied = false;
    if (connection->tunnelled ? connection->speaks_http : manner <= MANNER_CONNECT)
        replied = reply_in_http(connection, kind);
    else if (manner == MANNER_SOCKS && !connection->tunnelled)
        replied = reply_in_socks(connection, status == FORBIDDEN          ? SOCKS_NOT_ALLOWED
                                             : kind >= REFUSAL_UNRESOLVED ? SOCKS_UNREACHABLE
                                                                          : SOCKS_FAILED);
    if (!replied)
        return PROGRESS_BROKEN;
    connection->answered = false;
    stream_detach(&connection->origin);
    return connection_go(connection, connection_linger, LINGER_S);
}

void refuse_for_load(int client, enum manner manner)
{
    static const char reply[] = "HTTP/1.1 503 stile's proxy has too many connections\r\n"
                                "Content-Length: 0\r\nConnection: close\r\n\r\n";
    if (manner == MANNER_REQUESTS)
        (void)send(client, reply, strlen(reply), MSG_NOSIGNAL);
}
