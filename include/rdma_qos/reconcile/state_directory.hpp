#pragma once

#include <csignal>
#include <map>
#include <optional>
#include <string>

#include "rdma_qos/base/handle.hpp"
#include "rdma_qos/base/result.hpp"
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

/// The locks and files that all rdma-qosd processes share. What cannot be written is kept in this
/// process and tried again, so that a full /run stops no repair.
class StateDirectory {
 public:
  explicit StateDirectory(std::string path) : path_(std::move(path)) {}

  VisitLock lock_visit() const;
  /// Claims the role of daemon for as long as this lives. False if another process has it.
  bool become_daemon();
  /// Empty for anyone but root.
  std::optional<bool> daemon_is_running() const;

  SavedState load(const std::string& id) const;
  void save(const std::string& id, const SavedState& state);

  /// What a device had before the first change since boot; empty if it has not been changed.
  Result<Originals> load_originals(const std::string& id) const;
  /// Adds what is not known yet.
  void add_originals(const std::string& id, const Originals& found);
  Result<> forget_originals(const std::string& id);
  std::vector<std::string> ids_with_originals() const;

  /// Why the last save of either kind failed, and what that means; empty if neither did.
  [[nodiscard]] std::string error() const;

 private:
  Descriptor open_lock(const std::string& name) const;
  std::string originals_file(const std::string& id) const;
  Result<std::string> read(const std::string& file) const;
  /// Returns why it failed, if it did.
  std::string write(const std::string& file, const std::string& text);

  std::string path_;
  Descriptor daemon_lock_;
  std::map<std::string, std::string> unsaved_;
  std::string state_error_;
  std::string originals_error_;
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
