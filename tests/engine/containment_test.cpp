#include "engine_test.hpp"
#include "rdma_qos/reconcile/locks.hpp"

namespace rdma_qos {
namespace {

using testing::HasSubstr;

class Containment : public EngineTest {
 protected:
  FakePort& first_ = kernel_.plug("eth1");
  FakePort& second_ = kernel_.plug("eth2");
};

TEST_F(Containment, APortWithAnEventGoesAheadBetweenASlowPortsCallsOnceUdevHasNamedIt) {
  kernel_.files["/run/udev/control"] = "";
  start(profile_with());
  first_.command_time = 2s;
  Time broken = kNever;
  first_.on_read = [&] {
    if (broken == kNever) {
      broken = kernel_.now();
      kernel_.reload_driver(second_);
      kernel_.events.named_rdma_devices = {second_.function.path + "/infiniband/rdma_eth2"};
    }
    return Result<>();
  };
  kernel_.reload_driver(first_);
  run_for(10min);
  EXPECT_LT(second_.bounces.at(1) - broken, 1s);
  EXPECT_TRUE(is_lossless(second_));
  EXPECT_TRUE(is_lossless(first_));
}

TEST_F(Containment, AndBetweenItsCounters) {
  start(profile_with());
  Time broken = kNever;
  kernel_.on_file_read = [&](const std::string& path) {
    if (path.starts_with(first_.function.path) && path.find("counters/") != std::string::npos) {
      kernel_.sleep(1s);
      if (broken == kNever) {
        broken = kernel_.now();
        kernel_.reload_driver(second_);
      }
    }
  };
  run_for(61min);
  EXPECT_LT(second_.bounces.at(1) - broken, 1s);
}

TEST_F(Containment, EveryPortBouncesBeforeTheWorkThatCanWait) {
  Time first_trust = kNever;
  kernel_.after_write = [&](const Action& action) {
    first_trust = is_a<AddApps>(action) ? std::min(first_trust, kernel_.now()) : first_trust;
  };
  start(profile_with());
  EXPECT_LT(second_.bounces.at(0), first_trust);
  EXPECT_TRUE(is_lossless(first_));
}

TEST_F(Containment, ButNoneWaitsForASlowOneToDoSo) {
  second_.command_time = 1min;
  Time trusted = kNever;
  kernel_.after_write = [&](const Action& /*action*/) {
    trusted = first_.dcb.apps.empty() ? trusted : std::min(trusted, kernel_.now());
  };
  start(profile_with());
  EXPECT_LT(trusted - first_.bounces.at(0), 61s);
}

TEST_F(Containment, EachNewInternalErrorIsLogged) {
  start(profile_with());
  for (const std::string slip : {"one slip", "another slip"}) {
    kernel_.on_scan = [&] { throw std::runtime_error(slip); };
    kernel_.events.overrun = true;
    run_for(1min);
    EXPECT_EQ(logged(slip), 1);
  }
}

TEST_F(Containment, OnceReportsItsWritesEvenIfALaterScanFails) {
  kernel_.files["/run/udev/control"] = "";
  second_.is_named = false;
  kernel_.before_write = [&] { kernel_.scan_error = Error{EIO, "no list"}; };
  const Report report = pass(profile_with(), {.write = true});
  EXPECT_TRUE(has_changes(report));
  EXPECT_EQ(report.nics.back().condition.reason, "no list");
  EXPECT_NE(verdict_of(report), Verdict::kInSync);
}

TEST_F(Containment, AReaderHoldsUpNoRepair) {
  start(profile_with());
  const VisitLock reader(folder_.path("run"), first_.function.pci, false);
  kernel_.reload_driver(first_);
  run_for(1s);
  EXPECT_TRUE(is_lossless(first_));
}

TEST_F(Containment, AWriterHoldsUpOnlyItsOwnPortAndThatIsSaid) {
  start(profile_with());
  {
    const VisitLock writer(folder_.path("run"), first_.function.pci, true);
    kernel_.reload_driver(first_);
    kernel_.reload_driver(second_);
    run_for(10min);
    EXPECT_EQ(first_.pfc(), 0U);
    EXPECT_TRUE(is_lossless(second_));
    EXPECT_EQ(logged("eth1: waiting, because another rdma-qosd process"), 1);
    EXPECT_EQ(daemon_->status(), "1 port in sync, 1 pending");
  }
  run_for(2s);
  EXPECT_TRUE(is_lossless(first_));
}

TEST_F(Containment, AnExceptionStaysWithItsDevice) {
  first_.on_read = []() -> Result<> { throw std::out_of_range("a slip"); };
  start(profile_with());
  EXPECT_TRUE(is_lossless(second_));
  EXPECT_EQ(logged("eth1: failed: rdma-qosd itself failed here: a slip"), 1) << log_.str();
  first_.on_read = [] { return Result<>(); };
  run_for(2min);
  EXPECT_TRUE(is_lossless(first_));
}

TEST_F(Containment, SoDoesAnInterfaceThatCannotBeRead) {
  first_.is_in_sysfs = false;
  start(profile_with());
  EXPECT_TRUE(is_lossless(second_));
  EXPECT_EQ(logged("eth1: unreadable"), 1) << log_.str();
  EXPECT_EQ(verdict_of(pass(profile_with(), {})), Verdict::kUnknown);
  first_.is_in_sysfs = true;
  run_for(10s);
  EXPECT_TRUE(is_lossless(first_));
}

TEST_F(Containment, KnownPortsAreRepairedWhileScansFail) {
  start("check_interval: 20s\ngroups: {gpu: {nics: eth1, rdma: {priority: 5}}}");
  kernel_.scan_error = Error{EAGAIN, "names keep changing"};
  first_.dcb.pfc->enabled = {};
  run_for(1min);
  EXPECT_TRUE(is_lossless(first_));
  EXPECT_EQ(logged("the devices cannot be listed"), 1);
  EXPECT_THAT(daemon_->status(), HasSubstr("cannot be listed"));
}

TEST_F(Containment, RoutingRulesThatCannotBeReadAreNotFine) {
  start(profile_with());
  kernel_.routing_error = Error{EIO, "reading the rules"};
  EXPECT_EQ(verdict_of(pass(profile_with(), {})), Verdict::kUnknown);
}

TEST_F(Containment, AWaitEndsAtItsDeadlinePlusOneCall) {
  pass(profile_with(), {.write = true});
  kernel_.sleep(FakeKernel::kBounce);
  first_.command_time = second_.command_time = 1200ms;
  const Time deadline = kernel_.now() + 2s;
  const Report report = pass(profile_with(), {.deadline = deadline, .until_in_sync = true});
  EXPECT_LE(kernel_.now(), deadline + 1200ms);
  EXPECT_EQ(report.nics.at(1).status(), Status::kUnreadable);
}

TEST_F(Containment, AWaitReadsAgainOnlyWhatIsNotRight) {
  start(profile_with());
  first_.reads = second_.reads = 0;
  pass(profile_with(), {});
  const int one_pass = std::exchange(second_.reads, 0);
  first_.reads = 0;
  first_.on_read = []() -> Result<> { return Error{EIO, "no answer"}; };
  pass(profile_with(), {.deadline = kernel_.now() + 20s, .until_in_sync = true});
  EXPECT_EQ(second_.reads, one_pass);
  EXPECT_LE(first_.reads, 15 * one_pass);
}

TEST_F(Containment, EachWriteIsLoggedBeforeItIsMade) {
  int writes = 0;
  kernel_.after_write = [&](const Action& /*action*/) { EXPECT_EQ(logged("about to"), ++writes); };
  start(profile_with());
  EXPECT_GT(writes, 0);
}

TEST_F(Containment, OriginalsAreSavedOnceThereIsRoom) {
  const std::string obstacle = folder_.path("run/" + first_.function.pci + ".original.json.new");
  std::filesystem::create_directories(obstacle);
  start(profile_with());
  ASSERT_TRUE(is_lossless(first_));
  EXPECT_EQ(logged("cannot save state"), 1);
  EXPECT_EQ(verdict_of(pass("", {.restore = true, .only = {selector_for("eth1")}})),
            Verdict::kUnknown);
  std::filesystem::remove(obstacle);
  run_for(6s);
  daemon_.reset();
  pass("", {.write = true, .restore = true});
  EXPECT_EQ(first_.pfc(), 0U);
  EXPECT_EQ(tos_of(first_), "0");
}

}  // namespace
}  // namespace rdma_qos
