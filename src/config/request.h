/* What the command line asks for, as typed. Zero-initialised, it asks for nothing. */
#pragma once

#include "base/arena.h"

struct request {
    const char *mode;        /* --sandbox */
    const char *permissions; /* --permissions */
    const char *approvals;   /* --ask-for-approval */
    const char *profile;     /* --profile, a plain name */
    const char *level;       /* --level */
    const char *folder;      /* --cd */
    const char *model;       /* --model */
    const char *local_provider;
    bool oss;
    bool bypass; /* --yolo */
    bool allow_git;
    bool approve_for_me, search, strict;
    string_list overrides, enable, disable, add_dirs, allow_write, allow_read, allow_env;
    string_list allow_socket, allow_device;
    string_list allow_domains, allow_ports, publish;
    bool ignore_user_config;
    bool is_for_agent;        /* then a file can ask for full access too */
    char *const *environment; /* the caller's */
    /* What only libstile asks for */
    bool no_user_config, leave_sandbox;
    bool for_server;                  /* nothing that was granted to commands applies */
    const char *start;                /* where the command starts, if not in the working folder */
    char *const *command_environment; /* NULL for the caller's; it locates nothing */
};
