/* What libstile and the stile that it starts agree on, beside the events of --control. */
#pragma once

/* The descriptors that stile gets after the standard ones. */
enum hosted_fd {
    HOSTED_CONTROL = 3,
    HOSTED_ENVIRONMENT, /* a file of NUL-ended variables: arguments would show them to `ps` */
    HOSTED_LOOPBACK,    /* with --shared-loopback, and for LOOPBACK_COMMAND */
    HOSTED_FD_COUNT,
};

#define LOOPBACK_COMMAND "make-loopback"

/* All that a hidden call prints if it succeeds. A host that ignores SIGCHLD gets no exit status. */
#define HOSTED_SUCCESS "ok\n"
