/* Size expressions, worked out. Each line is a note, whose first byte gives its kind.
 */
#include "signature/size.h"
#include "tests/parsers/target.h"

static void resolve(const Signature *signature, SizeChoice choice)
{
    g_autofree Size *size = size_resolve(signature, &choice, NULL);

    g_free(size != NULL ? size_to_text(size) : NULL);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size_bytes)
{
    static Signature *signature;
    g_autofree char *text = g_strndup((const char *)data, size_bytes);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    g_autoptr(GPtrArray) notes = notes_new();

    if (signature == NULL) {
        signature = target_signature("void k(int n, long m, unsigned char c, float x, "
                                     "double a[n][2 * m + 1], int b[n * n / (c + 1)]) {}");
    }
    for (char **line = lines; *line != NULL && **line != '\0'; line++) {
        g_autoptr(GPtrArray) own = notes_new();

        if (notes_parse(own, (guchar) * *line % (NOTE_FLOPS + 1), *line + 1, "k.c:1", NULL)) {
            g_ptr_array_extend_and_steal(notes, g_steal_pointer(&own));
        }
    }
    for (guint i = 0; i < notes->len; i++) {
        if (signature_check_note(signature, notes->pdata[i], NULL)) {
            g_ptr_array_add(signature->notes, notes->pdata[i]);
        }
    }
    resolve(signature, size_choose_preset(signature, "small"));
    resolve(signature, size_choose_number(signature, 100));
    g_ptr_array_set_size(signature->notes, 0);
    return 0;
}
