#include <unistd.h>

#include "support/example_host.hpp"
#include "support/queue_pairs.hpp"

namespace lab {
namespace {

using UnderLoad = LabTest;

const std::string kCautionId = "9d4be2a7613f4f0c8b5e27c9a0d6f318";

void move_to(int priority, const std::string& moment, const std::string& nics = "eth1") {
  write_profile(kNoPeriodicCheck + "groups: {gpu: {nics: " + nics + ", rdma: {priority: " +
                std::to_string(priority) + "}, disruptive_changes: " + moment + "}}");
}

long time_of(const Nic& port, const std::string& key, long value) {
  for (const Change& change : port.history()) {
    if (change.key == key && change.value == value) {
      return change.time_ns;
    }
  }
  throw std::runtime_error(key + " never became " + std::to_string(value));
}

TEST_F(UnderLoad, AMoveIsOneBounceWithPfcFirstAndSaysWhomItLeavesBehind) {
  const Nic port = configured_port();
  const Nic vf = plug_vf(port, "netdev=vf1 rdma=mlx5_9");
  ASSERT_TRUE(vf.reaches("cm_tos=160"));
  const QueuePairs job("mlx5_0", 3);
  port.control("clear");
  move_to(3, "now");
  EXPECT_TRUE(contains(Report(qosd("--dry-run --json").out).nic("eth1", "cautions"),
                       "in use by system_tests"));
  EXPECT_TRUE(contains(qosd("--dry-run").out,
                       "eth1: caution: the change leaves connections on priority 5"));

  ASSERT_TRUE(exits(unit::systemctl("reload"), 0));
  EXPECT_TRUE(port.has("pfc=0x08 cm_tos=96 traffic_class=96 remarked_class=96 bounces=1"));
  EXPECT_LT(time_of(port, "pfc", 0x08), time_of(port, "cm_tos", 96));
  EXPECT_LT(time_of(port, "pfc", 0x08), time_of(vf, "cm_tos", 96));
  journal_.catch_up();
  EXPECT_TRUE(contains(journal_.entries({{"MESSAGE_ID", kCautionId}}).at(0)["MESSAGE"],
                       "in use by system_tests"));
}

TEST_F(UnderLoad, ARefusedPfcLeavesTheClassAlone) {
  const Nic port = configured_port();
  port.control("refuse register=PFCC");
  move_to(3, "now");
  EXPECT_TRUE(exits(qosd("--once"), 1));
  EXPECT_TRUE(port.has("pfc=0x20 cm_tos=160 traffic_class=160"));
  EXPECT_EQ(port.values_ever_written("cm_tos"), std::set<long>{160});
}

TEST_F(UnderLoad, WhenIdleWaitsForAQueuePairOnAVf) {
  const Nic port = configured_port();
  const Nic vf = plug_vf(port, "netdev=vf1 rdma=mlx5_9");
  ASSERT_TRUE(vf.reaches("cm_tos=160"));
  {
    const QueuePairs job("mlx5_9");
    move_to(3, "when_idle");
    ASSERT_TRUE(exits(unit::systemctl("reload"), 0));
    ASSERT_TRUE(goes_quiet());
    EXPECT_TRUE(port.has("pfc=0x20 cm_tos=160"));
    EXPECT_TRUE(vf.has("cm_tos=160"));
    EXPECT_TRUE(contains(Report(qosd("--query --json").out).setting("eth1", "pfc", "reason"),
                         "system_tests (pid " + std::to_string(getpid()) + ") on mlx5_9"));
  }
  EXPECT_TRUE(port.reaches("pfc=0x08 cm_tos=96"));
  EXPECT_TRUE(vf.reaches("cm_tos=96"));
}

TEST_F(UnderLoad, APortInUseIsHeldAtTheFirstStartUntilNow) {
  const Nic port = plug_wrong_port("eth1", "mlx5_0");
  const QueuePairs job("mlx5_0");
  move_to(5, "when_down");
  unit::start_without_waiting();
  ASSERT_TRUE(port.reaches("cnp_dscp=48"));
  ASSERT_TRUE(goes_quiet());
  EXPECT_TRUE(port.has("pfc=0x81 bounces=0"));
  EXPECT_TRUE(exits(qosd("--once --now"), 0));
  EXPECT_TRUE(port.has(kGpuValues));
}

TEST_F(UnderLoad, ByDefaultAJobIsNeitherBouncedNorRemarkedEvenIfItsQueuePairsAreNotListed) {
  const Nic port = plug("mlx5 vendor=1 netdev=eth1 rdma=mlx5_0");
  write_profile(kNoPeriodicCheck + "groups: {gpu: {nics: all, rdma: {priority: 3, dscp: 26}}}");
  {
    const QueuePairs devx_job("mlx5_0", 0);
    {
      const QueuePairs job("mlx5_0");
      ASSERT_TRUE(exits(unit::systemctl("start"), 0));
      EXPECT_TRUE(contains(qosd("--health").out, "WARN eth1: lossy, change held by system_tests"));
    }
    EXPECT_EQ(Report(qosd("--once --json").out).top("held"), "true");
    EXPECT_TRUE(
        port.has("pfc=0 rx_pause=1 cm_tos=104 traffic_class=-1 remarked_class=-1 bounces=0"));
  }
  EXPECT_TRUE(port.reaches("pfc=0x08 traffic_class=104 bounces=1"));
}

TEST_F(UnderLoad, AHeldPortIsRepairedAndGivesUsersItsOldClassAndRestoreWaits) {
  // A wrong port has both PFC and global pause, which no write can bring back.
  const Nic port = plug("mlx5 vendor=1 netdev=eth1 rdma=mlx5_0");
  write_profile(gpu_profile());
  start_and_settle();
  const QueuePairs job("mlx5_0");
  port.control("set pfc=0");
  port.control("link_event");
  ASSERT_TRUE(port.reaches("pfc=0x20"));
  move_to(3, "when_idle");
  ASSERT_TRUE(exits(unit::systemctl("reload"), 0));
  EXPECT_TRUE(contains(qosd("--env", {.as_nobody = true}).out, "NCCL_IB_TC=160"));

  unit::systemctl("stop");
  port.control("clear");
  EXPECT_TRUE(exits(qosd("--restore"), 1));
  EXPECT_TRUE(port.has("pfc=0x20 cm_tos=160 traffic_class=160 bounces=0"));
  EXPECT_TRUE(exits(qosd("--restore --now"), 0));
}

TEST_F(UnderLoad, ASocketDirectFunctionAndAVfOfAVirtualMachineHold) {
  const Nic port = configured_port();
  const auto holder = [] { return Report(qosd("--once --json").out).nic("eth1", "held_by"); };
  plug_beside(port, "mlx5_no_netdev rdma=mlx5_8");
  move_to(3, "when_idle");
  unit::systemctl("stop");
  {
    const QueuePairs job("mlx5_8");
    EXPECT_TRUE(contains(holder(), "on mlx5_8"));
  }
  const Nic vf = plug_vf(port, "unbound");
  const std::string device = "/sys/bus/pci/devices/" + vf.address();
  must("modprobe pci-stub");
  write_file(device + "/driver_override", "pci-stub");
  write_file("/sys/bus/pci/drivers_probe", vf.address());
  EXPECT_TRUE(contains(holder(), vf.address() + ", which is bound to pci-stub"));
  EXPECT_TRUE(port.has("pfc=0x20"));
  write_file(device + "/driver/unbind", vf.address());
  EXPECT_TRUE(exits(qosd("--once"), 0));
}

TEST_F(UnderLoad, AListenerHoldsThePortOfItsAddressAndOneOnAllAddressesHoldsNone) {
  const Nic port = configured_port();
  must("modprobe rdma_ucm");
  must("ip address add 192.0.2.1/24 dev eth1");
  const Listener everywhere("0.0.0.0", 4421);
  {
    const Listener target("192.0.2.1", 4420);
    move_to(3, "when_idle");
    ASSERT_TRUE(exits(unit::systemctl("reload"), 0));
    EXPECT_TRUE(port.has("pfc=0x20"));
  }
  EXPECT_TRUE(port.reaches("pfc=0x08"));
}

TEST_F(UnderLoad, DuringAHoldAPodAndALostPortGetTheOldClassAndChecksQueryNoQueuePair) {
  must("rdma system set netns exclusive");
  const Nic port = configured_port();
  const Nic vf = plug_vf(port, "netdev=vf1 rdma=mlx5_9");
  ASSERT_TRUE(vf.reaches("cm_tos=160"));
  const QueuePairs job("mlx5_0", 300);
  move_to(3, "when_idle");
  port.control("clear");
  ASSERT_TRUE(exits(unit::systemctl("reload"), 0));
  EXPECT_LT(port.reads(), 300);

  must("ip netns add pod");
  must("rdma dev set mlx5_9 netns pod");
  EXPECT_TRUE(vf.reaches("cm_tos=160"));
  port.control("forget");
  port.control("link_event");
  EXPECT_TRUE(port.reaches(kDscpTrust + "pfc=0x20 rx_pause=0 cm_tos=160 traffic_class=160"));
}

TEST_F(UnderLoad, NewVlansAreNoFight) {
  plug("mlx5 vendor=1 netdev=eth1");
  write_profile(kNoPeriodicCheck +
                "groups: {gpu: {nics: eth1, rdma: {priority: 3, dscp: 26}, trust: pcp, "
                "vlan_priority: true}}");
  unit::start();
  for (int number = 1; number <= 8; ++number) {
    const std::string name = "v" + std::to_string(number);
    must("ip link add link eth1 name " + name + " up type vlan id " + std::to_string(number));
    ASSERT_TRUE(eventually([&] {
      return contains(read_file("/proc/net/vlan/" + name), "mappings: 2:3");
    })) << name;
  }
  EXPECT_TRUE(exits(qosd("--query"), 0));
}

TEST_F(UnderLoad, TheKernelsManagementQueuePairHoldsNothing) {
  const Nic port = plug("generic netdev=eth1 hold=rdma");
  must("rdma link add rxe1 type rxe netdev eth1");
  ASSERT_TRUE(contains(must("rdma resource show qp"), "GSI"));
  move_to(5, "when_idle, optional: [ecn, cnp]");
  qosd("--once");
  EXPECT_TRUE(port.has("pfc=0x20"));
  must("rdma link delete rxe1");
}

class LagUnderLoad : public LabTest {
 protected:
  void SetUp() override {
    LabTest::SetUp();
    first_ = plug_wrong_port("eth1", "mlx5_0");
    second_ = plug_wrong_port("eth2", "mlx5_1");
    must("ip link add bond7 up type bond mode active-backup miimon 100");
    for (const std::string port : {"eth1", "eth2"}) {
      must("ip link set " + port + " down");
      must("ip link set " + port + " master bond7");
    }
    first_.control("lag peer=" + second_.address());
    move_to(5, "now", "bond7");
    start_and_settle();
    ASSERT_TRUE(second_.reaches("pfc=0x20 carrier=1"));
    first_.control("clear");
    second_.control("clear");
  }

  Nic first_{""};
  Nic second_{""};
};

TEST_F(LagUnderLoad, EachMemberBouncesOnceAndTheClassFollowsTheLast) {
  move_to(3, "when_idle", "bond7");
  ASSERT_TRUE(exits(unit::systemctl("reload"), 0));
  for (const Nic& member : {first_, second_}) {
    EXPECT_TRUE(member.has("pfc=0x08 bounces=1"));
    EXPECT_LT(time_of(member, "pfc", 0x08), time_of(first_, "cm_tos", 96));
  }
}

TEST_F(LagUnderLoad, TheLastLiveMemberIsSpared) {
  // Or else the pulled cable would pass for our own bounce of a moment ago.
  remove_tree("/run/rdma-qosd/" + second_.address() + ".json");
  second_.control("set cable=0");
  move_to(3, "now", "bond7");
  EXPECT_TRUE(contains(Report(qosd("--dry-run --json").out).nic("eth1", "cautions"),
                       "the whole bond goes down"));
  move_to(3, "when_idle", "bond7");
  ASSERT_TRUE(exits(unit::systemctl("reload"), 0));
  // The daemon polls the other member's link, so it does not go quiet.
  pause_for(3s);
  EXPECT_TRUE(first_.has("pfc=0x20 cm_tos=160 bounces=0"));
  second_.control("set cable=1");
  EXPECT_TRUE(first_.reaches("pfc=0x08 cm_tos=96"));
  EXPECT_TRUE(second_.reaches("pfc=0x08"));
}

}  // namespace
}  // namespace lab
