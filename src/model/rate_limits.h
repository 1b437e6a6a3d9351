/* The rate limits that a provider reports in headers. */
#pragma once

#include "model/http.h"

/* Replaces `lines` with one for each limit, unless the response names none. */
void rate_limits_describe(struct http_exchange *exchange, struct buffer *lines);
