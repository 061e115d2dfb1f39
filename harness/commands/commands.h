/* commands.h: the subcommands. Results go to stdout, and everything else to stderr. */
#pragma once

#include "harness/options/invocation.h"

/* Runs the subcommand that `argv[1]` names. */
ExitStatus commands_run(char **argv, GError **error);
void commands_print_usage(FILE *stream);

/* Each may set `error`, which main() prints. */
ExitStatus cmd_list(Invocation *invocation, GError **error);
ExitStatus cmd_devices(Invocation *invocation, GError **error);
ExitStatus cmd_run(Invocation *invocation, GError **error);
ExitStatus cmd_check(Invocation *invocation, GError **error);
ExitStatus cmd_sweep(Invocation *invocation, GError **error);
ExitStatus cmd_meter(Invocation *invocation, GError **error);
ExitStatus cmd_translate(Invocation *invocation, GError **error);
ExitStatus cmd_explain(Invocation *invocation, GError **error);
ExitStatus cmd_cc(Invocation *invocation, GError **error);
ExitStatus cmd_cxx(Invocation *invocation, GError **error);
ExitStatus cmd_loops(Invocation *invocation, GError **error);
ExitStatus cmd_plot(Invocation *invocation, GError **error);
ExitStatus cmd_report(Invocation *invocation, GError **error);
ExitStatus cmd_compare(Invocation *invocation, GError **error);
ExitStatus cmd_gate(Invocation *invocation, GError **error);
ExitStatus cmd_calibrate(Invocation *invocation, GError **error);
ExitStatus cmd_history(Invocation *invocation, GError **error);
ExitStatus cmd_export(Invocation *invocation, GError **error);
ExitStatus cmd_merge(Invocation *invocation, GError **error);
ExitStatus cmd_fuzz(Invocation *invocation, GError **error);
ExitStatus cmd_paper(Invocation *invocation, GError **error);
ExitStatus cmd_visit(Invocation *invocation, GError **error);
