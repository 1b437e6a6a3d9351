/* The command line, parsed. */
#pragma once

#include "cli/hosted.h"
#include "config/request.h"

#include <stdio.h>

struct options {
    struct request request;
    long long timeout_ms;
    struct hosting hosting;
    bool ask, print_profile;
    const char *explain, *report, *control;
    bool help, version, json, summary, no;
    bool last, ephemeral, ignore_rules, trust, skip_git_check;
    string_list images;
    const char *color, *last_message_file, *schema_file;
    string_list rule_files;
    struct {
        const char *url, *token_variable, *scopes;
        string_list variables;
        bool no_browser;
    } mcp;
    bool pretty, resolve_executables;
    char *const *arguments;        /* as they were given */
    bool all;                      /* projects */
    bool full_auto;                /* retired */
    bool ignored;                  /* for a flag of Codex that asks for what stile always does */
    const struct command *command; /* NULL only with `help` or `version` */
    VECTOR(char *) operands;       /* followed by a NULL */
};

/* `arguments` is NULL-terminated and lacks the program's name. An error is a usage error. */
int options_parse(struct arena *arena, char *const *arguments, struct options *options,
                  struct error *error);

/* Adds the flags of a remedy to `request`. */
int options_add_flags(struct arena *arena, const string_list *flags, struct request *request,
                      struct error *error);

/* Appends the flags that ask for `request`, and a NULL that is not counted. */
int options_request_flags(struct arena *arena, const struct request *request, string_list *flags,
                          struct error *error);
