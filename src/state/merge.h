/* Folds one layer of an overlay into the one below it. Neither may be mounted. */
#pragma once

/* Moves all of folder/upper into folder/lower, and removes it. Each step leaves what an overlay of
 * the two shows as it was, so it may fail or be killed at any point. Failure is -1. */
int merge_layers(int folder, const char *upper, const char *lower);
