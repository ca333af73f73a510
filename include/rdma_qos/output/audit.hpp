#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "rdma_qos/model/report.hpp"

namespace rdma_qos {

/// "pfc changed from none to 5".
std::string describe(const Change& change);

LogEntry change_entry(const NicReport& nic, Trigger trigger, const Change& change);

/// Turns reports into log entries: one for each change, and one when a problem starts or ends.
/// The same report again gives none.
class AuditTrail {
 public:
  /// `key` stands for the NIC whatever its name is. The host's own report has no name.
  std::vector<LogEntry> entries_for(const std::string& key, const NicReport& nic, Trigger trigger);
  /// Drops what is remembered of NICs that have gone.
  void keep_only(const std::set<std::string>& keys);

 private:
  struct Known {
    Condition condition;
    std::string warning;
    std::map<Setting, Condition> problems;
  };

  std::map<std::string, Known> known_;
};

}  // namespace rdma_qos
