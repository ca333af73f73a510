#pragma once

#include <string>
#include <vector>

#include "support/example_host.hpp"

namespace lab {

// One run of --doctor --json.
class Examined {
 public:
  explicit Examined(const RunOptions& options = {}) : outcome(qosd("--doctor --json", options)) {}

  // Findings are lines of "LEVEL CHECK SUBJECT: SEEN | WHY | FIX"; the host's SUBJECT is "host".
  // Some line must start with `start`, and hold `part`.
  testing::AssertionResult finds(const std::string& start, const std::string& part = "") const;
  testing::AssertionResult passes(const std::string& check) const;
  // Apart from a daemon that the test has not started.
  testing::AssertionResult is_healthy() const;
  std::string device(const std::string& name, const std::string& field) const;

  Outcome outcome;

 private:
  std::vector<std::string> lines() const;
};

// eth1 and eth2 in the group gpu, with nothing for --doctor to warn of.
class ExaminedHost : public LabTest {
 protected:
  void SetUp() override;
  void TearDown() override;

  // Writes and applies the profile, with further keys such as "pfc: off".
  static void configure(const std::string& keys = "", const std::string& nics = "eth1, eth2");
  static void wait_for_link_local(const std::string& interface);

  // These last until the test ends.
  void set_sysctl(const std::string& path, const std::string& value);
  static void install_storage_scale();
  void cover_with_empty_directory(const std::string& path);
  // Hides the real PCI devices behind copies of their ids, and gives the directory of a new one.
  std::string add_pci_device(const std::string& vendor, const std::string& device,
                             const std::string& device_class);

  Nic eth1_{""};
  Nic eth2_{""};

 private:
  std::vector<std::pair<std::string, std::string>> sysctls_;
  std::vector<std::string> covered_;
};

}  // namespace lab
