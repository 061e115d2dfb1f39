/* Finds whether a program relies on more of the floating-point environment than a device has. */
#include "devices/base/ranges.h"
#include "devices/include/breakeven.h"

#include <fenv.h>
#include <link.h>
#include <string.h>

#ifdef __x86_64__
#include <pmmintrin.h>
#endif

typedef struct {
    uintptr_t address; /* in the translated code */
    bool is_first;     /* which is the program itself */
    bool is_found;
} Search;

static bool names_flag_reader(const struct dl_phdr_info *object, const ElfW(Dyn) * entry)
{
    static const char *const readers[] = { "fetestexcept", "fegetexceptflag", "fegetenv",
                                           "feupdateenv" };
    uintptr_t names = 0;
    size_t size_bytes = 0;
    bool is_named = false;

    for (; entry->d_tag != DT_NULL; entry++) {
        names = entry->d_tag == DT_STRTAB ? entry->d_un.d_ptr : names;
        size_bytes = entry->d_tag == DT_STRSZ ? entry->d_un.d_val : size_bytes;
    }
    names += names < object->dlpi_addr ? object->dlpi_addr : 0; /* not every loader relocates it */
    for (size_t i = 0; names != 0 && i < G_N_ELEMENTS(readers); i++) {
        is_named |=
            memmem((const void *)names, size_bytes, readers[i], strlen(readers[i]) + 1) != NULL;
    }
    return is_named;
}

static int search_object(struct dl_phdr_info *object, size_t size G_GNUC_UNUSED, void *context)
{
    Search *search = context;
    const ElfW(Dyn) *dynamic = NULL;
    bool is_users = search->is_first;

    for (int i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        uintptr_t start = object->dlpi_addr + segment->p_vaddr;

        dynamic = segment->p_type == PT_DYNAMIC ? (const void *)start : dynamic;
        is_users |= segment->p_type == PT_LOAD && search->address - start < segment->p_memsz;
    }
    search->is_first = false;
    search->is_found |= is_users && dynamic != NULL && names_flag_reader(object, dynamic);
    return 0;
}

static bool reads_flags(int *state)
{
    enum { UNKNOWN, DOES_NOT, DOES };

    if (g_atomic_int_get(state) == UNKNOWN) {
        Search search = { (uintptr_t)state, true, false };

        dl_iterate_phdr(search_object, &search);
        g_atomic_int_set(state, search.is_found ? DOES : DOES_NOT);
    }
    return g_atomic_int_get(state) == DOES;
}

const char *be_find_fenv_obstacle(int *state, int is_fast_math G_GNUC_UNUSED)
{
#ifdef __x86_64__ /* <fenv.h> asks only the x87 unit, which a program may have left alone */
    bool rounds_to_nearest = _MM_GET_ROUNDING_MODE() == _MM_ROUND_NEAREST;
    bool traps = _MM_GET_EXCEPTION_MASK() != _MM_MASK_MASK;
    bool flushes = !is_fast_math && (_MM_GET_FLUSH_ZERO_MODE() || _MM_GET_DENORMALS_ZERO_MODE());
#else
    bool rounds_to_nearest = fegetround() == FE_TONEAREST;
    bool traps = fegetexcept() > 0;
    bool flushes = false;
#endif

    return !rounds_to_nearest || flushes
               ? "other threads, and devices, do not round as this one does"
           : traps              ? "this thread traps floating-point exceptions"
           : reads_flags(state) ? "the program reads floating-point flags, which other threads and "
                                  "devices do not raise for it"
                                : NULL;
}
