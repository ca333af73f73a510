// The kernel's own mlx5 driver has no ecn/ and no traffic_class.
// These cards have no fwctl, through which ECN could be read.
#include "support/example_host.hpp"

namespace lab {
namespace {

using InboxDriver = LabTest;

TEST_F(InboxDriver, AppliesWhatItHasAndNamesWhatItLacks) {
  const Nic port = plug("mlx5 hold=fwctl netdev=eth1 rdma=mlx5_0" + kWrongValues);
  write_profile(gpu_profile());
  start_and_settle();
  EXPECT_TRUE(port.has(kInboxGpuValues + "bounces=1"));

  const Outcome query = qosd("--query --json");
  ASSERT_TRUE(exits(query, 0));
  const Report report(query.out);
  for (const char* setting : {"trust", "dscp_map", "pfc", "cnp_dscp", "cma_roce_tos"}) {
    EXPECT_EQ(report.setting("eth1", setting, "status"), "ok") << setting;
  }
  for (const char* setting : {"ecn_np", "ecn_rp", "force_tos"}) {
    EXPECT_EQ(report.setting("eth1", setting, "status"), "unsupported") << setting;
    EXPECT_NE(report.setting("eth1", setting, "reason"), "(absent)") << setting;
    EXPECT_NE(report.setting("eth1", setting, "reason"), "") << setting;
  }
  EXPECT_TRUE(exits(qosd("--query"), 0));
}

TEST_F(InboxDriver, AnUnsupportedSettingCountsOnceTheProfileSpellsItOut) {
  const Nic port = plug("mlx5 hold=fwctl netdev=eth1" + kWrongValues);
  write_profile(gpu_profile("force_tos: true"));
  EXPECT_TRUE(exits(qosd("--once"), 1));
  EXPECT_TRUE(port.has(kInboxGpuValues));

  write_profile(gpu_profile("force_tos: true, optional: [force_tos]"));
  EXPECT_TRUE(exits(qosd("--query"), 0));
}

}  // namespace
}  // namespace lab
