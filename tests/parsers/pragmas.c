/* What follows `#pragma omp`, and each `#pragma breakeven`. */
#include "tests/parsers/target.h"
#include "translators/access/wording.h"
#include "translators/clang/directive.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size_bytes)
{
    g_autofree char *text = g_strndup((const char *)data, size_bytes);
    g_autoptr(GPtrArray) notes = notes_new();

    directive_free(directive_parse(text));
    wording_free(wording_parse(text, 1, NULL));
    for (NoteKind kind = NOTE_SIZE; kind <= NOTE_FLOPS; kind++) {
        notes_parse(notes, kind, text, "k.c:1", NULL);
    }
    return 0;
}
