#pragma once

#include <map>
#include <string>

#include "rdma_qos/base/result.hpp"
#include "rdma_qos/profile/profile.hpp"
#include "rdma_qos/reconcile/history.hpp"

namespace rdma_qos {

/// The files that all rdma-qosd processes share. What cannot be written is kept in this process and
/// tried again, so that a full /run stops no repair.
class StateDirectory {
 public:
  explicit StateDirectory(std::string path) : path_(std::move(path)) {}

  const std::string& path() const { return path_; }

  /// An error if the file is damaged.
  Result<History> load(const std::string& id, Time now = kNever) const;
  void save(const std::string& id, const History& state);

  /// What a device had before the first change since boot; empty if it has not been changed.
  Result<Originals> load_originals(const std::string& id) const;
  /// Adds what is not known yet.
  void add_originals(const std::string& id, const Originals& found);
  Result<> forget_originals(const std::string& id);
  std::vector<std::string> ids_with_originals() const;

  /// Whether it equals the last good copy that the first daemon of this boot found.
  bool was_in_force_before_boot(const Profile& profile) const;

  /// Tries again to write what could not be written. Returns whether nothing is left.
  bool flush();
  /// Why something is not saved, and what that means; empty if all is.
  [[nodiscard]] std::string error() const;

 private:
  std::string originals_file(const std::string& id) const;
  Result<std::string> read(const std::string& file) const;
  void write(const std::string& file, const std::string& text);

  std::string path_;
  std::map<std::string, std::string> unsaved_;
  /// By `id`, with the hash of its text. To parse a file again would be half of a visit's work.
  mutable std::map<std::string, std::pair<std::size_t, History>> known_;
  std::string write_error_;
  std::string originals_error_;
};

/// One device's memory during a visit.
class StateFile {
 public:
  StateFile(StateDirectory& state, std::string id, Time now);

  /// Why it starts afresh, if the file was damaged.
  const std::string& damage() const { return damage_; }
  History& current() { return current_; }
  [[nodiscard]] const History& saved() const { return saved_; }

  /// Writes only a difference.
  void save();

 private:
  StateDirectory& state_;
  std::string id_;
  std::string damage_;
  History saved_;
  History current_;
};

}  // namespace rdma_qos
