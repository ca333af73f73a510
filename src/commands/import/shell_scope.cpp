#include "commands/import/shell_scope.hpp"

#include <fmt/format.h>

namespace rdma_qos::import_detail {

void ShellScope::assign(const std::string& name, std::span<const WordPart> value, Position position,
                        const std::string& doubt) {
  if (!doubt.empty()) {
    cast_doubt(name, position, doubt);
  } else if (!doubted_.contains(name)) {
    Variable variable{.position = position};
    expand(value, variable);
    variables_[name] = std::move(variable);
  }
}

void ShellScope::cast_doubt(const std::string& name, Position position, const std::string& doubt) {
  if (doubted_.insert(name).second) {
    variables_[name] = {.position = position, .doubt = doubt};
  }
}

void ShellScope::unset(const std::string& name) {
  if (!doubted_.contains(name)) {
    variables_.erase(name);
  }
}

void ShellScope::assign_fallbacks(const Token& word, const std::string& doubt) {
  for (const WordPart& part : word.parts) {
    if (part.operation.ends_with('=')) {
      assign(part.text, {&part, 1}, word.position, doubt);
    }
  }
}

void ShellScope::expand(std::span<const WordPart> parts, Variable& result) {
  for (const WordPart& part : parts) {
    if (!result.doubt.empty() || has_expanded_too_much()) {
      return;
    }
    switch (part.kind) {
      case WordPart::Kind::kText:
        result.value += part.text;
        break;
      case WordPart::Kind::kVariable:
        expand_variable(part, result);
        break;
      case WordPart::Kind::kComputed:
        result.doubt = "it uses " + part.text;
        break;
    }
  }
}

void ShellScope::expand_variable(const WordPart& part, Variable& result) {
  const auto found = variables_.find(part.text);
  if (found == variables_.end()) {
    if (part.operation.empty()) {
      result.doubt = fmt::format("it uses ${}, which is not set above", part.text);
    }
    result.assumed_unset = part.text;
    expand(part.fallback, result);
    return;
  }
  const Variable& variable = found->second;
  expanded_bytes_ += variable.value.size() + variable.assumed_unset.size();
  if (!variable.assumed_unset.empty()) {
    result.assumed_unset = variable.assumed_unset;
  }
  if (!variable.doubt.empty()) {
    result.doubt =
        fmt::format("it uses ${}, which line {} leaves unknown", part.text, variable.position.line);
  } else if (variable.value.empty() && part.operation.starts_with(':')) {
    expand(part.fallback, result);
  } else {
    result.value += variable.value;
  }
}

}  // namespace rdma_qos::import_detail
