// A driver refuses a write in the status byte of a reply whose ACK says success.
#include "support/example_host.hpp"

namespace lab {
namespace {

using RefusedWrite = LabTest;

TEST_F(RefusedWrite, FailsThatSettingAndHoldsUpNothingElse) {
  const ExampleHost host;
  host.eth1.control("refuse register=PFCC");
  write_profile(kExampleProfile);

  const Outcome once = qosd("--once --json");
  ASSERT_TRUE(exits(once, 1));
  const Report report(once.out);
  EXPECT_EQ(report.top("in_sync"), "false");
  EXPECT_EQ(report.setting("eth1", "pfc", "status"), "failed");
  EXPECT_NE(report.setting("eth1", "pfc", "reason"), "(absent)");
  EXPECT_EQ(report.nic("eth2", "status"), "ok");
  EXPECT_TRUE(host.eth1.has(kDscpTrust + "pfc=0x81 cnp_dscp=48 cm_tos=160"));
  EXPECT_TRUE(host.eth2.has(kGpuValues));
  EXPECT_TRUE(host.eno1.has(kStorageValues));
  EXPECT_TRUE(host.eno2.has(kStorageValues));
}

TEST_F(RefusedWrite, TheDaemonServesTheOtherPortsAndRecovers) {
  const ExampleHost host;
  host.eth1.control("refuse");
  write_profile("check_interval: 2s\n" + kExampleProfile);
  unit::start();
  EXPECT_TRUE(host.eth2.reaches(kGpuValues));
  EXPECT_TRUE(host.eno2.reaches(kStorageValues));
  ASSERT_GT(host.eth1.value("faults"), 0);

  host.eth1.control("heal");
  EXPECT_TRUE(eventually([&] { return host.is_configured(); }, 90s));
}

TEST_F(RefusedWrite, AWriteThatDoesNotStickIsFailedToo) {
  const Nic port = plug_wrong_port("eth1", "mlx5_0");
  port.control("ignore register=CONG_PARAMS");
  write_profile(gpu_profile());
  const Outcome once = qosd("--once --json");
  EXPECT_TRUE(exits(once, 1));
  EXPECT_EQ(Report(once.out).setting("eth1", "cnp_dscp", "status"), "failed");
}

TEST_F(RefusedWrite, AfterARefusedDscpEntryTheDaemonEndsTrustingDscp) {
  const Nic port = plug_wrong_port("eth1", "mlx5_0");
  port.control("refuse register=QPDPM skip=2 count=1");
  write_profile("check_interval: 2s\ngroups: {gpu: {nics: eth1, rdma: {priority: 5}}}");
  unit::start();
  EXPECT_TRUE(port.reaches(kGpuValues + " faults=1"));
}

// The table is full here, so adding entries again would make it look right under PCP trust.
TEST_F(RefusedWrite, TheNextProcessRemembersARefusedDscpEntry) {
  const Nic port = plug_wrong_port("eth1", "mlx5_0");
  write_profile(gpu_profile());
  ASSERT_TRUE(exits(qosd("--once"), 0));

  port.control("refuse register=QPDPM");
  write_profile(gpu_profile("dscp_map: {46: 6}"));
  ASSERT_TRUE(exits(qosd("--once"), 1));
  ASSERT_TRUE(port.has("trust_dscp=0"));
  port.control("heal");

  write_profile(gpu_profile());
  EXPECT_TRUE(exits(qosd("--query"), 1));
  EXPECT_TRUE(exits(qosd("--once"), 0));
  EXPECT_TRUE(port.has(kGpuValues));
}

}  // namespace
}  // namespace lab
