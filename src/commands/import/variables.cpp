#include "commands/import/variables.hpp"

#include <algorithm>
#include <initializer_list>
#include <optional>
#include <span>
#include <vector>

#include <fmt/format.h>

#include "commands/import/shell_scope.hpp"

namespace rdma_qos::import_detail {
namespace {

using Words = std::span<const Token>;

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> choices) {
  return std::ranges::find(choices, word) != choices.end();
}

struct Assignment {
  std::string name;
  std::vector<WordPart> value;
};

std::optional<Assignment> as_assignment(const Token& word) {
  if (word.parts.empty() || word.parts[0].kind != WordPart::Kind::kText) {
    return std::nullopt;
  }
  const std::string_view text = word.parts[0].text;
  const std::string name(leading_name(text));
  const bool appends = text.substr(name.size()).starts_with("+=");
  if (name.empty() || (!appends && !text.substr(name.size()).starts_with('='))) {
    return std::nullopt;
  }
  Assignment assignment{name, word.parts};
  assignment.value[0].text.erase(0, text.find('=') + 1);
  if (appends) {
    assignment.value.insert(assignment.value.begin(), {WordPart::Kind::kVariable, name, "-"});
  }
  return assignment;
}

bool is_assignment(const Token& word) {
  return as_assignment(word).has_value();
}

/// As in "sudo GPU_RDMA_PRIORITY=5 bash ./set-rdma-qos.sh".
bool starts_spiderpool_script(Words words) {
  const auto program = std::ranges::find_if(words, [](const Token& word) {
    return !is_assignment(word) && !word.spelling.starts_with('-') &&
           !is_one_of(word.spelling, {"sudo", "env", "exec", "bash", "sh", "/bin/bash"});
  });
  return program != words.end() &&
         (program->spelling.find("rdma-qos.sh") != std::string_view::npos ||
          program->spelling.find("rdma_qos.sh") != std::string_view::npos);
}

/// Not with an option such as -i or -n, which changes what an assignment means.
bool is_plain_declaration(Words words) {
  return is_one_of(words[0].spelling, {"export", "readonly", "declare", "typeset"}) &&
         std::ranges::all_of(words, [](const Token& word) {
           return !word.spelling.starts_with('-') ||
                  word.spelling.find_first_not_of("-xrg") == std::string_view::npos;
         });
}

/// Follows a script's commands far enough to tell which assignments surely take effect.
class ScriptWalk {
 public:
  Variables run(Words tokens) {
    while (!tokens.empty() && !has_exited_) {
      const auto end = std::ranges::find_if(tokens, &Token::is_operator);
      const std::string_view sign = end == tokens.end() ? "\n" : end->spelling;
      const Words words = without_keywords({tokens.begin(), end});
      if (!words.empty()) {
        if (is_one_of(words[0].spelling, {"source", ".", "eval"})) {
          throw ShellError(words[0].position,
                           fmt::format("\"{}\" can set any variable, and nothing is run here; put "
                                       "the assignments themselves in its place",
                                       words[0].spelling));
        }
        read_command(words, sign);
        if (scope_.has_expanded_too_much()) {
          throw ShellError(words[0].position, "the variables expand to more than 1 MiB");
        }
      }
      open_blocks_ += sign == "(" ? "(" : "";
      // The patterns of a case end in a ) that nothing opened.
      if (sign == ")" && open_blocks_.ends_with('(')) {
        open_blocks_.pop_back();
      }
      tokens = {end == tokens.end() ? end : end + 1, tokens.end()};
    }
    return scope_.variables();
  }

 private:
  Words without_keywords(Words words) {
    for (; !words.empty(); words = words.subspan(1)) {
      const std::string_view word = words[0].spelling;
      if (is_one_of(word, {"while", "until"}) && open_blocks_.empty()) {
        work_line_ = work_line_.value_or(words[0].position.line);
      }
      if (is_one_of(word, {"if", "while", "until", "for", "select", "case", "{"})) {
        open_blocks_ += '{';
      } else if (is_one_of(word, {"fi", "done", "esac", "}"})) {
        open_blocks_.resize(open_blocks_.size() - (open_blocks_.empty() ? 0 : 1));
        follows_condition_ = false;
      } else if (word == "function" && words.size() > 1) {
        words = words.subspan(1);
      } else if (!is_one_of(word, {"then", "elif", "else", "do", "!"})) {
        break;
      }
    }
    return words;
  }

  std::string doubt_here(bool is_conditional) const {
    if (!open_blocks_.empty() || is_conditional) {
      return "it is set in a condition, a loop, a function or a pipeline";
    }
    return work_line_ ? fmt::format("it is set after the work has begun on line {}", *work_line_)
                      : "";
  }

  /// `sign` is the operator that ends the command.
  void read_command(Words words, std::string_view sign) {
    const bool starts_script = starts_spiderpool_script(words);
    // The script did run, or there would be nothing to import.
    const std::string doubt =
        doubt_here(!starts_script && (follows_condition_ || sign == "|" || sign == "&"));
    for (const Token& word : words) {
      scope_.assign_fallbacks(word, doubt);
    }
    const bool only_assigns =
        std::ranges::all_of(words, is_assignment) || is_plain_declaration(words);
    if (only_assigns || starts_script) {
      for (const Token& word : words) {
        if (const std::optional<Assignment> assignment = as_assignment(word)) {
          scope_.assign(assignment->name, assignment->value, word.position, doubt);
        }
      }
    } else if (words[0].spelling == "unset" && doubt.empty()) {
      for (const Token& word : words.subspan(1)) {
        scope_.unset(std::string(word.spelling));
      }
    } else if (words[0].spelling == "exit") {
      has_exited_ = open_blocks_.empty() && !follows_condition_;
    } else if (words[0].spelling != "echo") {
      doubt_names_in(words);
    }
    if (starts_script) {
      work_line_ = work_line_.value_or(words[0].position.line);
    }
    // An assignment succeeds, so what follows its && runs.
    follows_condition_ =
        sign == "||" || sign == "|" || (sign == "&&" && (follows_condition_ || !only_assigns));
  }

  /// Catches `read NAME` and its like, and the slips `NAME = 5` and `NAME=eth1 eth2`.
  void doubt_names_in(Words words) {
    for (const Token& word : words) {
      if (const std::string_view name = leading_name(word.spelling); !name.empty()) {
        scope_.cast_doubt(std::string(name), word.position,
                          "it is part of a command; an assignment has no space around its =, and "
                          "straight quotes around a value with spaces");
      }
    }
  }

  ShellScope scope_;
  /// A ( for each open subshell, and a { for any other block.
  std::string open_blocks_;
  bool follows_condition_ = false;
  bool has_exited_ = false;
  /// Of the endless loop, or of the call of rdma-qos.sh. Neither sees a later assignment.
  std::optional<int> work_line_;
};

}  // namespace

Variables variables_of_script(std::string_view script) {
  return ScriptWalk().run(shell_tokens(script));
}

}  // namespace rdma_qos::import_detail
