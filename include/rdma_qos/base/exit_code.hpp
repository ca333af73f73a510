#pragma once

namespace rdma_qos {

/// The numbers from 64 up are those of sysexits.h.
enum class ExitCode {
  kOk = 0,
  kWrong = 1,
  kUnknown = 2,
  kUsage = 64,
  kNeedsRoot = 77,
  kBadProfile = 78,
};

}  // namespace rdma_qos
