/* Tells the command from other processes, where any of them can connect to the proxy. */
#pragma once

#include "proxy/http.h"

enum {
    LOGIN_SIZE = 64
};

/* A new NAME:SECRET, fit for a URL. */
void login_make(char login[LOGIN_SIZE]);

/* Whether the request has it as its Proxy-Authorization. */
bool login_is_in_request(const char *login, const struct http_request *request);

/* Reads the name and password of SOCKS5 (RFC 1929). PARSE_BAD unless they are the login. */
enum parse login_parse_socks(const char *login, struct span input, size_t *size);
