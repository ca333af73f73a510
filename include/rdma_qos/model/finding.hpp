#pragma once

#include <string>
#include <vector>

namespace rdma_qos {

/// One thing that --doctor has to say.
struct Finding {
  enum class Level {
    /// Worth knowing, on a host that is healthy too.
    kAdvice,
    /// The check could not be made: "could not tell".
    kUnknown,
    kWarning,
    kError,
  };

  Level level = Level::kWarning;
  /// The check's permanent name, such as "link_local_address".
  std::string check;
  /// An interface, an RDMA device, a group or a file; empty for the host.
  std::string subject;
  std::string seen;
  std::string why;
  std::string fix;
};

using FindingList = std::vector<Finding>;

}  // namespace rdma_qos
