/* The limits of control groups, on made-up trees. */
#include "harness/platform/cgroup.h"
#include "tests/support.h"

#include <math.h>

static void test_a_parent_s_limits_hold_in_version_2(void)
{
    scratch_write("v2/proc/self/cgroup", "0::/job/step/task\n");
    scratch_write("v2/sys/fs/cgroup/job/step/task/memory.max", "max\n");
    scratch_write("v2/sys/fs/cgroup/job/step/task/cpu.max", "max 100000\n");
    CU_ASSERT(isinf(cgroup_free_bytes(scratch_path("v2"))) &&
              isinf(cgroup_cores(scratch_path("v2"))));

    scratch_write("v2/sys/fs/cgroup/job/step/memory.max", "9000\n");
    scratch_write("v2/sys/fs/cgroup/job/step/cpu.max", "800000 100000\n");
    scratch_write("v2/sys/fs/cgroup/job/memory.max", "10000\n");
    scratch_write("v2/sys/fs/cgroup/job/memory.current", "5000\n");
    scratch_write("v2/sys/fs/cgroup/job/memory.stat",
                  "anon 2000\ninactive_file 2500\nactive_file 500\n");
    scratch_write("v2/sys/fs/cgroup/job/cpu.max", "125000 50000\n");
    CU_ASSERT(cgroup_free_bytes(scratch_path("v2")) == 8000);
    CU_ASSERT(cgroup_cores(scratch_path("v2")) == 2.5);
}

static void test_a_container_sees_its_own_group_at_the_top_in_version_1(void)
{
    scratch_write("v1/proc/self/cgroup",
                  "5:cpuset:/a\n4:cpu,cpuacct:/docker/1\n3:memory:/docker/1\n");
    scratch_write("v1/sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
    scratch_write("v1/sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
    scratch_write("v1/sys/fs/cgroup/memory/memory.limit_in_bytes", "4096\n");
    CU_ASSERT(isinf(cgroup_cores(scratch_path("v1"))));
    CU_ASSERT(cgroup_free_bytes(scratch_path("v1")) == 4096);

    scratch_write("v1/sys/fs/cgroup/cpu/cpu.cfs_quota_us", "300000\n");
    CU_ASSERT(cgroup_cores(scratch_path("v1")) == 3);
}

SUITE(cgroup, TEST(test_a_parent_s_limits_hold_in_version_2),
      TEST(test_a_container_sees_its_own_group_at_the_top_in_version_1));
