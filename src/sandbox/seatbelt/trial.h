/* The self-test of each run. The command's own process tries to cross the boundary just before it
 * enters the profile, where that must work, and just after, where that must be refused. */
#pragma once

#include "base/error.h"

#include <netinet/in.h>
#include <stdbool.h>
#include <sys/un.h>

struct trial {
    const char *folder;
    struct sockaddr_un name;
    struct sockaddr_in port; /* 0 if the command may reach the host's loopback */
    int servers[2];
};

/* The profile has to keep the command from writing `folder`. Close the trial on failure too. */
int trial_open(struct trial *trial, const char *folder, bool network, struct error *error);
void trial_close(struct trial *trial);

/* Fails unless each attempt succeeds. */
int trial_expect_freedom(const struct trial *trial, struct error *error);

/* Fails unless each attempt is refused, in the way of a sandbox. */
int trial_expect_refusal(const struct trial *trial, struct error *error);
