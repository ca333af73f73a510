#pragma once

#include <sstream>

#include <gmock/gmock.h>
#include <spdlog/sinks/ostream_sink.h>
#include <spdlog/spdlog.h>

#include "daemon/daemon.hpp"
#include "fake_kernel.hpp"
#include "rdma_qos/base/text.hpp"
#include "rdma_qos/drivers/common/driver.hpp"
#include "rdma_qos/profile/load.hpp"
#include "rdma_qos/reconcile/engine.hpp"
#include "scratch_folder.hpp"

namespace rdma_qos {

using namespace std::chrono_literals;

inline const RdmaUser kJob{.pid = 812};

/// A host of fake ports, with the real daemon and the real passes of --once and --restore.
class EngineTest : public testing::Test {
 protected:
  EngineTest() {
    spdlog::set_default_logger(std::make_shared<spdlog::logger>(
        "", std::make_shared<spdlog::sinks::ostream_sink_st>(log_)));
    spdlog::set_pattern("%v");
  }
  ~EngineTest() override { spdlog::drop_all(); }

  /// One group for eth1 and eth2, if they are there, and so rare a check that only events repair.
  static std::string profile_with(const std::string& keys = "") {
    return "check_interval: 1h\ngroups: {gpu: {nics: 'eth[12]', " + with_rdma(keys) + "}}";
  }

  static std::string with_rdma(const std::string& keys) {
    return keys.find("rdma:") == std::string::npos ? "rdma: {priority: 5}, " + keys : keys;
  }

  static Profile loaded(const std::string& yaml) {
    return parse_profile(yaml, "f", dcqcn_tables()).profile.value();
  }

  /// Also in place of a daemon that runs. Only the state directory outlives that one.
  void start_without_waiting(const std::string& yaml) {
    daemon_.reset();
    ProfileSource source(folder_.write("profile.yaml", yaml));
    const Profile profile = source.load_at_start().value();
    daemon_ = std::make_unique<Daemon>(kernel_, source, profile, folder_.path("run"));
  }

  void start(const std::string& yaml) {
    start_without_waiting(yaml);
    run_for(5s);
  }

  void reload(const std::string& yaml) {
    folder_.write("profile.yaml", yaml);
    daemon_->reload();
    run_for(5s);
  }

  /// Does what the event loop does. Returns how many turns that took.
  int run_for(Duration duration) {
    const Time end = kernel_.now() + duration;
    int turns = 0;
    for (; kernel_.now() < end; ++turns) {
      if (turns > 10'000) {
        throw std::runtime_error("the daemon spins");
      }
      kernel_.wait_until(std::min(daemon_->turn(), end));
    }
    return turns;
  }

  Report pass(const std::string& yaml, EngineOptions options) {
    options.run_directory = folder_.path("run");
    return value_or_throw(run_pass(kernel_, loaded(yaml), options));
  }

  /// What --query says of a setting of the first NIC.
  Condition queried(const std::string& yaml, Setting setting) {
    const Report report = pass(yaml, {});
    const Row* const row = find_row(report.nics.at(0).settings.rows, setting);
    return row != nullptr ? row->condition : Condition{Status::kMissing};
  }

  /// As `profile_with()` wants an mlx5 port.
  testing::AssertionResult is_lossless(const FakePort& port) {
    const std::string found = fmt::format(
        "pfc={:#x} dscps={} pause={} tos={} cnp={}", port.pfc(), port.dcb.apps.size(),
        port.pause.is_on(), kernel_.files[port.cm_file("default_roce_tos")],
        kernel_.read_file(port.ecn_directory() + "/roce_np/cnp_dscp").value_or("absent"));
    return testing::AssertionResult(found == "pfc=0x20 dscps=64 pause=false tos=160 cnp=48")
           << found << "\n"
           << log_.str();
  }

  /// Whether a new connection on the RDMA device of `device` would be lossless through `port`.
  bool carries_without_loss(const FakePort& port, const FakePort& device) {
    const int tos = std::stoi(override_of(device).empty() ? tos_of(device) : override_of(device));
    return is_lossless_for(port, tos / 4);
  }

  static bool is_lossless_for(const FakePort& port, int dscp) {
    const auto entry = std::ranges::find(port.dcb.apps, dscp, &AppEntry::protocol);
    return entry != port.dcb.apps.end() && (port.pfc() >> entry->priority & 1U) != 0;
  }

  std::string tos_of(const FakePort& port) {
    return kernel_.files[port.cm_file("default_roce_tos")];
  }

  /// Empty if there is none.
  std::string override_of(const FakePort& port) {
    const std::string text = kernel_.read_file(port.override_file()).value_or("");
    return text == "-1" ? "" : text;
  }

  /// How many lines of the log have `text`.
  std::ptrdiff_t logged(const std::string& text) const {
    return std::ranges::count_if(split(log_.str(), "\n"), [&](const std::string& line) {
      return line.find(text) != std::string::npos;
    });
  }

  std::ostringstream log_;
  ScratchFolder folder_;
  FakeKernel kernel_;
  std::unique_ptr<Daemon> daemon_;
};

template <typename T>
bool is_a(const Action& action) {
  return std::holds_alternative<T>(action);
}

}  // namespace rdma_qos
