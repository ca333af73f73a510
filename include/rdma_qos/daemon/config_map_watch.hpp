#pragma once

#include <optional>
#include <string>
#include "rdma_qos/core/descriptor.hpp"

namespace rdma_qos {

/// Kubernetes updates a mounted ConfigMap by renaming a link called ..data, and sends no signal.
/// An ordinary file is not watched, since it may be half edited.
class ConfigMapWatch {
 public:
  explicit ConfigMapWatch(const std::string& profile_path);

  /// Empty unless the profile is in such a volume.
  std::optional<int> descriptor() const;
  /// Reads the waiting events.
  bool was_swapped() const;

 private:
  Descriptor inotify_;
};

}  // namespace rdma_qos
