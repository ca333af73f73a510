#pragma once

#include <map>
#include <string>
#include <vector>

#include "rdma_qos/model/report.hpp"

namespace rdma_qos {

/// "pfc changed from none to 5".
std::string describe(const Change& change);

LogEntry change_entry(const NicReport& nic, Trigger trigger, const Change& change);
LogEntry notice_entry(const NicReport& nic, Trigger trigger, const Notice& notice);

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
