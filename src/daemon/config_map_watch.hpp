#pragma once

#include <map>
#include <optional>
#include <string>

#include "rdma_qos/base/handle.hpp"

namespace rdma_qos {

/// Kubernetes updates a mounted ConfigMap by renaming a link called ..data, and sends no signal.
/// An ordinary file is not watched, since it may be half edited.
class ConfigMapWatch {
 public:
  /// Throws std::runtime_error if it can neither watch nor poll.
  explicit ConfigMapWatch(const std::string& profile_path);

  /// Empty unless the profile or its drop-ins are in such a volume.
  std::optional<int> descriptor() const {
    return wakeups_ ? std::optional(wakeups_.get()) : std::nullopt;
  }
  /// Reads the waiting events. True once for each update, when all of its files are in place.
  bool was_swapped();

 private:
  /// What each volume's ..data led to when it was last complete.
  std::map<std::string, std::string> versions_;
  Descriptor wakeups_;
};

}  // namespace rdma_qos
