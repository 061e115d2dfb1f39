/* launcher.h: what the launcher and the harness agree on. */
#pragma once

/* What the entry and the files of generated programs are called. */
#define FUZZED "fuzzed"

/* The launcher's last line on stderr, if the program has launched a kernel. */
#define MARK_LAUNCHED "breakeven: launched"
