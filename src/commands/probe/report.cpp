#include "commands/probe/report.hpp"

#include <algorithm>

namespace rdma_qos {

double ProbeTiming::bits_per_second() const {
  return stream_ns == 0 ? 0
                        : 8e9 * static_cast<double>(stream_bytes) / static_cast<double>(stream_ns);
}

Verdict verdict_of(const ProbeDirection& direction) {
  const ProbeEnd& sender = direction.sender;
  if (!direction.wrong_priority.empty()) {
    return Verdict::kWrong;
  }
  if (sender.unjudged) {
    return Verdict::kUnknown;
  }
  return sender.wanted_dscp == dscp_of(sender.tos) ? Verdict::kInSync : Verdict::kWrong;
}

Verdict verdict_of(const ProbeReport& report) {
  if (!report.outbound || !report.inbound || !report.error.empty()) {
    return Verdict::kWrong;
  }
  return std::max(verdict_of(*report.outbound), verdict_of(*report.inbound));
}

}  // namespace rdma_qos
