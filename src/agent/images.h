/* Pictures that the user attaches. */
#pragma once

#include "agent/agent.h"

/* Reads the files, for the next prompt. Like any file that the user names, they are not confined.
 */
int images_attach(struct agent *agent, const string_list *paths, struct error *error);
