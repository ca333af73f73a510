#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "rdma_qos/profile/load.hpp"

namespace rdma_qos::profile_detail {

/// From 1; 0 stands for the file as a whole.
struct Position {
  int line = 0;
  int column = 0;
};

/// Collects what is wrong with one file, up to a number that a person could read.
class Diagnostics {
 public:
  static constexpr std::size_t kMostShown = 100;

  explicit Diagnostics(std::string file) : file_(std::move(file)) {}

  const std::string& file() const { return file_; }

  void error(Position position, std::string_view message) {
    ++error_count_;
    add(errors_, Severity::kError, position, message);
  }
  void warning(Position position, std::string_view message) {
    add(warnings_, Severity::kWarning, position, message);
  }

  /// Counts repeats and those beyond the limit too, so any new error changes it.
  std::size_t error_count() const { return error_count_; }
  /// Whether further errors would go unshown, so that looking for them is wasted time.
  bool is_full() const { return errors_.size() > kMostShown; }

  std::vector<Diagnostic> in_file_order() const;

 private:
  void add(std::vector<Diagnostic>& list, Severity severity, Position position,
           std::string_view message) const;

  std::string file_;
  // Apart, so that warnings cannot crowd out an error.  Each takes one more than is shown.
  std::vector<Diagnostic> errors_;
  std::vector<Diagnostic> warnings_;
  std::size_t error_count_ = 0;
};

/// The user's text in quotes, cut short if it is long.
std::string in_quotes(std::string_view text);

}  // namespace rdma_qos::profile_detail
