#pragma once

#include <csignal>
#include <map>
#include <optional>
#include <string>

#include "rdma_qos/base/handle.hpp"
#include "rdma_qos/reconcile/originals.hpp"
#include "rdma_qos/reconcile/saved_state.hpp"

namespace rdma_qos {

/// Held while one device is read and written, by whichever process does it. Signals from the
/// terminal wait meanwhile, so that none leaves a configfs directory or a held lock behind.
class VisitLock {
 public:
  explicit VisitLock(Descriptor file);
  VisitLock(const VisitLock&) = delete;
  VisitLock& operator=(const VisitLock&) = delete;
  ~VisitLock();

  /// False without root, or without a usable /run.
  bool is_held() const { return static_cast<bool>(file_); }

 private:
  Descriptor file_;
  sigset_t signals_before_{};
};

/// The locks and memories that all rdma-qosd processes share.
class StateDirectory {
 public:
  explicit StateDirectory(std::string path) : path_(std::move(path)), originals_(path_) {}

  VisitLock lock_visit() const;

  /// Claims the role of daemon for as long as this lives. False if another process has it.
  bool become_daemon();
  /// Empty for anyone but root.
  std::optional<bool> daemon_is_running() const;

  SavedState load(const std::string& id) const;
  /// What cannot be written is kept in this process, so that a full /run stops no repair.
  void save(const std::string& id, const SavedState& memory);
  OriginalsStore& originals() { return originals_; }

  /// Why the last save failed, and what that means; empty if it did not.
  [[nodiscard]] std::string error() const;

 private:
  void make_directory() const;
  Descriptor open_lock(const std::string& name) const;
  std::string file_of(const std::string& id) const { return path_ + "/" + id + ".json"; }

  std::string path_;
  OriginalsStore originals_;
  Descriptor daemon_lock_;
  std::map<std::string, SavedState> unsaved_;
  std::string error_;
};

/// One device's memory during a visit.
class StateFile {
 public:
  StateFile(StateDirectory& state, std::string id)
      : state_(state), id_(std::move(id)), saved_(state.load(id_)), current_(saved_) {}

  SavedState& current() { return current_; }
  [[nodiscard]] const SavedState& saved() const { return saved_; }

  /// Writes only a difference.
  void save();

 private:
  StateDirectory& state_;
  std::string id_;
  SavedState saved_;
  SavedState current_;
};

}  // namespace rdma_qos
