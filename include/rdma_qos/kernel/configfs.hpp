#pragma once

#include <functional>
#include <string>

#include "rdma_qos/base/result.hpp"

namespace rdma_qos {

/// Drivers show their settings in configfs only inside a directory that someone has made, and one
/// that is left there stops the module from unloading.
class Configfs {
 public:
  /// `note` is where the directory in use is noted, in case the process is killed. Processes that
  /// share a note must not use it at the same time.
  explicit Configfs(std::string note) : note_(std::move(note)) {}

  /// Runs `use` while `directory` exists, and removes it afterwards unless it was someone else's.
  Result<> within(const std::string& directory, const std::function<Result<>()>& use) const;

  void remove_leftover() const;

 private:
  Result<> try_within(const std::string& directory, const std::function<Result<>()>& use) const;

  std::string note_;
};

}  // namespace rdma_qos
