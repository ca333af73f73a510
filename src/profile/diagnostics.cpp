#include "rdma_qos/profile/diagnostics.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "rdma_qos/base/text.hpp"

namespace rdma_qos {

std::string to_string(const Diagnostic& diagnostic) {
  const std::string place =
      diagnostic.line == 0 ? "" : fmt::format(":{}:{}", diagnostic.line, diagnostic.column);
  const bool is_error = diagnostic.severity == Severity::kError;
  return printable(fmt::format("{}{}: {}: {}", diagnostic.file, place,
                               is_error ? "error" : "warning", diagnostic.message));
}

namespace profile_detail {

Diagnostics::Diagnostics(std::string file) : file_(std::move(file)) {}

void Diagnostics::error(Position position, std::string_view message) {
  add(Severity::kError, position, message);
}

void Diagnostics::warning(Position position, std::string_view message) {
  add(Severity::kWarning, position, message);
}

void Diagnostics::add(Severity severity, Position position, std::string_view message) {
  Pile& pile = severity == Severity::kError ? errors_ : warnings_;
  ++pile.count;
  if (pile.overflowed) {
    return;
  }
  Diagnostic added{severity, file_, position.line, position.column, printable(message)};
  // A mistake under an anchor is met again at each of its aliases.
  const bool repeated = std::ranges::any_of(pile.shown, [&](const auto& old) {
    return old.line == added.line && old.column == added.column && old.message == added.message;
  });
  if (repeated) {
    return;
  }
  pile.overflowed = pile.shown.size() == kMostShown;
  if (!pile.overflowed) {
    pile.shown.push_back(std::move(added));
  }
}

std::vector<Diagnostic> Diagnostics::in_file_order() const {
  std::vector<Diagnostic> all = errors_.shown;
  all.insert(all.end(), warnings_.shown.begin(), warnings_.shown.end());
  std::ranges::stable_sort(all, [](const Diagnostic& left, const Diagnostic& right) {
    return std::pair(left.line, left.column) < std::pair(right.line, right.column);
  });
  if (warnings_.overflowed) {
    all.push_back({Severity::kWarning, file_, 0, 0,
                   fmt::format("there are more warnings; only {} are shown", kMostShown)});
  }
  if (errors_.overflowed) {
    all.push_back({Severity::kError, file_, 0, 0,
                   fmt::format("there are more errors; only {} are shown", kMostShown)});
  }
  return all;
}

std::string in_quotes(std::string_view text) {
  constexpr std::size_t kLongest = 60;
  if (text.size() <= kLongest) {
    return fmt::format("\"{}\"", text);
  }
  std::size_t end = kLongest;
  while (end > 0 && (static_cast<unsigned char>(text[end]) & 0xc0U) == 0x80) {
    --end;
  }
  return fmt::format("\"{}...\"", text.substr(0, end));
}

}  // namespace profile_detail
}  // namespace rdma_qos
