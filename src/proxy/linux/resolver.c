#include "proxy/resolver.h"

#include <event2/dns.h>
#include <event2/dns_struct.h>
#include <string.h>

enum {
    TTL_S = 60
};

/* One look-up asks twice for a name that does not exist. */
static void report(struct server *server, const struct endpoint *asked)
{
    if (!endpoint_equals(asked, &server->last_unknown))
        server_report(server, asked, 0, HINDRANCE_NONE);
    server->last_unknown = *asked;
}

/* Where somebody is asked, that happens at the connection, which can wait and has a port. A name
 * with no dot is most often the machine's own, which programs look up in passing. */
static int answer(struct server *server, struct evdns_server_request *request,
                  const struct evdns_server_question *question)
{
    struct endpoint asked = {0};
    if (!site_parse(question->name, strlen(question->name), &asked.site) || asked.site.is_address)
        return DNS_ERR_NOTEXIST;
    enum admission admission = reach_decide(server->setup.reach, &asked).admission;
    bool is_loopback = site_scope(&asked.site) == SCOPE_LOOPBACK;
    bool has_dot = strchr(asked.site.name, '.') != NULL;
    bool for_address = question->type == EVDNS_TYPE_A;
    bool may_be_granted = server->setup.asks && has_dot && !admission_is_final(admission) &&
                          (for_address || question->type == EVDNS_TYPE_AAAA);
    if (admission != ADMISSION_ALLOWED && !is_loopback && !may_be_granted) {
        if (for_address && has_dot)
            report(server, &asked);
        return DNS_ERR_NOTEXIST;
    }
    struct in_addr address = {htonl(INADDR_LOOPBACK)};
    if (for_address &&
        ((!is_loopback && divert_assign(server, &asked.site, &address) < 0) ||
         evdns_server_request_add_a_reply(request, question->name, 1, &address, TTL_S) < 0))
        return DNS_ERR_SERVERFAILED;
    return DNS_ERR_NONE;
}

/* The socket's filter admits only queries with one question. */
static void on_query(struct evdns_server_request *request, void *argument)
{
    evdns_server_request_set_flags(request, EVDNS_FLAGS_AA | EVDNS_FLAGS_RD);
    if (evdns_server_request_respond(request, answer(argument, request, request->questions[0])) < 0)
        evdns_server_request_drop(request);
}

bool resolver_open(struct server *server, int socket)
{
    server->resolver = evdns_add_server_port_with_base(server->base, socket, 0, on_query, server);
    return server->resolver != NULL;
}
