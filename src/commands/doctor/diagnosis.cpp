#include "commands/doctor/diagnosis.hpp"

#include <algorithm>

namespace rdma_qos {

std::size_t Diagnosis::count(Finding::Level level) const {
  return static_cast<std::size_t>(
      std::count_if(findings.begin(), findings.end(),
                    [&](const Finding& finding) { return finding.level == level; }));
}

Verdict Diagnosis::verdict() const {
  return count(Finding::Level::kError) > 0 ? Verdict::kWrong : settings;
}

bool Diagnosis::is_healthy() const {
  return verdict() == Verdict::kInSync && count(Finding::Level::kWarning) == 0;
}

std::string_view name_of(Finding::Level level) {
  switch (level) {
    case Finding::Level::kAdvice:
      return "advice";
    case Finding::Level::kUnknown:
      return "unknown";
    case Finding::Level::kWarning:
      return "warning";
    case Finding::Level::kError:
      return "error";
  }
  return {};
}

unsigned rdma_mtu_for(unsigned interface_mtu) {
  // As the kernel reckons: IPv6, UDP, the base header, the largest extensions, and the checksum.
  constexpr unsigned kHeaders = 40 + 8 + 12 + 4 + 28 + 4;
  for (const unsigned payload : {4096U, 2048U, 1024U, 512U, 256U}) {
    if (payload + kHeaders <= interface_mtu) {
      return payload;
    }
  }
  return 0;
}

}  // namespace rdma_qos
