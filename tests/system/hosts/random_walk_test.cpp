#include <csignal>
#include <cstdlib>
#include <functional>
#include <iostream>
#include <random>

#include "support/example_host.hpp"
#include "support/links.hpp"

namespace lab {
namespace {

unsigned setting_of(const char* variable, unsigned fallback) {
  const char* const text = std::getenv(variable);
  return text == nullptr ? fallback : static_cast<unsigned>(std::stoul(text));
}

struct Port {
  Nic nic;
  std::string number;
  /// Each rename moves it to the other group.
  bool is_gpu = true;
  /// A third loss before the next driver reload would rightly be held back as a fight.
  int losses = 0;
  std::vector<Nic> vfs;

  std::string name() const { return (is_gpu ? "gpu" : "disk") + number; }
};

/// Does to a host, in a seeded order and without waiting for the daemon, whatever happens to hosts.
class RandomWalk : public LabTest {
 protected:
  void SetUp() override {
    LabTest::SetUp();
    must("rdma system set netns exclusive");
    must("ip netns add pod");
    must("ip netns attach host 1");
    must("ip link add team7 up type bond mode active-backup miimon 100");
    for (const char* number : {"0", "1", "2", "3"}) {
      ports_.push_back(
          {plug_wrong_port(std::string("gpu") + number, std::string("rdma") + number), number});
    }
    write_the_profile();
    unit::start();
  }

  void step() {
    static const std::vector<std::pair<const char*, void (RandomWalk::*)(Port&)>> kMoves{
        {"reload driver", &RandomWalk::reload_driver},
        {"rename", &RandomWalk::rename},
        {"rename RDMA device", &RandomWalk::rename_rdma_device},
        {"flap", &RandomWalk::flap},
        {"add or remove VF", &RandomWalk::change_vfs},
        {"move VF", &RandomWalk::move_vf},
        {"bond or unbond", &RandomWalk::change_bond},
        {"refuse", &RandomWalk::refuse},
        {"reload profile", &RandomWalk::reload_profile},
        {"kill", &RandomWalk::kill_daemon}};
    const auto& [name, move] = kMoves[below(kMoves.size())];
    Port& port = ports_[below(ports_.size())];
    trail_ += std::string(name) + " " + port.name() + "; ";
    (this->*move)(port);
    pause_for(Duration(below(2) == 0 ? 0 : below(400)));
  }

  void expect_to_settle() {
    for (const Port& port : ports_) {
      port.nic.control("heal");
    }
    ASSERT_TRUE(eventually(
        [&] {
          reload_drivers_that_ask_for_it();
          return is_as_desired();
        },
        90s))
        << trail_ << qosd("--query").text();
    ASSERT_TRUE(eventually([] { return exits(qosd("--query"), 0); })) << trail_;
    ASSERT_TRUE(goes_quiet()) << trail_;
    ASSERT_TRUE(is_as_desired()) << trail_;
    ASSERT_EQ(list_directory(kRdmaCm), std::vector<std::string>{}) << trail_;
    for (const Port& port : ports_) {
      port.nic.control("clear");
    }
    trail_.clear();
  }

 private:
  std::size_t below(std::size_t count) { return random_() % count; }
  bool is_bonded(const Port& port) const { return bonded_ && &port >= &ports_[2]; }
  bool can_bond(const Port& port) const { return &port >= &ports_[2]; }
  static bool is_in_pod(const Nic& vf) {
    return !exists("/sys/bus/pci/devices/" + vf.address() + "/infiniband/" + vf.text("rdma"));
  }

  int priority_of(const Port& port) const {
    return (is_bonded(port) ? 1 : port.is_gpu ? 2 : 3) + (second_profile_ ? 3 : 0);
  }

  static std::string group_for(const std::string& nics, const std::string& priority) {
    return "  g" + priority + ": {expect_nics: 0, nics: " + nics +
           ", rdma: {priority: " + priority + "}, cnp: {priority: 7, dscp: 5" + priority + "}}\n";
  }

  static std::string port_values_for(int priority) {
    const std::string cnp = std::to_string(50 + priority);
    return "trust_dscp=1 rx_pause=0 pfc=" + std::to_string(1 << priority) + " dscp_map." +
           std::to_string(priority * 8) + "=" + std::to_string(priority) +
           " dscp_map.0=0 dscp_map." + cnp + "=7 cnp_dscp=" + cnp;
  }

  void write_the_profile() const {
    std::string profile = kNoPeriodicCheck + "groups:\n";
    int priority = second_profile_ ? 4 : 1;
    for (const char* nics : {"team7", "'gpu*'", "'disk*'"}) {
      profile += group_for(nics, std::to_string(priority++));
    }
    write_file(kProfilePath + ".new", profile);
    checked(std::rename((kProfilePath + ".new").c_str(), kProfilePath.c_str()),
            "replacing the profile");
  }

  testing::AssertionResult is_as_desired() const {
    for (const Port& port : ports_) {
      const int priority = priority_of(port);
      const std::string tos = " cm_tos=" + std::to_string(priority * 32);
      const std::string forced = " traffic_class=" + std::to_string(priority * 32);
      const bool has_own_device = !is_bonded(port) || &port == &ports_[2];
      testing::AssertionResult result =
          port.nic.has(port_values_for(priority) + (has_own_device ? tos + forced : ""));
      for (const Nic& vf : port.vfs) {
        result = result ? vf.has(is_in_pod(vf) ? tos : tos + forced) : result;
      }
      if (!result) {
        return result;
      }
    }
    return testing::AssertionSuccess();
  }

  /// A refused delete leaves mlx5 unable to switch trust, which the product has to own up to.
  void reload_drivers_that_ask_for_it() {
    const Report report(qosd("--query --json").out);
    for (Port& port : ports_) {
      if (report.setting(port.name(), "trust", "remedy") == "reload the driver") {
        reload_driver(port);
      }
    }
  }

  void reload_driver(Port& port) {
    if (is_bonded(port)) {
      change_bond(port);
    }
    while (!port.vfs.empty()) {
      remove_vf(port);
    }
    port.nic.control("set netdev=" + port.name());
    port.nic.control(below(2) == 0 ? "reload" : "reload lose");
    port.losses = 0;
  }

  void rename(Port& port) {
    const std::string before = port.name();
    port.is_gpu = !port.is_gpu;
    must("ip link set " + before + " down");
    rename_link(before, port.name());
    must("ip link set " + port.name() + " up");
  }

  void rename_rdma_device(Port& port) {
    if (!is_bonded(port)) {
      must("rdma dev set " + port.nic.text("rdma") + " name renamed" + std::to_string(++serial_));
    }
  }

  void flap(Port& port) {
    const bool loses = below(2) == 0 && port.losses++ == 0;
    port.nic.control(loses ? "flap lose" : "flap");
  }

  static void remove_vf(Port& port) {
    port.vfs.back().control("unplug");
    port.vfs.pop_back();
  }

  void change_vfs(Port& port) {
    if (port.vfs.size() == 3 || (!port.vfs.empty() && below(3) == 0)) {
      remove_vf(port);
    } else if (!can_bond(port)) {
      const std::string name = "vf" + std::to_string(++serial_);
      port.vfs.push_back(plug_vf(port.nic, "netdev=" + name + " rdma=" + name));
    }
  }

  void move_vf(Port& port) {
    if (port.vfs.empty()) {
      change_vfs(port);
      return;
    }
    const Nic& vf = port.vfs[below(port.vfs.size())];
    const std::string name = vf.text("rdma");
    const bool returns = is_in_pod(vf);
    const std::string there = returns ? "ip netns exec pod " : "";
    must(there + "ip link set " + name + (returns ? " netns 1" : " netns pod"));
    must(there + "rdma dev set " + name + (returns ? " netns host" : " netns pod"));
  }

  void change_bond(Port& /*port*/) {
    bonded_ = !bonded_;
    for (const Port* member : {&ports_[2], &ports_[3]}) {
      must("ip link set " + member->name() + (bonded_ ? " down" : " nomaster"));
      must("ip link set " + member->name() + (bonded_ ? " master team7" : " up"));
    }
    ports_[2].nic.control(bonded_ ? "lag peer=" + ports_[3].nic.address() : "unlag");
  }

  void refuse(Port& port) {
    static const std::vector<std::string> kRegisters{"PFCC",        "QPTS",        "QPDPM",
                                                     "CONG_PARAMS", "CONG_STATUS", "TCLASS"};
    port.nic.control("refuse count=1 skip=" + std::to_string(below(3)) +
                     " register=" + kRegisters[below(kRegisters.size())]);
  }

  void reload_profile(Port& /*port*/) {
    second_profile_ = !second_profile_;
    write_the_profile();
    unit::systemctl("reload-or-restart --no-block");
  }

  void kill_daemon(Port& /*port*/) {
    if (const pid_t daemon = unit::main_pid(); daemon != 0) {
      kill(daemon, SIGKILL);
      signals_sent_.insert(SIGKILL);
    }
    unit::systemctl("reset-failed");
    unit::systemctl("restart --no-block");
  }

  std::mt19937 random_{setting_of("RDMA_QOS_WALK_SEED", 1)};
  std::vector<Port> ports_;
  bool bonded_ = false;
  bool second_profile_ = false;
  int serial_ = 0;
  std::string trail_;
};

TEST_F(RandomWalk, AlwaysEndsInTheDesiredStateAndGoesQuiet) {
  for (unsigned leg = 0; leg < setting_of("RDMA_QOS_WALK_LEGS", 4); ++leg) {
    journal_ = Journal();
    for (int count = 0; count < 12; ++count) {
      step();
    }
    ASSERT_NO_FATAL_FAILURE(expect_to_settle()) << "leg " << leg;
  }
}

}  // namespace
}  // namespace lab
