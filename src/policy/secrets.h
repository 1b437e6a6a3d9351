/* The private keys and credential stores that commands don't see. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct secret {
    const char *path; /* in the home folder */
    /* A variable that moves it, and its path in the folder that this names ("" for the value). */
    const char *variable, *moved_path;
};

extern const struct secret secrets[];
extern const size_t secret_count;

/* Whether `name`, directly in the secret's folder, is public and stays readable. */
bool secret_shows(const struct secret *secret, const char *name);
