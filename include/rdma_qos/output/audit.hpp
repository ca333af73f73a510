#pragma once

#include <map>
#include <string>
#include <vector>

#include "rdma_qos/host/assignment.hpp"

namespace rdma_qos {

/// "pfc changed from none to 5".
std::string describe(const Change& change);

LogEntry change_entry(const NicReport& nic, Trigger trigger, const Change& change);
LogEntry notice_entry(const NicReport& nic, Trigger trigger, const Notice& notice);

/// Warns of the ports and VFs that a new profile no longer manages.
void log_those_leaving(const HostSnapshot& before, const HostSnapshot& after);
/// Logs what the profile names and a scan does not find, once for as long as that lasts.
void log_what_is_lacking(const HostSnapshot* before, const HostSnapshot& after, Trigger trigger);

/// Turns one device's reports into log entries: one for each change, and one when a problem starts
/// or ends. The same report again gives none. The host's own report has no name.
class AuditTrail {
 public:
  std::vector<LogEntry> entries_for(const NicReport& nic, Trigger trigger);

 private:
  Condition condition_;
  std::string warning_;
  std::map<Setting, Condition> problems_;
};

}  // namespace rdma_qos
