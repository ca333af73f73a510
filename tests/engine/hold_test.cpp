#include "engine_test.hpp"
#include "rdma_qos/health/files.hpp"
#include "rdma_qos/output/health.hpp"
#include "rdma_qos/profile/print.hpp"
#include "rdma_qos/reconcile/job_class.hpp"

namespace rdma_qos {
namespace {

using testing::HasSubstr;

/// Nothing here sets `disruptive_changes`, unless it says so.
class Holds : public EngineTest {
 protected:
  void start_with_job(FakePort& busy) {
    start(old_);
    run_for(1min);
    kernel_.files["/proc/812/comm"] = "python3\n";
    busy.users.insert(kJob);
    port_.bounces.clear();
  }

  /// What holds an edit of PFC; empty if it went through.
  std::string holder_of_edit() {
    reload(new_);
    const std::string holder = pass(new_, {}).nics.at(0).settings.held_by;
    EXPECT_EQ(port_.pfc(), holder.empty() ? 0x08U : 0x20U);
    return holder;
  }

  void lose_pfc() {
    port_.dcb.pfc.value().enabled = {};
    kernel_.events.dcb_interfaces.insert("eth1");
    run_for(5s);
  }

  void reboot(const std::string& last_good) {
    daemon_.reset();
    std::filesystem::remove_all(folder_.path("run"));
    folder_.write("run/before-boot.yaml", profile_as_short_yaml(loaded(last_good)));
    kernel_.reload_driver(port_);
  }

  JobClass job_class(const std::string& yaml) {
    const Profile profile = loaded(yaml);
    return class_for_jobs(profile.groups.at(0), scan_host(kernel_, profile)->assignment.members,
                          StateDirectory(folder_.path("run")))
        .value();
  }

  std::string health() {
    return health_line(load_health_status(folder_.path("run")).value().health);
  }

  FakePort& port_ = kernel_.plug("eth1");
  const std::string old_ = profile_with();
  const std::string new_ = profile_with("rdma: {priority: 3, dscp: 26}");
};

TEST_F(Holds, AFirstStartUnderAJobSetsRdmaCmsTosAndNoOverride) {
  const FakePort& vf = kernel_.plug("vf1", "mlx5_core", &port_);
  const FakePort& idle = kernel_.plug("eth2");
  port_.users.insert(kJob);
  start(old_);
  EXPECT_TRUE(is_lossless(idle));
  EXPECT_TRUE(port_.bounces.empty());
  EXPECT_TRUE(port_.pause.is_on());
  EXPECT_EQ(tos_of(port_) + " " + tos_of(vf), "160 160");
  EXPECT_EQ(override_of(port_) + override_of(vf), "");
  EXPECT_EQ(health(), "WARN eth1: lossy, change held by pid 812 on rdma_eth1\n");

  port_.users.clear();
  run_for(5s);
  EXPECT_TRUE(is_lossless(port_));
  EXPECT_EQ(override_of(port_) + " " + override_of(vf), "160 160");
}

TEST_F(Holds, AHoldIsAWarningWithItsHolderAndNoDrift) {
  kernel_.plug("vf1", "mlx5_core", &port_);
  start_with_job(port_);
  reload(new_);
  EXPECT_EQ(health(), "WARN eth1: change held by python3 pid 812 on rdma_eth1\n");
  EXPECT_TRUE(is_held(pass(new_, {})));
  kernel_.files[port_.ecn_directory() + "/roce_np/cnp_dscp"] = "10";
  EXPECT_FALSE(is_held(pass(new_, {})));

  const auto entries = logged("holds it");
  EXPECT_GT(entries, 0);
  port_.users = {{.pid = 813}};
  reload(new_);
  EXPECT_EQ(logged("holds it"), entries) << "the next job is no news";
}

TEST_F(Holds, ALostCarrierDoesNotMakeAPortIdle) {
  start_with_job(port_);
  kernel_.set_carrier(port_, false);
  EXPECT_THAT(holder_of_edit(), HasSubstr("python3"));
}

TEST_F(Holds, AMapThatStrandsAClassWaitsThoughItBouncesNothing) {
  start_with_job(port_);
  reload(profile_with("rdma: {priority: 5, dscp: 26}"));
  EXPECT_EQ(tos_of(port_), "104");
  reload(profile_with("rdma: {priority: 5, dscp: 40}"));
  EXPECT_TRUE(is_lossless_for(port_, 26));
  port_.users.clear();
  run_for(5s);
  EXPECT_FALSE(is_lossless_for(port_, 26));
}

TEST_F(Holds, ARepairRunsUnderAJobUntilItIsContested) {
  start_with_job(port_);
  for (int loss = 0; loss < 2; ++loss) {
    lose_pfc();
    EXPECT_EQ(port_.pfc(), 0x20U);
  }
  lose_pfc();
  run_for(1h);
  EXPECT_EQ(port_.pfc(), 0U);
  port_.users.clear();
  run_for(5s);
  EXPECT_EQ(port_.pfc(), 0x20U);
}

TEST_F(Holds, ARepairRunsAfterADriverReloadAndBesideAHeldEdit) {
  start_with_job(port_);
  reload(profile_with("mtu: 9000"));
  kernel_.reload_driver(port_);
  run_for(5s);
  EXPECT_TRUE(is_lossless(port_));
  EXPECT_EQ(port_.state.mtu, 1500U);
}

TEST_F(Holds, ALossDuringAHoldIsRepairedToTheOldClass) {
  start_with_job(port_);
  reload(new_);
  for (const auto& lose : std::vector<std::function<void()>>{
           [&] { lose_pfc(); }, [&] { kernel_.reload_driver(port_); },
           [&] { kernel_.reset_rdma_device(port_); },
           [&] { kernel_.files[port_.cm_file("default_roce_tos")] = "0"; },
           [&] { kernel_.files[port_.override_file()] = ""; }}) {
    lose();
    start(new_);
    EXPECT_TRUE(is_lossless(port_));
    EXPECT_EQ(override_of(port_), "160");
    EXPECT_THAT(health(), testing::StartsWith("WARN eth1: change held"));
  }
}

TEST_F(Holds, ARivalDuringAHoldIsNotFed) {
  start_with_job(port_);
  reload(new_);
  for (int loss = 0; loss < 10; ++loss) {
    lose_pfc();
  }
  EXPECT_EQ(port_.bounces.size(), 3U);
  EXPECT_THAT(health(), testing::StartsWith("FAIL"));
}

TEST_F(Holds, AVfThatAppearsOrIsResetGetsTheOldClass) {
  start_with_job(port_);
  reload(new_);
  const FakePort& vf = kernel_.plug("vf1", "mlx5_core", &port_);
  for (int round = 0; round < 8; ++round) {
    run_for(1s);
    EXPECT_EQ(tos_of(vf) + " " + override_of(vf), "160 160");
    kernel_.reset_rdma_device(vf);
  }
  port_.users.clear();
  run_for(5s);
  EXPECT_EQ(tos_of(vf) + " " + override_of(vf), "104 104");
}

TEST_F(Holds, OneThatCannotBeGivenItFailsTheNode) {
  start_with_job(port_);
  reload(new_);
  kernel_.plug("vf1", "mlx5_core", &port_).refuses = is_a<WriteFiles>;
  run_for(1s);
  EXPECT_THAT(health(), testing::StartsWith("FAIL vf1"));
}

TEST_F(Holds, AVfOfAPortWithoutRoceGetsTheOldClassToo) {
  port_.rdma.is_raw = true;
  start_with_job(port_);
  reload(new_);
  const FakePort& vf = kernel_.plug("vf1", "mlx5_core", &port_);
  run_for(1s);
  EXPECT_EQ(tos_of(vf), "160");
}

TEST_F(Holds, AVfsJobDoesNotHoldAClassThatThePortProtects) {
  FakePort& vf = kernel_.plug("vf1", "mlx5_core", &port_);
  start(profile_with("pfc: [3, 5]"));
  vf.users.insert(kJob);
  reload(profile_with("pfc: [3, 5], rdma: {priority: 3}"));
  EXPECT_EQ(override_of(port_) + " " + override_of(vf), "96 96");
}

TEST_F(Holds, AJobThatConnectsJustBeforeTheBounceIsSparedAndKeepsItsPause) {
  kernel_.after_write = [&](const Action& action) {
    if (is_a<SetGlobalPause>(action)) {
      port_.users.insert(kJob);
    }
  };
  start(old_);
  EXPECT_TRUE(port_.bounces.empty());
  EXPECT_TRUE(port_.pause.is_on());
  EXPECT_EQ(override_of(port_), "");
}

TEST_F(Holds, OneThatConnectsAfterItGetsALosslessPort) {
  kernel_.after_write = [&](const Action& action) {
    if (is_a<SetPfc>(action)) {
      port_.users.insert(kJob);
    }
  };
  start(profile_with());
  EXPECT_TRUE(is_lossless(port_));
}

TEST_F(Holds, AStuckMoveCoversNoLaterEdit) {
  start(old_);
  port_.refuses = is_a<AddApps>;
  reload(profile_with("rdma: {priority: 3, dscp: 40}"));
  ASSERT_EQ(StateDirectory(folder_.path("run")).load(port_.function.pci)->move.state,
            MoveState::kStuck);
  port_.users.insert(kJob);
  port_.bounces.clear();
  reload(profile_with("rdma: {priority: 3, dscp: 40}, pfc: [3, 4], mtu: 9000"));
  EXPECT_TRUE(port_.bounces.empty());
  EXPECT_EQ(port_.state.mtu, 1500U);
}

TEST_F(Holds, ToComeBackFromOtherHandsIsAChange) {
  start_with_job(port_);
  for (const std::string& away : {"mode: observe\n" + old_, std::string("groups: {}")}) {
    reload(away);
    lose_pfc();
    reload(old_);
    EXPECT_EQ(port_.pfc(), 0U);
    pass(old_, {.write = true, .now = true});
  }
}

TEST_F(Holds, AfterARebootOnlyTheProfileOfBeforeIsARepair) {
  start_with_job(port_);
  reboot(old_);
  start(old_);
  EXPECT_TRUE(is_lossless(port_));
  reboot(new_);
  start(old_);
  EXPECT_EQ(port_.pfc(), 0U);
  start(new_);
  EXPECT_EQ(port_.pfc(), 0U) << "that is a change by now";
}

TEST_F(Holds, RestoreWaitsWholeUnlessItIsToldNow) {
  const FakePort& vf = kernel_.plug("vf1", "mlx5_core", &port_);
  start_with_job(port_);
  daemon_.reset();
  EXPECT_EQ(verdict_of(pass("", {.write = true, .restore = true})), Verdict::kWrong);
  EXPECT_TRUE(port_.bounces.empty());
  EXPECT_TRUE(carries_without_loss(port_, port_) && carries_without_loss(port_, vf));
  EXPECT_EQ(tos_of(port_) + " " + tos_of(vf), "160 160");
  EXPECT_EQ(verdict_of(pass("", {.write = true, .restore = true, .now = true})), Verdict::kInSync);
  EXPECT_EQ(port_.pfc(), 0U);
  start(old_);
  EXPECT_EQ(port_.pfc(), 0U) << "to come back is a change";
}

TEST_F(Holds, RestoreRunsWhereTheProfileSaysNow) {
  start_with_job(port_);
  daemon_.reset();
  pass(profile_with("disruptive_changes: now"), {.write = true, .restore = true});
  EXPECT_EQ(port_.pfc(), 0U);
}

TEST_F(Holds, ASecondPfHoldsOnlyIfItIsOnTheSamePort) {
  FakePort& other = kernel_.plug("far1");
  port_.rdma.card = other.rdma.card = 7;
  port_.state.link.physical_port_name = "p0";
  other.state.link.physical_port_name = "p0";
  start_with_job(other);
  EXPECT_EQ(holder_of_edit(), "python3 (pid 812) on rdma_far1");
  other.state.link.physical_port_name = "p1";
  EXPECT_EQ(holder_of_edit(), "");
}

TEST_F(Holds, AVfOfTheOtherMemberOfALagHolds) {
  FakePort& peer = kernel_.plug("eth2");
  FakePort& vf = kernel_.plug("vf2", "mlx5_core", &peer);
  kernel_.make_lag("bond0", port_, peer);
  start_with_job(vf);
  EXPECT_EQ(holder_of_edit(), "python3 (pid 812) on rdma_vf2");
}

TEST_F(Holds, AVfOfAVirtualMachineHoldsUntilItIsUnbound) {
  start(old_);
  kernel_.files[port_.function.path + "/virtfn0/uevent"] = "PCI_SLOT_NAME=0000:01:00.2\n";
  kernel_.files["/sys/bus/pci/devices/0000:01:00.2/uevent"] = "DRIVER=vfio-pci\n";
  EXPECT_EQ(holder_of_edit(), "VF 0000:01:00.2, which is bound to vfio-pci");
  kernel_.files["/sys/bus/pci/devices/0000:01:00.2/uevent"] = "PCI_CLASS=20000\n";
  run_for(2s);
  EXPECT_EQ(port_.pfc(), 0x08U);
}

TEST_F(Holds, JobsGetTheClassThatThePortProtects) {
  EXPECT_EQ(job_class(new_).tos, Tos(104)) << "nothing is known of the port";
  start_with_job(port_);
  EXPECT_EQ(job_class(new_).tos, Tos(160)) << "the edit is not loaded yet";
  reload(new_);
  EXPECT_EQ(job_class(new_).tos, Tos(160));
  port_.users.clear();
  run_for(5s);
  EXPECT_EQ(job_class(new_).tos, Tos(104));

  const std::string lossy = profile_with("rdma: {priority: 2}, pfc: [3]");
  reload(lossy);
  EXPECT_EQ(job_class(lossy).tos, Tos(64));
}

TEST_F(Holds, JobsAreToldOfPortsThatProtectAnotherClass) {
  kernel_.plug("eth2");
  start_with_job(port_);
  reload(new_);
  EXPECT_EQ(job_class(new_).tos, Tos(104));
  EXPECT_THAT(job_class(new_).lossy_ports, testing::ElementsAre("eth1"));
}

}  // namespace
}  // namespace rdma_qos
