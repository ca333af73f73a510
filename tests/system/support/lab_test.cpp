#include "support/lab_test.hpp"

#include <sys/mount.h>
#include <sys/stat.h>
#include <systemd/sd-messages.h>
#include <unistd.h>

#include <iostream>

namespace lab {
namespace {

void reset_unit() {
  if (unit::active_state() != "inactive") {
    unit::systemctl("stop");
  }
  // This also resets the count of starts, which a unit keeps for as long as it is enabled.
  const std::string enabled = "/etc/systemd/system/multi-user.target.wants/rdma-qosd.service";
  if (unit::active_state() == "failed" || exists(enabled)) {
    unit::systemctl("reset-failed");
  }
  const std::string drop_ins = "/etc/systemd/system/rdma-qosd.service.d";
  if (exists(enabled) || exists(drop_ins)) {
    remove_tree(enabled);
    remove_tree(drop_ins);
    must("systemctl daemon-reload");
  }
  remove_tree("/run/rdma-qosd");
  remove_tree(kProfilePath);
  remove_tree(kLastGoodProfile);
}

void reset_rdma_cm() {
  if (!exists("/sys/module/rdma_cm") || !exists("/sys/module/ib_uverbs")) {
    must("modprobe -a rdma_cm ib_uverbs");
  }
  if (!exists(kRdmaCm)) {
    checked(mount("configfs", "/sys/kernel/config", "configfs", 0, nullptr), "mounting configfs");
  }
  for (const std::string& device : list_directory(kRdmaCm)) {
    checked(rmdir((kRdmaCm + device).c_str()), "rmdir " + device);
  }
}

void reset_network() {
  if (!list_directory("/run/netns").empty()) {
    must("ip -all netns delete");
  }
  for (const std::string& device : list_directory("/sys/devices/virtual/infiniband")) {
    must("rdma link delete " + device);
  }
  for (const std::string& link : list_directory("/sys/devices/virtual/net")) {
    // A veth goes with its peer, and a VLAN with its parent.
    if (link != "lo" && exists("/sys/class/net/" + link)) {
      must("ip link delete " + link);
    }
  }
  // The mode cannot change until the kernel has finished deleting the namespaces.
  if (read_file("/sys/module/ib_core/parameters/netns_mode") != "Y\n") {
    EXPECT_TRUE(eventually([] { return run("rdma system set netns shared").status == 0; }));
  }
  write_file(kTcpEcn, "2");
}

void reset_udev_rules() {
  const std::string rules = "/etc/udev/rules.d/";
  for (const std::string& rule : list_directory(rules)) {
    remove_tree(rules + rule);
    must("udevadm control --reload");
  }
}

void reset_guest() {
  reset_udev_rules();
  reset_unit();
  reset_rdma_cm();
  unplug_all();
  reset_network();
}

void print_evidence(const Journal& journal) {
  std::cout << "--- journal of rdma-qosd\n" << journal.text();
  for (const Nic& nic : plugged_nics()) {
    std::cout << "--- " << nic.text("netdev") << " at " << nic.address() << ": " << nic.writes()
              << " writes, " << nic.bounces() << " bounces:";
    for (const Change& change : nic.history()) {
      std::cout << ' ' << change.key << '=' << change.value;
    }
    std::cout << '\n';
  }
}

}  // namespace

void LabTest::SetUp() {
  reset_guest();
  journal_ = Journal();
}

std::vector<std::string> LabTest::stop_and_list_deaths() {
  if (unit::active_state() != "inactive") {
    unit::systemctl("stop");
  }
  journal_.catch_up();
  std::vector<std::string> deaths;
  for (JournalEntry& entry : journal_.entries(
           {{"MESSAGE_ID", SD_MESSAGE_UNIT_PROCESS_EXIT_STR}, {"COMMAND", "ExecStart"}})) {
    const int status = std::stoi(entry["EXIT_STATUS"]);
    const bool was_meant = entry["EXIT_CODE"] == "exited" ? status == 0 || status == 78
                                                          : !signals_sent_.extract(status).empty();
    if (!was_meant) {
      deaths.push_back(entry["MESSAGE"]);
    }
  }
  return deaths;
}

void LabTest::TearDown() {
  EXPECT_EQ(stop_and_list_deaths(), std::vector<std::string>{});
  if (HasFailure()) {
    print_evidence(journal_);
  }
}

void write_profile(const std::string& yaml) {
  write_file(kProfilePath, yaml);
}

Outcome qosd(const std::string& arguments, const RunOptions& options) {
  Outcome outcome = run("/usr/sbin/rdma-qosd " + arguments, options);
  // A crash prints nothing, which would satisfy every check for absent text.
  EXPECT_LT(outcome.status, 126) << "rdma-qosd " << arguments << " died:\n" << outcome.text();
  return outcome;
}

void write_rdma_cm(const std::string& device, const std::string& file, const std::string& value) {
  const std::string directory = kRdmaCm + device;
  checked(mkdir(directory.c_str(), 0755), "mkdir " + directory);
  write_file(directory + "/ports/1/" + file, value);
  checked(rmdir(directory.c_str()), "rmdir " + directory);
}

testing::AssertionResult exits(const Outcome& outcome, int status) {
  if (outcome.status == status) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "the status is " << outcome.status << ":\n"
                                     << outcome.text();
}

testing::AssertionResult contains(const std::string& text, const std::string& part) {
  return testing::AssertionResult(text.find(part) != std::string::npos) << "in:\n" << text;
}

}  // namespace lab
