#include "support/applying.hpp"

#include <algorithm>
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
  return kNoPeriodicCheck + "groups: {roce: {<<: {rdma: {priority: 5}}, nics: eth1, " + keys + "}}";
}

std::string settings_of(const Nic& nic) {
  std::set<std::string> left_out{
      "statistics_calls", "reads",  "writes", "last_write_ns", "bounces",          "faults",
      "carrier",          "netdev", "rdma",   "willing",       "host_owns_buffers"};
  const std::string state = nic.raw_state();
  if (state.find("trust_dscp=0") != std::string::npos) {
    left_out.insert("dscp_map");
  }
  size_t last_class = 7;
  if (state.find("\nprio_tc=") != std::string::npos) {
    last_class = std::stoul(std::ranges::max(split(nic.text("prio_tc"), ',')));
  }
  std::string settings;
  for (const std::string& line : split(state, '\n')) {
    size_t end = 0;
    for (size_t index = 0; index <= last_class && end != std::string::npos; ++index) {
      end = line.find(',', end + 1);
    }
    if (!left_out.contains(line.substr(0, line.find('=')))) {
      settings.append(line, 0, line.starts_with("tc_") ? end : line.size()).append("\n");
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
