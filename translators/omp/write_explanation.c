/* Says what becomes of each construct, what it uses, and where its arrays move. */
#include "signature/base/text.h"
#include "translators/c/transfers/flow.h"
#include "translators/clang/usage.h"
#include "translators/core/ir/build.h"
#include "translators/core/ir/effects.h"
#include "translators/core/ir/walk.h"
#include "translators/core/polyhedral/shaping.h"
#include "translators/omp/regions/enclosing.h"
#include "translators/omp/write.h"

#include <inttypes.h>
#include <string.h>

static void append_expr(GString *out, const Region *region, const char *before, const Expr *expr)
{
    g_autofree char *text = region_text(region, expr, true);

    g_string_append_printf(out, "%s%s", before, text);
}

/* As subscripts if they are the array's own, and else as a sum of strides. */
static void append_box(GString *out, const Region *region, const Footprint *footprint,
                       const Box *box)
{
    for (int dim = 0; dim < footprint->rank; dim++) {
        bool is_range = !expr_equal(box->low[dim], box->high[dim]);
        bool is_term = !footprint->is_as_declared && footprint->rank > 1;

        append_expr(out, region, !is_term ? "[" : dim == 0 ? "[(" : " + (", box->low[dim]);
        if (is_range) {
            append_expr(out, region, " .. ", box->high[dim]);
        }
        g_string_append(out, is_term ? ")" : "");
        if (!footprint->is_as_declared && !expr_is_integer(footprint->strides[dim], 1)) {
            append_expr(out, region, " * ", footprint->strides[dim]);
        }
        g_string_append(out, !is_term || dim + 1 == footprint->rank ? "]" : "");
    }
}

static void append_use(GString *out, const Region *region, const Footprint *footprint,
                       const char *verb, const GPtrArray *boxes)
{
    const Capture *capture = region_capture(region, footprint->array);

    for (guint i = 0; i < (boxes != NULL ? boxes->len : 1); i++) {
        g_string_append_printf(out, "      | %-11s%s", i == 0 ? verb : "", capture->text);
        if (boxes == NULL) {
            g_string_append(out, ", anywhere");
        } else if (capture->binding.kind != BINDING_BOXED) {
            append_box(out, region, footprint, boxes->pdata[i]);
        }
        if (capture->binding.view.record != NULL) {
            g_string_append_printf(out, ", seen as %s", type_name(footprint->array->type));
        }
        g_string_append_c(out, '\n');
    }
}

static void append_footprints(GString *out, const Region *region)
{
    const GPtrArray *footprints = region->code.footprints;

    for (guint i = 0; i < footprints->len; i++) {
        const Footprint *footprint = footprints->pdata[i];

        append_use(out, region, footprint, "reads", footprint->reads);
    }
    for (guint i = 0; i < footprints->len; i++) {
        const Footprint *footprint = footprints->pdata[i];
        const Reduction *reduction = region_capture(region, footprint->array)->reduction;

        append_use(out, region, footprint, reduction != NULL ? "reduces" : "must write",
                   reduction != NULL ? footprint->writes : footprint->sure_writes);
        if (reduction == NULL && footprint->writes != footprint->sure_writes) {
            append_use(out, region, footprint, "may write", footprint->writes);
        }
    }
}

static void append_line(GString *out, const Unit *unit, const Pragma *pragma)
{
    const char *start = unit->text + pragma->start;

    g_string_append_printf(out, "%5u | %.*s\n", pragma->line, (int)strcspn(start, "\r\n"), start);
}

static void append_tiling(GString *out, const Region *region, const WriteOptions *options,
                          int *optimiser_runs)
{
    for (Shape shape = 0; shape < N_SHAPES; shape++) {
        g_autoptr(Module) tiled =
            options->shapes[shape] ? shaping_tile(region->code.module, shape, true, optimiser_runs)
                                   : NULL;

        if (tiled != NULL) {
            g_string_append_printf(out, "      | is tiled for a %s\n",
                                   shape == SHAPE_CPU ? "CPU" : "GPU");
        }
    }
}

static bool starts_from(Stmt *stmt, void *var)
{
    return stmt->kind == STMT_FOR && expr_uses(stmt->value, var) &&
           (stmt->relation == OP_LT || stmt->relation == OP_LE);
}

/* What a loop starts from is no size, but the counter of a loop around it. */
static GHashTable *suggest_sizes(GString *out, const Source *source, const Region *region)
{
    const Function *function = region->code.function;
    GHashTable *sizes = g_hash_table_new(NULL, NULL);

    for (guint i = 0; i < function->params->len; i++) {
        Var *param = function->params->pdata[i];

        if (param->rank == 0 && type_is_integer(param->type) && type_size(param->type) >= 4) {
            const char *name = region_capture(region, param)->label;
            int64_t size = source_suggested_size(
                source, name,
                walk_stmts(function->body, starts_from, param) ? USUAL_SIZE / 10 : USUAL_SIZE);

            g_string_append_printf(out, "%s%s = %" PRId64,
                                   g_hash_table_size(sizes) == 0 ? ", if " : ", ", name, size);
            g_hash_table_insert(sizes, param,
                                (Expr *)expr_integer(region->code.module, param->type, size));
        }
    }
    return sizes;
}

static void append_kernels(GString *out, const Source *source, Region *region,
                           const WriteOptions *options, int optimiser_runs)
{
    KernelGoal goal = { .distribution = options->distribution,
                        .shapes[SHAPE_GPU] = true,
                        .optimiser_runs = &optimiser_runs };
    Kernels kernels = { 0 };

    if (kernels_shape(&kernels, &region->code, &goal, NULL)) {
        Module *placed = options->distribution.chooses_places ? NULL : kernels.placed[SHAPE_GPU];
        g_autoptr(GHashTable) sizes =
            suggest_sizes(g_string_append(out, "      | on a GPU"), source, region);

        offload_append_profile(g_string_append(out, ":\n"), "      |   ", &region->code,
                               placed != NULL ? placed : kernels.shaped[SHAPE_GPU], sizes);
    }
    kernels_clear(&kernels);
}

static void append_construct(GString *out, const Program *program, const Construct *construct)
{
    if (clang_File_isEqual(construct->last->file, program->source->unit->file)) {
        append_line(out, program->source->unit, &construct->last->pragma);
    } else {
        g_string_append_printf(out, "%5u | #pragma omp %s\n", construct->last->pragma.line,
                               construct->last->directive->name);
    }
    if (construct->region != NULL) {
        g_string_append_printf(
            out, "      | is offloaded%s%s%s\n",
            construct_is_per_thread(construct) ? ", by each thread for its own iterations" : "",
            construct->directive->condition != NULL ? " if " : "",
            construct->directive->condition != NULL ? construct->directive->condition : "");
        append_footprints(out, construct->region);
        offload_append_accesses(out, "      | ", &construct->region->code);
    } else if (construct->why_threads != NULL) {
        g_string_append_printf(out, "      | keeps its threads: %s\n", construct->why_threads);
    } else if (construct->reason != NULL) {
        unsigned line = 0;

        clang_getExpansionLocation(construct->reason_at, NULL, &line, NULL, NULL);
        g_string_append_printf(out, "      | stays on the host: %s (line %u)\n", construct->reason,
                               line);
    } else {
        g_string_append(out, construct->is_serial
                                 ? "      | keeps one thread, for the code between its loops\n"
                                 : "      | stays on the host, with its parallel region\n");
    }
}

static void add_names(GPtrArray *names, const Routine *routine, int alias_class)
{
    for (guint i = 0; i < routine->constructs->len; i++) {
        const Region *region = ((const Construct *)routine->constructs->pdata[i])->region;

        for (guint k = 0; region != NULL && k < region->captures->len; k++) {
            const Capture *capture = region->captures->pdata[k];

            if (capture->alias_class == alias_class && region_uses(region, capture) != 0 &&
                !g_ptr_array_find_with_equal_func(names, capture->text, g_str_equal, NULL)) {
                g_ptr_array_add(names, (char *)capture->text);
            }
        }
    }
}

/* An array goes by what the function's own loops call it, or else by what the nearest callee's do.
 */
static void append_transfer(GString *out, const Flow *flow, const Step *step, StepMark mark,
                            const char *when)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();

    for (guint i = 0; i < flow->alias_classes->len; i++) {
        int alias_class = g_array_index(flow->alias_classes, int, i);
        g_autoptr(GPtrArray) own = g_ptr_array_new();

        for (guint k = 0; (step_marks(step, alias_class) & mark) && own->len == 0 &&
                          k < flow->routine->reach->len;
             k++) {
            add_names(own, flow->routine->reach->pdata[k], alias_class);
        }
        g_ptr_array_extend(names, own, NULL, NULL);
    }
    if (names->len > 0) {
        g_autofree char *list = text_join(names, ", ");

        g_string_append_printf(out, "    %-20s%-10s%s\n", when,
                               mark == PLAN_UPLOAD ? "upload" : "download", list);
    }
}

static void append_steps(GString *out, const Flow *flow, const Step *step)
{
    const Site *site = step->source;
    unsigned last_line = 0;

    clang_getExpansionLocation(clang_getRangeEnd(clang_getCursorExtent(site->code)), NULL,
                               &last_line, NULL, NULL);
    g_autofree char *before = g_strdup_printf("before line %u", cursor_span(site->code).line);
    g_autofree char *after = g_strdup_printf("after line %u", last_line);

    append_transfer(out, flow, step, PLAN_DOWNLOAD, before);
    for (guint i = 0; i < step->children->len; i++) {
        append_steps(out, flow, step->children->pdata[i]);
    }
    append_transfer(out, flow, step, PLAN_UPLOAD, after);
}

static void append_plan(GString *out, const Flow *flow)
{
    size_t length = g_string_append(out, "  Transfers, at most:\n")->len;

    append_transfer(out, flow, flow->root->children->pdata[0], PLAN_UPLOAD, "from the start");
    append_steps(out, flow, flow->root->children->pdata[1]);
    append_transfer(out, flow, flow->root->children->pdata[2], PLAN_DOWNLOAD, "at the end");
    g_string_append(out, out->len == length ? "    none but of scalars\n" : "");
}

static int compare_places(const void *a, const void *b)
{
    return (int)(*(const Construct *const *)a)->first->pragma.line -
           (int)(*(const Construct *const *)b)->first->pragma.line;
}

static GPtrArray *list_constructs(const Program *program, const Routine *routine)
{
    GPtrArray *constructs = g_ptr_array_new();

    for (guint i = 0; i < program->outer_loops->len; i++) {
        if (clang_equalCursors(((const Construct *)program->outer_loops->pdata[i])->function,
                               routine->definition)) {
            g_ptr_array_add(constructs, program->outer_loops->pdata[i]);
        }
    }
    g_ptr_array_extend(constructs, routine->constructs, NULL, NULL);
    g_ptr_array_sort(constructs, compare_places);
    return constructs;
}

static void append_enclosing(GString *out, const Program *program, const Routine *routine,
                             int *optimiser_runs)
{
    g_autoptr(GPtrArray) nests =
        enclosing_find(program, routine, &(KernelGoal){ .optimiser_runs = optimiser_runs }, NULL);

    for (guint i = 0; nests != NULL && i < nests->len; i++) {
        const Enclosing *nest = nests->pdata[i];

        g_string_append_printf(
            out, "  On a CPU, the loop of line %u is %s, at sizes where that pays\n",
            cursor_span(nest->scop->construct->statement).line,
            nest->offload.alternative.is_tiled ? "tiled as one nest" : "run by one work-item");
    }
}

char *write_explanation(const Program *program, const WriteOptions *options, bool is_static)
{
    g_autoptr(ModRefAnalysis) analysis = program_mod_ref(program);
    int optimiser_runs = options->optimises && !is_static ? MAX_OPTIMISER_RUNS : 0;
    GString *out = g_string_new(
        options->is_scheduled ? "With target=auto, a loop is offloaded only when that is predicted "
                                "to pay, and uploads wait for it.\n"
        : options->distribution.splits ? "With target=split, a device gets a slice of each loop, "
                                         "and only what that slice uses.\n"
                                       : "");

    for (guint i = 0; i < program->routines->len; i++) {
        const Routine *routine = program->routines->pdata[i];
        g_autofree char *name = cursor_name(routine->definition);
        g_autofree char *path =
            string_take(clang_getFileName(cursor_span(routine->definition).file));
        g_autofree char *file = g_path_get_basename(path);

        g_autoptr(GPtrArray) constructs = list_constructs(program, routine);

        if (constructs->len > 0 || routine->offloads) {
            g_string_append_printf(out, "%s%s:%u: in %s():\n", out->len > 0 ? "\n" : "", file,
                                   cursor_span(routine->definition).line, name);
        }
        for (guint k = 0; k < constructs->len; k++) {
            const Construct *construct = constructs->pdata[k];

            append_construct(out, program, construct);
            int runs_before = optimiser_runs;

            if (construct->region != NULL) {
                append_tiling(out, construct->region, options, &optimiser_runs);
            }
            if (construct->region != NULL && options->shapes[SHAPE_GPU] && !is_static) {
                append_kernels(out, program->source, construct->region, options, runs_before);
            }
        }
        if (options_tile_nests(options)) {
            append_enclosing(out, program, routine, &optimiser_runs);
        }
        if (routine->is_planned && options->plans_transfers) {
            g_autoptr(Flow) flow = flow_new(analysis, program, routine, is_static);

            append_plan(out, flow);
        } else if (routine->offloads) {
            g_string_append_printf(
                out, "  Transfers: around each loop%s\n",
                options->plans_transfers
                    ? ", since a label, a macro or a flush hides the function's flow"
                    : "");
        }
    }
    return g_string_free(out, FALSE);
}
