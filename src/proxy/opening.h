/* Tells from a tunnel's first bytes what it carries, and which site a TLS hello names. */
#pragma once

#include "policy/site.h"
#include "proxy/parse.h"

enum opening {
    OPENING_SHORT, /* it may be TLS; hold it back */
    OPENING_LINE,  /* it is too early to tell, and for a server to act; it can go ahead */
    OPENING_TLS,
    OPENING_HTTP,
    OPENING_OTHER,
};

enum opening opening_classify(struct span input);

/* `named->name` stays empty if the hello has no server name. */
enum parse opening_parse_hello(struct span input, struct site *named);
