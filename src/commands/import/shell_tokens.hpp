#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "rdma_qos/profile/diagnostics.hpp"

namespace rdma_qos::import_detail {

using profile_detail::Position;

/// A piece of a word, with its quotes removed.
struct WordPart {
  enum class Kind {
    kText,
    kVariable,  ///< `text` is its name.
    kComputed,  ///< Only a shell could tell its value; `text` says what it is.
  };

  Kind kind = Kind::kText;
  std::string text;
  /// The ":-", "-", ":=" or "=" of ${NAME:-fallback}, if there is one.
  std::string operation;
  std::vector<WordPart> fallback;
};

struct Token {
  /// A newline is an operator too.
  bool is_operator = false;
  /// As written; it points into the script.
  std::string_view spelling;
  Position position;
  /// No two neighbours are both text.
  std::vector<WordPart> parts;
};

/// Thrown for a script that cannot be followed.
struct ShellError : std::runtime_error {
  ShellError(Position where, const std::string& message)
      : std::runtime_error(message), position(where) {}
  Position position;
};

/// The words and control operators of a script with LF line ends. Comments, redirections and
/// here-documents are left out.
std::vector<Token> shell_tokens(std::string_view script);

/// The variable name with which `text` starts; empty if there is none.
std::string_view leading_name(std::string_view text);

}  // namespace rdma_qos::import_detail
