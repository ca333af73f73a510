#pragma once

#include <map>
#include <string>
#include <vector>

#include "rdma_qos/base/result.hpp"
#include "rdma_qos/model/settings.hpp"

namespace rdma_qos {

/// What a device had before the first change, in the form of *.original.json: named numbers, so
/// that a setting of many parts can be learnt a part at a time.
using Originals = std::map<std::string, std::uint64_t>;

/// Passes over whatever is known already.
void add_original(Originals& originals, Setting setting, const Value& value);
/// Unknown if it is not among them.
Value original_value(const Originals& originals, Setting setting);

/// Keeps what each device had before the first change since boot, in one file for each.
class OriginalsStore {
 public:
  explicit OriginalsStore(std::string directory) : directory_(std::move(directory)) {}

  /// Empty for a device that has not been changed.
  [[nodiscard]] Result<Originals> load(const std::string& id) const;

  /// Adds what is not known yet. What cannot be written is kept in this process, and tried again.
  void add(const std::string& id, const Originals& found);

  /// Why the last addition was not written; empty if it was.
  [[nodiscard]] const std::string& error() const { return error_; }

  Result<> forget(const std::string& id);

  /// The devices that have a file.
  [[nodiscard]] std::vector<std::string> ids() const;

 private:
  [[nodiscard]] std::string file_of(const std::string& id) const;

  std::string directory_;
  std::map<std::string, Originals> unsaved_;
  std::string error_;
};

}  // namespace rdma_qos
