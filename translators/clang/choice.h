/* choice.h: one of a translator's options. */
#pragma once

typedef struct {
    const char *name;
    const char *summary;
    /* With '|' between them, the default first; or the default of a count. A last one in capitals
     * stands for values that the translator checks. */
    const char *choices;
} Choice;
