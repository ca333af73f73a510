#include "support/examined_host.hpp"

namespace lab {
namespace {

// Lockdown cannot be undone and closes the lab's own controls, so this gets a guest to itself.
using Lockdown = LabTest;

TEST_F(Lockdown, MakesDebugfsUnreadableWithThatCause) {
  const Nic port = plug("mlx5 hold=fwctl netdev=eth1" + kWrongValues);
  plug("mlx5 netdev=eth2 cnp_dscp=10");
  write_file("/sys/kernel/security/lockdown", "integrity");
  write_profile(gpu_profile());
  const Outcome outcome = qosd("--once --json");
  EXPECT_TRUE(exits(outcome, 2));
  EXPECT_EQ(Report(outcome.out).setting("eth1", "cnp_dscp", "status"), "unreadable");
  EXPECT_TRUE(contains(Report(outcome.out).setting("eth1", "cnp_dscp", "reason"), "lockdown"));
  EXPECT_TRUE(port.has("pfc=0x20 trust_dscp=1 cm_tos=160 cnp_dscp=10"));
  EXPECT_TRUE(Examined().finds("warning lockdown eth1:", "cnp_dscp"));

  write_profile(gpu_profile("optional: cnp"));
  EXPECT_TRUE(exits(qosd("--query"), 0));
  EXPECT_TRUE(Examined().passes("lockdown"));

  write_profile("groups: {gpu: {nics: eth2, rdma: {priority: 5}}}");
  EXPECT_EQ(Report(qosd("--query --json").out).setting("eth2", "cnp_dscp", "actual"),
            has_fwctl() ? "10" : "null");
}

}  // namespace
}  // namespace lab
