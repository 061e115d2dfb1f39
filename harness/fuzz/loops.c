/* Generates the bounds of loops. */
#include "harness/fuzz/writer.h"

Loop loop_new(Writer *writer, Gene gene, Axis axis, bool is_plain)
{
    const char *extent = axis == AXIS_ROWS ? "n" : "m";
    const char *outer =
        writer->n_counters > 0 && !is_plain ? writer->counters[writer->n_counters - 1].name : NULL;
    Loop loop = {
        { fresh_name(writer, axis == AXIS_ROWS ? "i" : "j"), axis, false }, "0", extent, 1, false
    };
    guint form = choose(writer, gene, 30, 14);

    if (form >= 1 && form <= 3) {
        loop.counter.has_margin = true;
        loop.first = "1";
        loop.end = text_of(writer, "%s - 1", extent);
    } else if (form == 4) {
        loop.first = text_of(writer, "%s / 2", extent);
    } else if (form == 5 && outer != NULL) {
        loop.first = outer;
    } else if (form == 6 && outer != NULL) {
        loop.end = text_of(writer, "(%s < %s ? %s : %s)", outer, extent, outer, extent);
    } else if (form == 7 && outer != NULL && may_be_opaque(writer, gene, 34)) {
        /* Without the cast, mcs takes what follows a '<' for a tuple type. */
        loop.end = text_of(writer, "(int)(%s & 7) %% %s",
                           term_new(writer, gene, 31, SCALAR_I32, 1).text, extent);
    }
    loop.step = (int[]){ 1, 1, 1, 1, 1, 1, 1, -1, 2, 3 }[choose(writer, gene, 32, 10)];
    loop.is_inclusive = choose(writer, gene, 33, 5) == 1;
    writer->counters[writer->n_counters++] = loop.counter;
    return loop;
}

void loop_open(Writer *writer, const Loop *loop)
{
    const char *name = loop->counter.name;

    if (loop->step < 0) {
        write_line(writer, "for (int %s = %s - 1; %s >= %s; %s--) {", name, loop->end, name,
                   loop->first, name);
        return;
    }
    write_line(writer, "for (int %s = %s; %s %s %s%s; %s%s) {", name, loop->first, name,
               loop->is_inclusive ? "<=" : "<", loop->end, loop->is_inclusive ? " - 1" : "", name,
               loop->step > 1 ? text_of(writer, " += %d", loop->step) : "++");
}
