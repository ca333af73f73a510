#pragma once

#include <set>
#include <span>
#include <string>

#include "commands/import/shell_tokens.hpp"
#include "commands/import/variables.hpp"
#include "rdma_qos/host/assignment.hpp"

namespace rdma_qos::import_detail {

/// The variables of a script that is being read, and the expansion of words with them.
class ShellScope {
 public:
  /// `doubt` says why the assignment may not take effect; it is empty if it surely does.
  void assign(const std::string& name, std::span<const WordPart> value, Position position,
              const std::string& doubt);
  /// For good: what a function or a loop assigns, it may assign again at any later time.
  void cast_doubt(const std::string& name, Position position, const std::string& doubt);
  void unset(const std::string& name);
  /// Carries out each ${NAME:=fallback} in a word.
  void assign_fallbacks(const Token& word, const std::string& doubt);

  /// A few lines that each double a value could otherwise fill the memory.
  bool has_expanded_too_much() const { return expanded_bytes_ > kMostExpandedBytes; }
  const Variables& variables() const { return variables_; }

 private:
  static constexpr std::size_t kMostExpandedBytes = std::size_t{1} << 20U;

  void expand(std::span<const WordPart> parts, Variable& result);
  void expand_variable(const WordPart& part, Variable& result);

  Variables variables_;
  std::set<std::string> doubted_;
  std::size_t expanded_bytes_ = 0;
};

}  // namespace rdma_qos::import_detail
