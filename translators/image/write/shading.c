/* Writes a shader, and the function that has the run time draw it tile by tile. */
#include "translators/image/write/write.h"

#include "translators/core/ir/build.h"
#include "translators/core/ir/effects.h"

static const Expr *number(const Printer *printer, int64_t value)
{
    return expr_integer(printer->module, TYPE_I32, value);
}

/* Returns the place of the array's memory among the BeArrays. */
static int slot_of(const HostCode *code, const Var *array)
{
    guint index = 0;
    int slot = 0;

    g_ptr_array_find(code->function->params, array, &index);
    for (guint i = 0; i < code->params[index].storage; i++) {
        slot += ((const Var *)code->function->params->pdata[i])->rank > 0 &&
                code->params[i].storage == i;
    }
    return slot;
}

static void print_shader(Printer *printer, const Shader *shader, const char *name,
                         const char *place)
{
    printer_write(printer, "\nstatic BeProgram %s_program = {\n", name);
    printer_string(printer, place);
    printer_write(printer, ",\n");
    printer_lines(printer, shader->source);
    printer_write(printer, ",\n%s,\nnullptr,\n};\nstatic const BeView %s_views[] = {\n",
                  shader->has_doubles ? "BE_NEEDS_FP64" : "0", name);
    for (guint i = 0; i < shader->views->len; i++) {
        const View *view = shader->views->pdata[i];
        Type type = view->array->type;

        printer_write(printer, "{ %e, %s, %e, %e, %e },\n",
                      number(printer, slot_of(&shader->code, view->array)),
                      type_is_real(type)     ? "BE_REALS"
                      : type_is_signed(type) ? "BE_SIGNED"
                                             : "BE_UNSIGNED",
                      number(printer, (int64_t)type_size(type)), number(printer, view->components),
                      number(printer, view->is_stored));
    }
    printer_write(
        printer, "};\nstatic const BeShader %s_shader = { &%s_program, %e, %e, %s_views };\n", name,
        name, number(printer, shader->is_fragment), number(printer, shader->views->len), name);
    printer_write(printer, "static BeRegion %s_region = { ", name);
    printer_string(printer, place);
    printer_write(printer, ", &%s_program, 0 };\n", name);
}

/* Nothing in a uniform block is narrower than an int. */
static void print_values(Printer *printer, const Block *uniforms)
{
    for (guint i = 0; i < uniforms->len; i++) {
        const Stmt *uniform = uniforms->pdata[i];

        printer_write(printer, "const %t %v = %e;\n", type_promote(uniform->var->type),
                      uniform->var, uniform->value);
    }
    printer_write(printer, "const BeArg be_values[] = { ");
    for (guint i = 0; i < uniforms->len; i++) {
        printer_write(printer, "BE_VALUE(%v), ", ((const Stmt *)uniforms->pdata[i])->var);
    }
    printer_write(printer, "BeArg() };\n");
}

static int print_colours(Printer *printer, const Shader *shader)
{
    int count = 0;

    printer_write(printer, "const BeColours be_colours[] = { ");
    for (guint i = 0; shader->is_fragment && i < shader->views->len; i++) {
        const View *view = shader->views->pdata[i];

        if (view->n_parts > 0) {
            printer_write(printer, "{ %e, %e, %e, %e }, ",
                          number(printer, slot_of(&shader->code, view->array)),
                          number(printer, view->n_parts), view->origin, view->stride);
            count++;
        }
    }
    printer_write(printer, "BeColours() };\n");
    return count;
}

static void print_shade(HostEmitter *emitter, const Shader *shader, int n_colours)
{
    Printer *printer = &emitter->printer;
    const Expr *n_arrays = host_print_arrays(emitter);

    printer_write(printer, "be_shade(&be_tile, %e, be_arrays, %e, be_values, %e, be_colours);\n}\n",
                  n_arrays, number(printer, shader->uniforms->len), number(printer, n_colours));
}

/* The first tile only moves the arrays, so it gets the footprints that have been checked. */
void write_shading(GString *out, const Mode *mode, const char *place)
{
    static const char *const members[] = { "first_row", "end_row", "first_column", "end_column" };
    const Shader *shader = mode->shader;
    const char *name = mode->function->name;
    HostCode code = shader->code;
    HostEmitter emitter = { .printer = { &host_dialect, shader->code.module, out, 0, NULL },
                            .code = &code };
    Printer *printer = &emitter.printer;

    print_shader(printer, shader, name, place);
    host_print_head(&emitter, "int", name);
    print_values(printer, shader->uniforms);
    int n_colours = print_colours(printer, shader);

    printer_write(printer,
                  "BeFrame be_tile = be_frame(be_call, &%s_region, &%s_shader, %e, %e, %e);\n",
                  name, name, shader->extents[0], shader->extents[1], shader->trips);
    printer_write(printer, "if (be_next_tile(&be_tile)) {\n");
    print_shade(&emitter, shader, n_colours);
    printer_write(printer, "while (be_next_tile(&be_tile)) {\n");
    for (size_t i = 0; i < G_N_ELEMENTS(members); i++) {
        printer_write(printer, "const %t %v = (%t)be_tile.%s;\n", shader->tile[i]->type,
                      shader->tile[i], shader->tile[i]->type, members[i]);
    }
    code.footprints = shader->tile_footprints;
    print_shade(&emitter, shader, n_colours);
    printer_write(printer, "return be_frame_end(&be_tile);\n}\n");
}
