/* choice.h: one of a translator's options. */
#pragma once

typedef struct {
    const char *name;
    const char *summary;
    const char *choices; /* with '|' between them, the default first; or the default of a count */
} Choice;
