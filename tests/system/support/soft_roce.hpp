#pragma once

#include <string>
#include <vector>

namespace lab {

struct CapturedPacket {
  std::string source;
  int tos = 0;
};

// Two Soft-RoCE devices, rxe1 and rxe2, on the ends of a veth pair, wire1 and wire2.
class SoftRocePair {
 public:
  SoftRocePair();
  SoftRocePair(const SoftRocePair&) = delete;
  SoftRocePair& operator=(const SoftRocePair&) = delete;
  ~SoftRocePair();

  // The data packets of an rping from wire1 to wire2, in both directions.
  static std::vector<CapturedPacket> capture_rping();
};

}  // namespace lab
