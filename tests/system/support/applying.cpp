#include "support/applying.hpp"

namespace lab {

testing::AssertionResult settles(const std::string& profile) {
  write_profile(profile);
  if (testing::AssertionResult first = exits(qosd("--once"), 0); !first) {
    return first;
  }
  const long writes = total_writes();
  remove_tree("/run/rdma-qosd");
  const Outcome second = qosd("--once");
  if (total_writes() != writes) {
    return testing::AssertionFailure() << "the second pass wrote:\n" << second.text();
  }
  return exits(second, 0);
}

testing::AssertionResult once_says(const std::string& setting, const std::string& status,
                                   const std::string& words) {
  const Report report(qosd("--once --json").out);
  const std::string said = report.setting("eth1", setting, "status") + ": " +
                           report.setting("eth1", setting, "reason") + "; " +
                           report.setting("eth1", setting, "remedy");
  return testing::AssertionResult(said.starts_with(status) && said.find(words) != std::string::npos)
         << said;
}

std::string profile_with(const std::string& keys) {
  return kNoPeriodicCheck + "groups: {roce: {nics: eth1, " + keys + "}}";
}

std::string mapped_dscps(const Nic& nic) {
  std::string pairs;
  int dscp = 0;
  for (const std::string& priority : split(nic.text("dscp_map"), ',')) {
    pairs +=
        priority == "-1" ? "" : (pairs.empty() ? "" : " ") + std::to_string(dscp) + ":" + priority;
    ++dscp;
  }
  return pairs;
}

}  // namespace lab
