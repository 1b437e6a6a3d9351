#include "proxy/socks.h"

#include <string.h>

enum {
    TYPE_IPV4 = 1,
    TYPE_NAME = 3,
    TYPE_IPV6 = 4,
    HEADER_SIZE = 4,
};

enum parse socks_parse_greeting(struct span input, size_t *size, bool *offers_anonymous)
{
    const uint8_t *bytes = (const uint8_t *)input.start;
    if (input.length > 0 && bytes[0] != SOCKS_VERSION)
        return PARSE_BAD;
    if (input.length < 2 || input.length < 2U + bytes[1])
        return PARSE_SHORT;
    *size = 2U + bytes[1];
    *offers_anonymous = memchr(bytes + 2, SOCKS_ANONYMOUS, bytes[1]) != NULL;
    return PARSE_DONE;
}

enum parse socks_parse_message(struct span input, struct socks_message *message)
{
    const uint8_t *bytes = (const uint8_t *)input.start;
    if (input.length <= HEADER_SIZE)
        return PARSE_SHORT;
    uint8_t type = bytes[3];
    if (bytes[0] != SOCKS_VERSION || (type != TYPE_IPV4 && type != TYPE_NAME && type != TYPE_IPV6))
        return PARSE_BAD;
    const uint8_t *host = bytes + HEADER_SIZE;
    size_t length = type == TYPE_IPV4 ? sizeof(struct in_addr) : sizeof(struct in6_addr);
    if (type == TYPE_NAME)
        length = *host++;
    *message = (struct socks_message){(size_t)(host - bytes) + length + 2, .code = bytes[1]};
    if (input.length < message->size)
        return PARSE_SHORT;
    struct endpoint *endpoint = &message->endpoint;
    endpoint->port = (uint16_t)(host[length] << 8 | host[length + 1]);
    message->has_endpoint = endpoint->port != 0;
    if (type == TYPE_NAME) {
        message->has_endpoint &= site_parse((const char *)host, length, &endpoint->site);
        return PARSE_DONE;
    }
    struct in6_addr address = address_of_ipv4((struct in_addr){0});
    memcpy(address.s6_addr + sizeof address - length, host, length);
    endpoint->site = site_of_address(&address);
    return PARSE_DONE;
}

size_t socks_format_message(uint8_t code, const struct endpoint *endpoint,
                            uint8_t message[SOCKS_MESSAGE_LIMIT])
{
    const struct site *site = &endpoint->site;
    uint8_t *end = mempcpy(message, (uint8_t[]){SOCKS_VERSION, code, 0, TYPE_NAME}, HEADER_SIZE);
    if (site->is_address) {
        bool narrow = IN6_IS_ADDR_V4MAPPED(&site->address);
        size_t length = narrow ? sizeof(struct in_addr) : sizeof(struct in6_addr);
        end[-1] = narrow ? TYPE_IPV4 : TYPE_IPV6;
        end = mempcpy(end, site->address.s6_addr + sizeof site->address - length, length);
    } else {
        *end++ = (uint8_t)strlen(site->name);
        end = mempcpy(end, site->name, strlen(site->name));
    }
    *end++ = (uint8_t)(endpoint->port >> 8);
    *end++ = (uint8_t)endpoint->port;
    return (size_t)(end - message);
}
