#include "proxy/supply.h"

union socket_address socket_address_of(const struct in6_addr *address, uint16_t port)
{
    if (IN6_IS_ADDR_V4MAPPED(address))
        return (union socket_address){.narrow = {.sin_family = AF_INET,
                                                 .sin_port = htons(port),
                                                 .sin_addr = {address->s6_addr32[3]}}};
    return (union socket_address){
        .wide = {.sin6_family = AF_INET6, .sin6_port = htons(port), .sin6_addr = *address}};
}

struct endpoint endpoint_of_socket_address(const union socket_address *address)
{
    struct in6_addr wide = address->any.sa_family == AF_INET
                               ? address_of_ipv4(address->narrow.sin_addr)
                               : address->wide.sin6_addr;
    return (struct endpoint){site_of_address(&wide), ntohs(address->narrow.sin_port)};
}
