#include <sys/wait.h>

#include "engine_test.hpp"

namespace rdma_qos {
namespace {

enum class Event { kEdit, kLoss, kRefusal, kJob, kNewVf, kRestart };
constexpr std::array kEventNames{"edit", "loss", "refusal", "job", "new VF", "restart"};

/// Every sequence of events on one port that starts lossless. A child process tries each event, so
/// that sequences share the work of their beginnings.
class Walk : public EngineTest, public testing::WithParamInterface<std::string> {
 protected:
  /// Returns how many sequences break a rule, up to 255, and prints the first few.
  int walk(const std::string& moment, int depth) {
    moment_ = moment;
    port_ = &kernel_.plug("eth1", GetParam());
    start(profile());
    run_for(1min);
    EXPECT_TRUE(carries_without_loss(*port_, *port_)) << log_.str();
    return walk_on(depth);
  }

  /// Empty if none is.
  std::string rule_broken_along(std::initializer_list<Event> events) {
    walk("when_idle", 0);
    for (const Event event : events) {
      if (std::string broken = rule_broken_by(event); !broken.empty()) {
        return broken;
      }
    }
    return rule_broken_at_the_end();
  }

  bool is_quiet_ = false;

 private:
  /// Each edit makes another kind of move: of the priority, of the DSCP alone, and of both.
  std::string profile() const {
    constexpr std::array kClasses{"priority: 5, dscp: 40", "priority: 3, dscp: 40",
                                  "priority: 3, dscp: 26"};
    return profile_with(fmt::format("rdma: {{{}}}, optional: [ecn, cnp], disruptive_changes: {}",
                                    kClasses.at(edits_ % kClasses.size()), moment_));
  }

  int walk_on(int depth) {
    int broken = 0;
    std::map<std::filesystem::path, std::string> saved;
    for (const auto& file : std::filesystem::directory_iterator(folder_.path("run"))) {
      saved[file.path()] = value_or_throw(read_file(file.path()));
    }
    for (std::size_t event = 0; depth > 0 && event < kEventNames.size() && broken < 3; ++event) {
      std::fflush(stdout);
      if (const pid_t child = ::fork(); child == 0) {
        ::_exit(try_event(event, depth));
      } else if (int status = 0; ::waitpid(child, &status, 0) == child) {
        broken += WIFEXITED(status) ? WEXITSTATUS(status) : 1;
      }
      std::filesystem::remove_all(folder_.path("run"));
      std::filesystem::create_directory(folder_.path("run"));
      for (const auto& [path, text] : saved) {
        std::ofstream(path) << text;
      }
    }
    return std::min(broken, 255);
  }

  int try_event(std::size_t event, int depth) {
    trail_ += fmt::format(" {},", kEventNames.at(event));
    log_.str("");
    std::string broken;
    try {
      broken = rule_broken_by(static_cast<Event>(event));
      if (broken.empty()) {
        if (const int below = walk_on(depth - 1); below > 0) {
          return below;
        }
        broken = rule_broken_at_the_end();
      }
    } catch (const std::exception& error) {
      broken = error.what();
    }
    if (!broken.empty() && !is_quiet_) {
      fmt::print("After{} {}\n{}", trail_, broken, log_.str());
      std::fflush(stdout);
    }
    return broken.empty() ? 0 : 1;
  }

  void happen(Event event) {
    switch (event) {
      case Event::kEdit:
        ++edits_;
        folder_.write("profile.yaml", profile());
        daemon_->reload();
        break;
      case Event::kLoss:
        // In turn, the firmware forgets and the driver is reloaded.
        if (losses_++ % 2 == 0) {
          FakeKernel::forget(*port_);
          kernel_.reset_rdma_device(*port_);
        } else {
          kernel_.reload_driver(*port_);
        }
        break;
      case Event::kRefusal:
        // The next write of PFC, of the table or of a file is refused, each in its turn.
        port_->refuses = [this, kind = refusals_++ % 3,
                          is_armed = true](const Action& action) mutable {
          const bool refuses =
              is_armed &&
              std::array{is_a<SetPfc>(action), is_a<AddApps>(action), is_a<WriteFiles>(action)}.at(
                  kind);
          is_armed = is_armed && !refuses;
          has_refused_ = has_refused_ || refuses;
          return refuses;
        };
        break;
      case Event::kJob:
        port_->users = port_->users.empty() ? RdmaUsers{kJob} : RdmaUsers{};
        break;
      case Event::kNewVf:
        vfs_.push_back(&kernel_.plug(fmt::format("vf{}", vfs_.size()), GetParam(), port_));
        break;
      case Event::kRestart:
        start_without_waiting(profile());
        break;
    }
  }

  std::set<int> lossless_dscps() const {
    std::set<int> dscps;
    for (const AppEntry& entry : port_->dcb.apps) {
      if (entry.selector == AppEntry::Selector::kDscp && is_lossless_for(*port_, entry.protocol)) {
        dscps.insert(entry.protocol);
      }
    }
    return dscps;
  }

  bool all_classes_are_protected() {
    const auto is_protected = [&](const FakePort* device) {
      return carries_without_loss(*port_, *device) &&
             is_lossless_for(*port_, std::stoi(tos_of(*device)) / 4);
    };
    return is_protected(port_) && std::ranges::all_of(vfs_, is_protected);
  }

  /// Empty if none is.
  std::string rule_broken_by(Event event) {
    const bool was_whole = all_classes_are_protected();
    const std::set<int> lossless = lossless_dscps();
    const unsigned pfc = port_->pfc();
    const std::size_t bounces = port_->bounces.size();
    // After a refusal, a move may be finished or taken back, or a repair retried, under a job.
    const bool may_be_mending = has_refused_ && (!was_whole || is_table_in_doubt());
    happen(event);
    run_for(4s);
    const bool is_busy = !port_->users.empty();
    const bool is_whole = all_classes_are_protected();
    if (is_busy && !may_be_mending && event != Event::kLoss &&
        (port_->bounces.size() > bounces || !std::ranges::includes(lossless_dscps(), lossless))) {
      return "a change disturbed a busy port";
    }
    if (is_busy && was_whole && is_whole && !may_be_mending &&
        (port_->pfc() != pfc || !std::ranges::includes(lossless_dscps(), lossless))) {
      return "a repair took a busy port to another class";
    }
    if (!is_whole && !has_refused_) {
      return "something has a class that its port does not protect";
    }
    has_refused_ = has_refused_ && (!is_whole || is_table_in_doubt());
    return "";
  }

  bool is_table_in_doubt() const {
    return StateDirectory(folder_.path("run")).load(port_->function.pci)->app_table !=
           AppTableState::kValid;
  }

  std::string rule_broken_at_the_end() {
    port_->refuses = nullptr;
    port_->users.clear();
    run_for(25min);
    const int tos = edits_ % 3 == 2 ? 104 : 160;
    const bool has_arrived = port_->pfc() == (edits_ % 3 == 0 ? 0x20U : 0x08U) &&
                             all_classes_are_protected() && tos_of(*port_) == std::to_string(tos) &&
                             daemon_->status().ends_with("in sync");
    return has_arrived ? "" : "the port does not reach the profile: " + daemon_->status();
  }

  std::string moment_;
  FakePort* port_ = nullptr;
  std::vector<const FakePort*> vfs_;
  std::string trail_;
  std::size_t edits_ = 0;
  std::size_t losses_ = 0;
  std::size_t refusals_ = 0;
  /// The firmware has refused a write, and the port has not been whole since.
  bool has_refused_ = false;
};

TEST_P(Walk, NoSequenceOfEventsBreaksTheRule) {
  const std::string_view depth = environment_variable("RDMA_QOS_WALK_DEPTH");
  EXPECT_EQ(walk("when_idle", static_cast<int>(parse_unsigned(depth).value_or(4))), 0);
}

// These two take five events, which is deeper than the walk goes by default.
TEST_P(Walk, ARepairDuringAHoldDoesNotFinishTheChange) {
  using enum Event;
  EXPECT_EQ(rule_broken_along({kEdit, kJob, kEdit, kRefusal, kLoss}), "") << log_.str();
}

TEST_P(Walk, WhatWasTakenBackIsAChangeAgain) {
  using enum Event;
  EXPECT_EQ(rule_broken_along({kRefusal, kRefusal, kEdit, kJob, kEdit}), "") << log_.str();
}

TEST_P(Walk, WithTheGateOpenSomeDo) {
  is_quiet_ = true;
  EXPECT_GT(walk("now", 2), 0);
}

INSTANTIATE_TEST_SUITE_P(Drivers, Walk, testing::Values("mlx5_core", "bnxt_en", "ice"),
                         [](const auto& driver) { return driver.param; });

}  // namespace
}  // namespace rdma_qos
