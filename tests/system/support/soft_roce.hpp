#pragma once

#include <string>
#include <vector>

#include "support/process.hpp"

namespace lab {

struct CapturedPacket {
  std::string source;
  int tos = 0;
};

// The first packet of each SEND that takes several, on wire1 in both directions.
class LongSendCapture {
 public:
  LongSendCapture();
  std::vector<CapturedPacket> stop();

 private:
  Process tcpdump_;
};

// These throw if it does not happen.
void wait_for_text(const Process& process, const std::string& text);
void wait_for_rdma_listener();

// Two Soft-RoCE devices, rxe1 and rxe2, on the ends of a veth pair, wire1 and wire2.
class SoftRocePair {
 public:
  // With `is_tagged`, the addresses are on VLANs above them, wire1.100 and wire2.100.
  explicit SoftRocePair(bool is_tagged = false);
  SoftRocePair(const SoftRocePair&) = delete;
  SoftRocePair& operator=(const SoftRocePair&) = delete;
  ~SoftRocePair();  // NOLINT(bugprone-exception-escape): a guest that cannot be reset is of no use

  // The data packets of an rping from wire1 to wire2, in both directions.
  static std::vector<CapturedPacket> capture_rping();
};

}  // namespace lab
