#pragma once

#include <gtest/gtest.h>

#include <set>
#include <string>
#include <vector>

#include "support/files.hpp"
#include "support/journal.hpp"
#include "support/nic.hpp"
#include "support/process.hpp"
#include "support/report.hpp"
#include "support/unit.hpp"
#include "support/wait.hpp"

namespace lab {

inline const std::string kProfilePath = "/etc/rdma-qos.yaml";
inline const std::string kLastGoodProfile = "/var/lib/rdma-qosd/last-good.yaml";
inline const std::string kRdmaCm = "/sys/kernel/config/rdma_cm/";
inline const std::string kTcpEcn = "/proc/sys/net/ipv4/tcp_ecn";

// Each test gets a guest with no NIC, no profile and no daemon.
class LabTest : public testing::Test {
 protected:
  void SetUp() override;
  void TearDown() override;

  // Stops the unit, and gives what systemd has said of each time that the daemon died in this test.
  // A restart would otherwise hide that. A refused profile is no death.
  std::vector<std::string> stop_and_list_deaths();

  Journal journal_;
  // A test that sends the daemon a signal on purpose counts it here.
  std::multiset<int> signals_sent_;
};

void write_profile(const std::string& yaml);
Outcome qosd(const std::string& arguments, const RunOptions& options = {});

// Another program's write to `file` of port 1 in rdma_cm's configfs.
void write_rdma_cm(const std::string& device, const std::string& file, const std::string& value);

testing::AssertionResult exits(const Outcome& outcome, int status);
testing::AssertionResult contains(const std::string& text, const std::string& part);

}  // namespace lab
