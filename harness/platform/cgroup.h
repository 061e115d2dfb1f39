/*
 * cgroup.h: the limits of our control group, in either version. A limit on any group above it
 * holds too. `root` is where /proc and /sys are found: "/" but in tests.
 */
#pragma once

/* Each returns INFINITY if there is no limit. */
double cgroup_free_bytes(const char *root);
double cgroup_cores(const char *root);
