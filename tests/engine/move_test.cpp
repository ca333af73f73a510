#include <cstdlib>
#include <random>

#include "engine_test.hpp"
#include "rdma_qos/output/report.hpp"

namespace rdma_qos {
namespace {

using testing::HasSubstr;

using Moves = EngineTest;

const std::string kOnThree = "rdma: {priority: 3}";

TEST_F(Moves, TheClassWaitsWithAHeldPfcAndSaysSo) {
  FakePort& port = kernel_.plug("eth1");
  const FakePort& vf = kernel_.plug("vf1", "mlx5_core", &port);
  start(profile_with("disruptive_changes: when_down"));
  const std::string moved = profile_with("disruptive_changes: when_down, " + kOnThree);
  reload(moved);
  run_for(3h);
  EXPECT_EQ(port.pfc(), 0x20U);
  EXPECT_EQ(tos_of(port) + " " + tos_of(vf), "160 160");
  EXPECT_THAT(queried(moved, Setting::kCmaRoceTos).reason, HasSubstr("waits for pfc"));

  kernel_.set_carrier(port, false);
  run_for(1s);
  EXPECT_EQ(port.pfc(), 0x08U);
  EXPECT_EQ(tos_of(port) + " " + tos_of(vf), "96 96");
}

TEST_F(Moves, APortThatHasLostItsSettingsGetsItsClassAtOnce) {
  FakePort& port = kernel_.plug("eth1");
  start(profile_with());
  port.refuses = is_a<SetPfc>;
  kernel_.reload_driver(port);
  run_for(5s);
  EXPECT_EQ(port.pfc(), 0U);
  EXPECT_EQ(tos_of(port), "160");
}

TEST_F(Moves, ARefusedClassTakesThePfcBackAndIsNotTriedAgainSoon) {
  FakePort& port = kernel_.plug("eth1");
  start(profile_with());
  port.bounces.clear();
  port.refuses = is_a<WriteFiles>;
  reload(profile_with(kOnThree));
  run_for(50s);
  EXPECT_EQ(port.pfc(), 0x20U);
  EXPECT_EQ(port.bounces.size(), 2U);
  EXPECT_EQ(logged("the earlier values are put back"), 1);

  port.refuses = nullptr;
  run_for(2h);
  EXPECT_EQ(port.pfc(), 0x08U);
  EXPECT_EQ(tos_of(port), "96");
}

TEST_F(Moves, ARestoreThatFailsInPartIsNotTakenBack) {
  FakePort& port = kernel_.plug("eth1");
  pass(profile_with(), {.write = true});
  port.refuses = is_a<SetGlobalPause>;
  EXPECT_EQ(verdict_of(pass("", {.write = true, .restore = true})), Verdict::kWrong);
  EXPECT_EQ(port.pfc(), 0U);
  EXPECT_EQ(tos_of(port), "0");
}

TEST_F(Moves, ConnectionsThatAreLeftBehindAreCountedAndTheSafeWayLeavesNone) {
  FakePort& port = kernel_.plug("eth1");
  start(profile_with());
  const auto cautions = [&](const std::string& keys) {
    return join(pass(profile_with(keys), {}).nics.at(0).settings.cautions, "\n");
  };
  EXPECT_EQ(cautions(kOnThree), "") << "there is no connection";
  port.users.insert(kJob);
  EXPECT_THAT(cautions(kOnThree), testing::AllOf(HasSubstr("priority 5"), HasSubstr("pid 812"),
                                                 HasSubstr("both priorities in pfc")));
  EXPECT_EQ(cautions(kOnThree + ", pfc: [3, 5]"), "");

  reload(profile_with(kOnThree + ", disruptive_changes: now"));
  EXPECT_EQ(logged("in use by pid 812"), 1);
  EXPECT_THAT(pass("", {.restore = true}).nics.at(0).settings.cautions,
              testing::ElementsAre(HasSubstr("to restore when those connections have ended")));
}

class LagMoves : public EngineTest {
 protected:
  void start_lag(const std::string& driver) {
    first_ = &kernel_.plug("eth1", driver);
    second_ = &kernel_.plug("eth2", driver);
    kernel_.make_lag("bond0", *first_, *second_);
    start(profile_with("optional: [ecn, cnp]"));
    run_for(1min);
    log_.str("");
    first_->bounces.clear();
    second_->bounces.clear();
  }

  bool is_whole() {
    return carries_without_loss(*first_, *first_) && carries_without_loss(*second_, *first_);
  }

  FakePort* first_ = nullptr;
  FakePort* second_ = nullptr;
};

TEST_F(LagMoves, EachMemberBouncesOnceInTurnAndTheNodeIsNotFailed) {
  start_lag("mlx5_core");
  reload(profile_with(kOnThree));
  run_for(10s);
  EXPECT_EQ(tos_of(*first_), "96");
  EXPECT_TRUE(is_whole());
  ASSERT_EQ(first_->bounces.size() + second_->bounces.size(), 2U);
  EXPECT_GE(second_->bounces.at(0) - first_->bounces.at(0), FakeKernel::kBounce);
  EXPECT_EQ(logged("health: FAIL"), 0) << log_.str();
}

TEST_F(LagMoves, AJobThatStartsHalfwayHasTheFirstMemberTakenBack) {
  start_lag("mlx5_core");
  kernel_.after_write = [&](const Action& /*action*/) { first_->users.insert(kJob); };
  reload(profile_with(kOnThree));
  run_for(10s);
  EXPECT_EQ(tos_of(*first_), "160");
  EXPECT_TRUE(is_whole()) << log_.str();
  EXPECT_TRUE(second_->bounces.empty());
}

TEST_F(LagMoves, OneThatCannotHaveBothClassesMovesWhenItIsIdle) {
  start_lag("bnxt_en");
  first_->users.insert(kJob);
  reload(profile_with("optional: [ecn, cnp], rdma: {priority: 5, dscp: 26}"));
  EXPECT_EQ(tos_of(*first_), "160");
  EXPECT_TRUE(is_whole());
  first_->users.clear();
  run_for(10s);
  EXPECT_EQ(tos_of(*first_), "104");
  EXPECT_TRUE(is_whole());
}

enum class Shape { kPort, kPortWithVf, kLag };
enum class Fault { kNone, kRefusedOnce, kKindRefused, kKilled };

/// No `std::exception`, so that nothing in the product catches it.
struct Killed {};

class RandomMoves : public EngineTest, public testing::WithParamInterface<unsigned> {
 protected:
  std::size_t below(std::size_t count) { return random_() % count; }
  std::string one_of(const std::vector<std::string>& choices) {
    return choices[below(choices.size())];
  }

  std::string random_profile() {
    const std::string priority = one_of({"1", "2", "3", "4", "5"});
    std::string keys = "optional: [ecn, cnp], rdma: {priority: " + priority +
                       one_of({"", ", dscp: 26", ", dscp: 40", ", tos: 106"}) + "}";
    keys += one_of({"", "", ", pfc: [0, " + priority + "]"});
    keys += one_of({"", "", ", dscp_map: {46: 0}"});
    keys += one_of({"", "", ", force_tos: false"});
    keys += one_of({"", "", ", ecn: all"});
    keys += one_of({"", "", "", ", disruptive_changes: when_down"});
    return profile_with(keys);
  }

  void plug(Shape shape) {
    port_ =
        &kernel_.plug("eth1", shape == Shape::kPort && below(2) == 0 ? "acme_nic" : "mlx5_core");
    if (shape == Shape::kPortWithVf) {
      vf_ = &kernel_.plug("vf1", "mlx5_core", port_);
    } else if (shape == Shape::kLag) {
      peer_ = &kernel_.plug("eth2");
      kernel_.make_lag("bond0", *port_, *peer_);
    }
  }

  bool ports_are_lossless() {
    return carries_without_loss(*port_, *port_) &&
           (peer_ == nullptr || carries_without_loss(*peer_, *port_));
  }
  /// A LAG's member gets its new PFC before the class does, and carries nothing while it bounces.
  bool has_lossy_link() {
    return std::ranges::any_of(std::array{port_, peer_}, [&](const FakePort* member) {
      return member->state.has_carrier && !carries_without_loss(*member, *port_);
    });
  }
  bool all_is_lossless() {
    return ports_are_lossless() && (vf_ == nullptr || carries_without_loss(*port_, *vf_));
  }

  void arrange(Fault fault) {
    const std::size_t step = below(8);
    const std::size_t kind = below(3);
    FakePort& victim = peer_ != nullptr && below(2) == 0 ? *peer_ : *port_;
    victim.refuses = [=, this, listed = victim.dcb.apps](const Action& action) {
      const auto* const add = std::get_if<AddApps>(&action);
      const bool adds_new_entry =
          add != nullptr && !std::ranges::all_of(add->entries, [&](const AppEntry& entry) {
            return contains(listed, entry);
          });
      const std::array is_of_kind{is_a<SetPfc>(action), adds_new_entry, is_a<WriteFiles>(action)};
      return fault == Fault::kRefusedOnce ? writes_ == step
                                          : fault == Fault::kKindRefused && is_of_kind.at(kind);
    };
    kernel_.after_write = [=, this](const Action& action) {
      const bool is_on_path = is_a<SetPfc>(action) || is_a<AddApps>(action) ||
                              is_a<DeleteApps>(action) || sets_class(action);
      strays_ += was_lossy_ && !is_on_path ? 1 : 0;
      const bool is_lossy = peer_ != nullptr ? has_lossy_link() : !ports_are_lossless();
      strays_ += is_lossy && !was_lossy_ && !is_a<SetPfc>(action) ? 1 : 0;
      was_lossy_ = is_lossy;
      if (writes_++ == step && fault == Fault::kKilled) {
        throw Killed{};
      }
    };
  }

  static bool sets_class(const Action& action) {
    const auto* const files = std::get_if<WriteFiles>(&action);
    return files != nullptr && (files->writes.at(0).path.ends_with("_tos") ||
                                files->writes.at(0).path.ends_with("traffic_class"));
  }

  std::mt19937 random_{GetParam()};
  FakePort* port_ = nullptr;
  FakePort* vf_ = nullptr;
  FakePort* peer_ = nullptr;
  std::size_t writes_ = 0;
  bool was_lossy_ = false;
  /// Writes other than PFC that made new connections lossy, or that made the steering wait.
  int strays_ = 0;
};

TEST_P(RandomMoves, APortThatWasLosslessEndsLossless) {
  const auto shape = static_cast<Shape>(GetParam() % 3);
  const auto fault = static_cast<Fault>(GetParam() / 3 % 4);
  const std::string before = random_profile();
  const std::string after = random_profile();
  SCOPED_TRACE(fmt::format("shape {}, fault {}\n{}\n{}", static_cast<int>(shape),
                           static_cast<int>(fault), before, after));
  plug(shape);
  start(before);
  run_for(10s);
  ASSERT_TRUE(all_is_lossless()) << log_.str();
  log_.str("");

  const std::size_t bounces = port_->bounces.size();
  arrange(fault);
  try {
    reload(after);
    run_for(20s);
  } catch (const Killed&) {
    start(after);
    run_for(20s);
  }
  EXPECT_TRUE(all_is_lossless()) << log_.str();
  if (fault == Fault::kNone) {
    EXPECT_EQ(strays_, 0) << log_.str();
    EXPECT_LE(port_->bounces.size(), bounces + 1) << log_.str();
  }

  // Once nothing is in the way, the move is finished.
  for (FakePort* port : {port_, peer_ != nullptr ? peer_ : port_}) {
    port->refuses = nullptr;
  }
  kernel_.after_write = [](const Action& /*action*/) {};
  const Report report = pass(after, {.write = true, .now = true});
  EXPECT_EQ(verdict_of(report), Verdict::kInSync) << report_text(report, Pen(false), false);
  EXPECT_TRUE(all_is_lossless());
}

unsigned seed_count() {
  const char* const count = std::getenv("RDMA_QOS_MOVES");
  return count != nullptr ? static_cast<unsigned>(std::stoul(count)) : 72;
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomMoves, testing::Range(0U, seed_count()));

}  // namespace
}  // namespace rdma_qos
