#include "support/applying.hpp"

#include <set>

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

std::string settings_of(const Nic& nic) {
  std::set<std::string> left_out{"reads",   "writes",           "last_write_ns", "bounces",
                                 "faults",  "carrier",          "netdev",        "rdma",
                                 "willing", "host_owns_buffers"};
  const std::string state = nic.raw_state();
  if (state.find("trust_dscp=0") != std::string::npos) {
    left_out.insert("dscp_map");
  }
  const bool has_one_class = state.find("prio_tc=0,0,0,0,0,0,0,0") != std::string::npos;
  std::string settings;
  for (const std::string& line : split(state, '\n')) {
    if (!left_out.contains(line.substr(0, line.find('=')))) {
      settings
          .append(line, 0, has_one_class && line.starts_with("tc_") ? line.find(',') : line.size())
          .append("\n");
    }
  }
  return settings;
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
