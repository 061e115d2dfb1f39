/* launches.h: changes a kernel together with its launch. Each kernel has one, after pass_outline().
 */
#pragma once

#include "translators/core/ir/ir.h"

typedef struct {
    Module *module;
    Stmt *spread; /* declares the number of work-items */
    Stmt *launch;
    Function *kernel;
    GPtrArray *arguments;
    Block *before; /* what the host is to do around the launch */
    Block *after;
} LaunchSite;

/* Offers each launch to `edit`, which returns whether it changed anything, as this does. */
bool launches_edit(Module *module, bool (*edit)(LaunchSite *site));

/* Passes a variable of the host's, and returns the kernel's parameter for it. */
Var *launch_add_argument(LaunchSite *site, Var *var);

/* Does so with new device memory, of `n_rows` times `count` elements. */
Var *launch_add_scratch(LaunchSite *site, const char *hint, Type type, const Expr *n_rows,
                        const Expr *count);

/* Says that each work-item needs `count` more elements of it, so that there may have to be fewer.
 */
void launch_reserve(const LaunchSite *site, Type type, const Expr *count);

/* Returns the host's variable for one of the kernel's parameters, or an expression in those. */
Var *launch_host_var(const LaunchSite *site, const Var *param);
const Expr *launch_host_value(const LaunchSite *site, const Expr *expr);
