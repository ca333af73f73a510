#include "engine_test.hpp"

namespace rdma_qos {
namespace {

using testing::HasSubstr;

class Names : public EngineTest {
 protected:
  FakePort& plug(const std::string& link, const std::string& rdma_device) {
    FakePort& port = kernel_.plug(link);
    port.rdma.name = rdma_device;
    kernel_.reset_rdma_device(port);
    return port;
  }

  static std::string group(const std::string& keys) {
    return "groups: {gpu: {" + with_rdma(keys) + "}}";
  }
};

TEST_F(Names, APortWaitsForAsLongAsUdevHasItInHand) {
  kernel_.set_udev(true);
  FakePort& managed = plug("eth0", "mlx5_0");
  FakePort& excluded = plug("eth1", "mlx5_1");
  managed.is_named = excluded.is_named = false;
  start(group("nics: all, exclude: ens9"));
  EXPECT_FALSE(daemon_->is_ready());
  run_for(2min);
  EXPECT_TRUE(daemon_->is_ready()) << "the network managers wait only so long";
  EXPECT_EQ(managed.writes + excluded.writes, 0);

  excluded.state.link.name = "ens9";
  managed.is_named = excluded.is_named = true;
  kernel_.set_udev(false);
  run_for(2s);
  EXPECT_TRUE(is_lossless(managed));
  EXPECT_EQ(excluded.writes, 0);
}

TEST_F(Names, AQueueThatADeadUdevLeftHoldsNothing) {
  kernel_.set_udev(true);
  kernel_.remove_files("/run/systemd");
  FakePort& port = plug("eth0", "mlx5_0");
  port.is_named = false;
  start(group("nics: all"));
  run_for(2s);
  EXPECT_TRUE(is_lossless(port));
}

TEST_F(Names, TheStartWaitsForAPortThatUdevMayYetGiveTheProfilesName) {
  kernel_.set_udev(true);
  FakePort& port = plug("eth0", "rocep0s8");
  port.is_named = false;
  start(group("nics: ens8"));
  EXPECT_FALSE(daemon_->is_ready());
  port.state.link.name = "ens8";
  port.is_named = true;
  kernel_.add_vendor_files(port);
  run_for(2s);
  EXPECT_TRUE(daemon_->is_ready()) << "the rest of udev's queue is not ours";
  EXPECT_TRUE(is_lossless(port));
}

TEST_F(Names, AnExcludeThatARenameHasVoidedLeavesThePortsThatItMayMeanAlone) {
  const FakePort& port = plug("ens8", "rocep0s8");
  const FakePort& vf = kernel_.plug("ens8v0", "mlx5_core", &port);
  for (const char* item : {"mlx5_1", "'mlx5_[12]'", "mlx5_bond_0", "eth1"}) {
    const Report report = pass(group(std::string("nics: all, exclude: ") + item), {.write = true});
    const Condition& condition = report.nics.at(0).condition;
    EXPECT_EQ(condition.status, Status::kFailed) << item;
    EXPECT_THAT(condition.remedy,
                HasSubstr(item[0] == 'e' ? "ens8 at 0000:01:00.0" : "rocep0s8 at 0000:01:00.0"));
    EXPECT_EQ(port.writes + vf.writes, 0) << item;
  }
}

TEST_F(Names, AnExcludeMayRightlyMatchNothing) {
  plug("eth0", "mlx5_0");
  plug("ens9", "rocep0s9").function.driver = "acme";
  for (const char* items : {"mlx5_7", "mgmt0", "bnxt_re0", "[eth5, ens9]"}) {
    const Report report = pass(group(std::string("nics: all, exclude: ") + items), {});
    EXPECT_EQ(report.nics.at(0).condition.status, Status::kOk) << items;
  }
}

TEST_F(Names, AMissingNicIsToldThePresentNames) {
  plug("ens8", "rocep0s8");
  EXPECT_THAT(pass(group("nics: mlx5_0"), {}).nics.back().condition.remedy,
              HasSubstr("rocep0s8 at 0000:01:00.0"));
  EXPECT_THAT(pass(group("nics: 'mlx5_*'"), {}).groups.at(0).condition.remedy,
              HasSubstr("rocep0s8 at 0000:01:00.0"));
}

}  // namespace
}  // namespace rdma_qos
