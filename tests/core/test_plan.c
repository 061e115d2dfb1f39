/* Plans for random programs, each run many times on a model of two memories. */
#include "tests/support.h"
#include "translators/core/offload/plan.h"

typedef struct {
    GRand *random;
    bool is_current[2]; /* on the host, and on the device */
    int n_faults;
    int n_transfers;
} Machine;

static void grow(GRand *random, Step *parent, int depth)
{
    static const unsigned uses[] = { 0, USE_READS, USE_WRITES, USE_READS | USE_WRITES,
                                     USE_WRITES | USE_REPLACES };
    Step *step = step_add(
        parent, g_rand_int_range(random, 0, depth > 0 ? STEP_LOOP + 1 : STEP_KERNEL + 1), NULL);

    if (step->kind <= STEP_KERNEL) {
        step_mark(
            step, 1,
            uses[g_rand_int_range(random, 0, G_N_ELEMENTS(uses) - (step->kind == STEP_HOST))]);
        return;
    }
    step->has_jumps = step->kind == STEP_LOOP && g_rand_boolean(random);
    for (int count = g_rand_int_range(random, 1, step->kind == STEP_BRANCH ? 3 : 5); count > 0;
         count--) {
        grow(random, step, depth - 1);
    }
}

static void transfer(Machine *machine, const Step *step, StepMark mark)
{
    int to = mark == PLAN_UPLOAD;

    if (step_marks(step, 1) & mark) {
        machine->n_faults += !machine->is_current[1 - to];
        machine->n_transfers++;
        machine->is_current[to] = true;
    }
}

static void execute(Machine *machine, const Step *step, bool may_skip)
{
    unsigned uses = step_marks(step, 1);
    int side = step->kind == STEP_KERNEL;
    int n_children = (int)step->children->len;

    transfer(machine, step, PLAN_DOWNLOAD);
    if (uses & (USE_READS | USE_WRITES)) {
        machine->n_faults += !machine->is_current[side] && !(uses & USE_REPLACES);
        machine->is_current[side] = true;
        machine->is_current[1 - side] &= !(uses & USE_WRITES);
    }
    int chosen = step->kind == STEP_BRANCH ? g_rand_int_range(machine->random, 0, 2) : -1;

    for (int turns = step->kind == STEP_LOOP ? g_rand_int_range(machine->random, 0, 4) : 1;
         turns > 0; turns--) {
        for (int i = 0; i < n_children; i++) {
            if ((chosen < 0 || chosen == i) &&
                !((may_skip || step->has_jumps) && g_rand_int_range(machine->random, 0, 3) == 0)) {
                execute(machine, step->children->pdata[i], may_skip || step->has_jumps);
            }
        }
    }
    transfer(machine, step, PLAN_UPLOAD);
}

static void test_no_path_finds_a_stale_copy(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    Machine machine = { .random = random };

    for (int trial = 0; trial < 3000; trial++) {
        g_autoptr(Step) root = step_add(NULL, STEP_SEQUENCE, NULL);

        step_mark(step_add(root, STEP_HOST, NULL), 1, USE_WRITES);
        for (int i = 0; i < 3; i++) {
            grow(random, root, 3);
        }
        step_mark(step_add(root, STEP_HOST, NULL), 1, g_rand_boolean(random) ? USE_READS : 0);
        plan_object(root, 1);
        for (int run = 0; run < 10; run++) {
            machine.is_current[0] = true;
            machine.is_current[1] = false;
            execute(&machine, root, false);
        }
    }
    CU_ASSERT(machine.n_faults == 0 && machine.n_transfers > 10000);
}

/* The paper's Figures 2 and 3, with a kernel for another object in the host's loops. */
static void test_transfers_leave_loops_that_do_not_need_them(void)
{
    g_autoptr(Step) root = step_add(NULL, STEP_SEQUENCE, NULL);
    Step *writing = step_add(root, STEP_LOOP, NULL);
    Step *kernel = step_add(step_add(root, STEP_LOOP, NULL), STEP_KERNEL, NULL);
    Step *reading = step_add(root, STEP_LOOP, NULL);
    Step *write = step_add(writing, STEP_HOST, NULL);
    Step *read = step_add(reading, STEP_HOST, NULL);

    step_mark(step_add(writing, STEP_KERNEL, NULL), 2, USE_WRITES);
    step_mark(write, 1, USE_WRITES);
    step_mark(kernel, 1, USE_READS | USE_WRITES);
    step_mark(read, 1, USE_READS);
    plan_object(root, 1);
    CU_ASSERT(step_marks(writing, 1) == PLAN_UPLOAD && step_marks(write, 1) == USE_WRITES);
    CU_ASSERT(step_marks(reading, 1) == PLAN_DOWNLOAD && step_marks(read, 1) == USE_READS);
}

SUITE(plan, TEST(test_no_path_finds_a_stale_copy),
      TEST(test_transfers_leave_loops_that_do_not_need_them));
