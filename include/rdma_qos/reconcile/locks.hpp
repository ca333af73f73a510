#pragma once

#include <optional>
#include <string>

#include "rdma_qos/base/handle.hpp"

namespace rdma_qos {

/// Held during the visit of one device. It never waits, and a reader's keeps nobody out. Signals
/// from the terminal wait meanwhile, so that none leaves a configfs directory or half a move.
class VisitLock {
 public:
  /// Devices with the same `key` have one writer at a time.
  VisitLock(const std::string& directory, const std::string& key, bool writes);
  VisitLock(const VisitLock&) = delete;
  VisitLock& operator=(const VisitLock&) = delete;
  ~VisitLock();

  /// Another process is writing there, so this one must not.
  bool has_other_writer() const { return has_other_writer_; }
  /// No other visit is under way. False without root, or without a usable /run.
  bool is_alone() const { return is_alone_; }

 private:
  Descriptor file_;
  bool has_other_writer_ = false;
  bool is_alone_ = false;
};

/// The role of daemon, which one process has at a time.
class DaemonLock {
 public:
  /// Claims it for as long as this lives. False if another process has it.
  bool take(const std::string& directory);

  /// Empty for anyone but root.
  static std::optional<bool> is_taken(const std::string& directory);
  /// The same for root. Others get a sign that any user can feign.
  static bool seems_taken(const std::string& directory);

 private:
  Descriptor file_;
  Descriptor parent_;
};

}  // namespace rdma_qos
