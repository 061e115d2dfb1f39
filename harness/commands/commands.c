/* The table of subcommands, which dispatch and the help both read. */
#include "harness/commands/commands.h"
#include "harness/base/error.h"
#include "harness/base/process.h"
#include "harness/options/options.h"

typedef struct {
    const char *name;
    const char *operands;
    const char *summary;
    const char *example;
    ExitStatus (*run)(Invocation *invocation, GError **error);
    enum {
        ENDS_AT_ONCE, /* on an interrupt */
        TIDIES_UP,    /* it runs foreign code, which it must stop, and may have results to keep */
    } manner;
} Command;

static const Command commands[] = {
    { "run", "WORK...", "Check and time workloads, suites or C files, and print a table",
      "run mine.c --variant serial,threads,omp --size 1000", cmd_run, TIDIES_UP },
    { "check", "WORK...", "Check results only, by default at awkward, unequal sizes",
      "check core --variant omp,./mine.ini:tile=32", cmd_check, TIDIES_UP },
    { "sweep", "WORK... --from N --to N", "Find the sizes from which variants beat a baseline",
      "sweep sudoku matmul --variant opencl,omp --from 16 --to 1024", cmd_sweep, TIDIES_UP },
    { "gate", "WORK...", "Measure a base and a candidate in turns, and fail on a regression",
      "gate core --variant ./mine.ini --base-ref main --prepare make", cmd_gate, TIDIES_UP },
    { "meter", "-- COMMAND...", "Run any command once, and show its launches, bytes and phases",
      "meter --out out/mine -- ./mine 1000", cmd_meter, ENDS_AT_ONCE },
    { "calibrate", "DIR", "Replay gates from the pairs that one recorded, for their error rates",
      "calibrate out/pool --slowdown 0,7,15", cmd_calibrate, ENDS_AT_ONCE },
    { "translate", "FILE [-- COMPILER FLAGS]", "Translate source to source, for use in any build",
      "translate --variant omp heat.c -o heat-opencl.c -- -Iinclude", cmd_translate, TIDIES_UP },
    { "explain", "FILE [-- COMPILER FLAGS]",
      "Say what a translator offloads, and what it moves where", "explain --variant omp heat.c",
      cmd_explain, TIDIES_UP },
    { "cc", "COMPILER ARGUMENTS...",
      "Stand in for the C compiler in a build, and translate its files",
      "cc --variant omp -O2 -fopenmp -c heat.c", cmd_cc, TIDIES_UP },
    { "c++", "COMPILER ARGUMENTS...", "Likewise for the C++ compiler",
      "c++ --variant omp --compiler g++-12 -O2 -fopenmp heat.cpp -o heat", cmd_cxx, TIDIES_UP },
    { "loops", "[DIR]", "List what became of each loop in a build through cc or c++", "loops build",
      cmd_loops, ENDS_AT_ONCE },
    { "plot", "DIR", "Draw the results in a folder",
      "plot out/today --kind speedup --baseline polly --width one -o speedup.pdf", cmd_plot,
      ENDS_AT_ONCE },
    { "report", "DIR", "Write the results in a folder as one HTML page", "report out/today",
      cmd_report, ENDS_AT_ONCE },
    { "compare", "A B | DIR A B", "Compare two folders, or two variants in one",
      "compare out/yesterday out/today", cmd_compare, ENDS_AT_ONCE },
    { "history", "DIR...", "Draw times over commits, and point out where they changed",
      "history out/nightly-* --baseline serial -o trend.pdf", cmd_history, ENDS_AT_ONCE },
    { "export", "DIR", "Write results in another tool's format",
      "export out/today --format latex -o table.tex", cmd_export, ENDS_AT_ONCE },
    { "merge", "DIR... --out DIR", "Join the shards of a campaign, or any folders",
      "merge out/shard-* --out out/all", cmd_merge, ENDS_AT_ONCE },
    { "paper", "NAME|FILE|all [-- FLAGS]",
      "Run a paper's experiments, and write its figures, tables and report",
      "paper cornwall --quick", cmd_paper, TIDIES_UP },
    { "visit", "[-- FLAGS]", "Check, measure and sweep for some minutes, and write one archive",
      "visit --minutes 9 --out h100", cmd_visit, TIDIES_UP },
    { "fuzz", "--variant LIST",
      "Check a translator on generated programs, and shrink those that fail",
      "fuzz --variant ./mine.ini,omp:shape=gpu --programs 500 --seed 7", cmd_fuzz, TIDIES_UP },
    { "list", "[workloads|suites|variants|papers]",
      "List the workloads, suites, variants and papers", "list variants", cmd_list, ENDS_AT_ONCE },
    { "devices", "", "List the OpenCL devices and what they can do", "devices --device pocl",
      cmd_devices, TIDIES_UP },
};

void commands_print_usage(FILE *stream)
{
    fputs("Usage: breakeven COMMAND [OPTION...]\n\n"
          "Is a translated loop right, how fast is it, where does its time go,\n"
          "and from what size does it pay?\n\n",
          stream);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        fprintf(stream, "  %-11s%s\n", commands[i].name, commands[i].summary);
    }
    fprintf(stream, "\nExample:\n  breakeven %s\n\n'breakeven COMMAND --help' lists the options.\n",
            commands[0].example);
}

static const Command *command_find(const char *name, GError **error)
{
    g_autoptr(GPtrArray) known = g_ptr_array_new();

    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        if (g_str_equal(commands[i].name, name)) {
            return &commands[i];
        }
        g_ptr_array_add(known, (char *)commands[i].name);
    }
    harness_fail_unknown(error, "command", name, known);
    return NULL;
}

static ExitStatus run(const Command *command, char **argv, GError **error)
{
    g_autofree char *name = g_strconcat("breakeven ", command->name, NULL);
    g_autofree char *example = g_strdup_printf("Example:\n  breakeven %s\n", command->example);
    g_autoptr(GOptionContext) context = g_option_context_new(command->operands);
    g_autoptr(GPtrArray) flags = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) typed = g_string_new(NULL);

    for (char **word = argv; *word != NULL; word++) {
        shell_append(typed, *word);
    }
    if (command->manner == TIDIES_UP) {
        process_catch_interrupts();
    }
    g_set_prgname(name);
    g_option_context_set_summary(context, command->summary);
    g_option_context_set_description(context, example);
    Invocation invocation = { context, g_strdupv(argv + 1), NULL, typed->str, argv, flags };

    g_ptr_array_add(flags, g_strdup("--help"));
    ExitStatus status = command->run(&invocation, error);
    g_strfreev(invocation.words);
    g_strfreev(invocation.rest);
    return status;
}

ExitStatus commands_run(char **argv, GError **error)
{
    const Command *command = command_find(argv[1], error);

    return command != NULL ? run(command, argv, error) : EXIT_USAGE;
}
