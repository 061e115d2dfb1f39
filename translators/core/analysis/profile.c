/*
 * Runs the integer arithmetic of a host function, and of the first warp of each kernel. A loop of
 * the host's is taken halfway through, and one of a kernel's at its start.
 */
#include "translators/core/analysis/profile.h"

#include "translators/core/analysis/loops.h"
#include "translators/core/ir/build.h"
#include "translators/core/ir/effects.h"
#include "translators/core/ir/fold.h"
#include "translators/core/ir/walk.h"
#include "translators/core/ir/work_groups.h"

#include <inttypes.h>
#include <string.h>

#define WARP N_BANKS

/* A bit for each work-item of the warp. */
typedef uint32_t Lanes;

typedef struct {
    const Var *array;
    bool is_write;
    GString *strides; /* each once */
    int conflicts;    /* the most words that one bank has to deliver at once */
} Access;

typedef struct {
    Module *module;
    GHashTable *values[WARP];
    int64_t items;
    int lane; /* for which an expression is being worked out */
    Lanes active;
    const Expr *target;
    int64_t local_bytes;
    GArray *accesses;
} Warp;

typedef struct {
    Module *module;
    GHashTable *values;
    const char *const *labels;
    const char *indent;
    GString *out;
    int n_kernels;
} Host;

static const Expr *on_any_gpu(Module *module, const Expr *expr, void *context)
{
    const Warp *warp = context;

    switch (expr->kind == EXPR_OP ? expr->op : N_OPS) {
    case OP_SPREAD:
        return expr->operands[0];
    case OP_GROUP_SIZE:
    case OP_LANES:
        return expr_i64(module, MAX_LANES);
    case OP_ITEMS:
        return expr_i64(module, (warp->items + MAX_LANES - 1) / MAX_LANES * MAX_LANES);
    case OP_ITEM:
    case OP_LANE:
        return expr_i64(module, warp->lane);
    default:
        return expr;
    }
}

/* Each returns NULL if the value depends on data. */
static const Expr *evaluate(Module *module, const Expr *expr, GHashTable *values, Warp *warp)
{
    const Expr *value =
        expr != NULL ? expr_fold(module, rewrite_expr(module, expr, on_any_gpu, warp), values)
                     : NULL;

    return value != NULL && value->kind == EXPR_CONSTANT ? value : NULL;
}

static const Expr *evaluate_in(Warp *warp, int lane, const Expr *expr)
{
    warp->lane = lane;
    return evaluate(warp->module, expr, warp->values[lane], warp);
}

static void bind(GHashTable *values, Var *var, const Expr *value)
{
    if (value != NULL) {
        g_hash_table_insert(values, var, (Expr *)value);
    } else {
        g_hash_table_remove(values, var);
    }
}

static Access *access_of(Warp *warp, const Var *array, bool is_write)
{
    for (guint i = 0; i < warp->accesses->len; i++) {
        Access *access = &g_array_index(warp->accesses, Access, i);

        if (access->array == array && access->is_write == is_write) {
            return access;
        }
    }
    g_array_append_vals(warp->accesses, (&(Access){ array, is_write, g_string_new(NULL), 1 }), 1);
    return &g_array_index(warp->accesses, Access, warp->accesses->len - 1);
}

/* Returns the commonest step from one index to the next. */
static int64_t usual_stride(const int64_t *indices, int count)
{
    int64_t best = 0;
    int most = 0;

    for (int i = 1; i < count; i++) {
        int votes = 0;

        for (int k = 1; k < count; k++) {
            votes += indices[k] - indices[k - 1] == indices[i] - indices[i - 1];
        }
        best = votes > most ? indices[i] - indices[i - 1] : best;
        most = MAX(most, votes);
    }
    return best;
}

/* Elements of two words are delivered to half a warp at a time. */
static int count_conflicts(const int64_t *indices, int count, int64_t size_bytes)
{
    int n_words[N_BANKS] = { 0 };
    int most = 1;

    for (int i = 0; i < MIN(count, size_bytes > BANK_BYTES ? WARP / 2 : WARP); i++) {
        int64_t word = indices[i] * size_bytes / BANK_BYTES;
        bool is_new = true;

        for (int k = 0; k < i; k++) {
            is_new = is_new && indices[k] * size_bytes / BANK_BYTES != word;
        }
        n_words[(uint64_t)word % N_BANKS] += is_new;
        most = MAX(most, n_words[(uint64_t)word % N_BANKS]);
    }
    return most;
}

static void add_once(GString *list, const char *word)
{
    g_auto(GStrv) words = g_strsplit(list->str, ", ", -1);

    if (!g_strv_contains((const char *const *)words, word)) {
        g_string_append_printf(list, "%s%s", list->len > 0 ? ", " : "", word);
    }
}

static bool note_access(const Expr *expr, void *context)
{
    Warp *warp = context;
    int64_t indices[WARP];
    int count = 0;
    bool is_known = true;

    if (expr->kind != EXPR_ELEMENT) {
        return false;
    }
    for (int lane = 0; lane < WARP && is_known; lane++) {
        if (warp->active >> lane & 1) {
            const Expr *index = evaluate_in(warp, lane, expr->operands[0]);

            is_known = index != NULL;
            indices[count++] = is_known ? index->integer : 0;
        }
    }
    Access *access = access_of(warp, expr->var, expr == warp->target);
    g_autofree char *stride = g_strdup_printf("%" PRId64, usual_stride(indices, count));

    warp->target = expr == warp->target ? NULL : warp->target;
    add_once(access->strides, !is_known ? "by data" : count < 2 ? "none" : stride);
    if (is_known && expr->var->is_local) {
        access->conflicts =
            MAX(access->conflicts, count_conflicts(indices, count, (int64_t)type_size(expr->type)));
    }
    return false;
}

/* A test that no lane passes is one for a border, so the lanes of other warps would. */
static Lanes lanes_where(Warp *warp, const Expr *test, bool wanted)
{
    Lanes lanes = 0;

    for (int lane = 0; lane < WARP; lane++) {
        const Expr *value = evaluate_in(warp, lane, test);

        if (value == NULL || (value->integer != 0) == wanted) {
            lanes |= warp->active & (Lanes)1 << lane;
        }
    }
    return lanes != 0 ? lanes : warp->active;
}

static void run_lanes(Warp *warp, const Block *block, Lanes active);

static void run_stmt(Warp *warp, const Stmt *stmt)
{
    Module *module = warp->module;
    Var *defined = stmt->kind == STMT_FOR ? stmt->var : stmt_defines(stmt);

    warp->target = stmt->target;
    walk_own_exprs(stmt, note_access, warp);
    for (int lane = 0; defined != NULL && lane < WARP; lane++) {
        if (warp->active >> lane & 1) {
            bind(warp->values[lane], defined, evaluate_in(warp, lane, stmt->value));
        }
    }
    if (stmt->kind == STMT_DECLARE && stmt->var->is_local) {
        warp->local_bytes +=
            (int64_t)expr_estimate(module, expr_count(module, stmt->var), warp->values[0], 0) *
            (int64_t)type_size(stmt->var->type);
    }
    const Expr *test =
        stmt->kind == STMT_FOR
            ? expr_binary(module, stmt->relation, expr_var(module, stmt->var), stmt->limit)
        : stmt->kind == STMT_IF ? stmt->value
                                : NULL;
    Lanes others = lanes_where(warp, test, false);

    run_lanes(warp, stmt->body, lanes_where(warp, test, true));
    run_lanes(warp, stmt->otherwise, others);
}

static void run_lanes(Warp *warp, const Block *block, Lanes active)
{
    Lanes before = warp->active;

    for (guint i = 0; i < block->len; i++) {
        warp->active = active;
        run_stmt(warp, block->pdata[i]);
    }
    warp->active = before;
}

/* The user's name for an array, or else ours without its number. */
static char *label_of(const Host *host, const Expr *call, const Var *array)
{
    guint index = 0;
    size_t length = strlen(array->name);

    if (g_ptr_array_find(call->callee->params, array, &index) &&
        g_ptr_array_find(module_entry(host->module)->params, call->operands[index]->var, &index) &&
        host->labels[index] != NULL) {
        return g_strdup(host->labels[index]);
    }
    while (length > 1 && strchr("0123456789_", array->name[length - 1]) != NULL) {
        length--;
    }
    return g_strndup(array->name, length);
}

static void append_accesses(const Host *host, const Expr *call, const Warp *warp)
{
    for (guint i = 0; i < warp->accesses->len; i++) {
        const Access *access = &g_array_index(warp->accesses, Access, i);
        g_autoptr(GString) strides = access->strides;
        g_autofree char *label = label_of(host, call, access->array);

        if (!access->array->is_local &&
            !g_ptr_array_find(call->callee->params, access->array, NULL)) {
            continue;
        }
        g_string_append_printf(host->out, "%s  %-7s%s%s, stride %s", host->indent,
                               access->is_write ? "writes" : "reads",
                               access->array->is_local ? "local " : "", label, strides->str);
        if (access->conflicts > 1) {
            g_string_append_printf(host->out, "; %d-way bank conflicts", access->conflicts);
        }
        g_string_append_c(host->out, '\n');
    }
}

static void profile_launch(Host *host, const Stmt *launch)
{
    const Expr *call = launch->value;
    g_autoptr(GArray) accesses = g_array_new(FALSE, FALSE, sizeof(Access));
    Warp warp = { .module = host->module, .accesses = accesses };
    const Expr *items = evaluate(host->module, launch->limit, host->values, &warp);

    warp.items = items != NULL ? MAX(items->integer, 1) : MAX_LANES;
    for (int lane = 0; lane < WARP; lane++) {
        warp.values[lane] = g_hash_table_new(NULL, NULL);
        for (int i = 0; i < call->n_operands; i++) {
            bind(warp.values[lane], call->callee->params->pdata[i],
                 evaluate(host->module, call->operands[i], host->values, &warp));
        }
    }
    run_lanes(&warp, call->callee->body, ~(Lanes)0);
    g_string_append_printf(host->out, "%skernel %d: ", host->indent, ++host->n_kernels);
    if (items != NULL) {
        g_string_append_printf(host->out, "%" PRId64 " work-item%s, ", warp.items,
                               warp.items == 1 ? "" : "s");
    }
    g_string_append_printf(host->out, "%" PRId64 " bytes of local memory\n", warp.local_bytes);
    append_accesses(host, call, &warp);
    for (int lane = 0; lane < WARP; lane++) {
        g_hash_table_unref(warp.values[lane]);
    }
}

static void run_host(Host *host, const Block *block)
{
    Module *module = host->module;
    Warp none = { 0 };

    for (guint i = 0; i < block->len; i++) {
        const Stmt *stmt = block->pdata[i];
        const Expr *value =
            stmt->kind == STMT_FOR
                ? loop_counter_after(module, stmt,
                                     expr_binary(module, OP_DIV, loop_trip_count(module, stmt),
                                                 expr_i64(module, 2)))
                : stmt->value;

        value = evaluate(module, value, host->values, &none);
        if (stmt->kind == STMT_LAUNCH) {
            profile_launch(host, stmt);
        } else if (stmt->kind == STMT_FOR || stmt_defines(stmt) != NULL) {
            bind(host->values, stmt->kind == STMT_FOR ? stmt->var : stmt_defines(stmt), value);
        }
        if (stmt->kind != STMT_IF || value == NULL || value->integer != 0) {
            run_host(host, stmt->body);
        }
        if (value == NULL || value->integer == 0) {
            run_host(host, stmt->otherwise);
        }
    }
}

void profile_append(GString *out, const char *indent, Module *module, GHashTable *values,
                    const char *const *labels)
{
    run_host(&(Host){ module, values, labels, indent, out, 0 }, module_entry(module)->body);
}
