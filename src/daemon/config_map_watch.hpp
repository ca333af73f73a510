#pragma once

#include <map>
#include <string>

#include "rdma_qos/base/clock.hpp"

namespace rdma_qos {

/// Kubernetes updates a mounted ConfigMap by renaming a link called ..data, and sends no signal.
/// An ordinary file is not watched, since it may be half edited.
class ConfigMapWatch {
 public:
  explicit ConfigMapWatch(const std::string& profile_path);

  /// True once for each update, when all of its files are in place.
  bool was_swapped(Time now);
  Time next_look() const { return next_look_; }

 private:
  /// What each volume's ..data led to when it was last complete.
  std::map<std::string, std::string> versions_;
  Time next_look_;
};

}  // namespace rdma_qos
