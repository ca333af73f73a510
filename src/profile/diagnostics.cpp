#include "rdma_qos/profile/diagnostics.hpp"

#include <algorithm>
#include <iterator>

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

void Diagnostics::add(std::vector<Diagnostic>& list, Severity severity, Position position,
                      std::string_view message) const {
  if (list.size() > kMostShown) {
    return;
  }
  // A mistake under an anchor is met again at each of its aliases.
  if (const Diagnostic added{severity, file_, position.line, position.column, printable(message)};
      !contains(list, added)) {
    list.push_back(added);
  }
}

std::vector<Diagnostic> Diagnostics::in_file_order() const {
  std::vector<Diagnostic> all;
  for (const std::vector<Diagnostic>* list : {&errors_, &warnings_}) {
    std::copy_n(list->begin(), std::min(list->size(), kMostShown), std::back_inserter(all));
  }
  std::ranges::stable_sort(
      all, {}, [](const Diagnostic& each) { return std::pair(each.line, each.column); });
  for (const auto& [list, noun] : {std::pair{&warnings_, "warnings"}, {&errors_, "errors"}}) {
    if (list->size() > kMostShown) {
      all.push_back({list->front().severity, file_, 0, 0,
                     fmt::format("there are more {}; only {} are shown", noun, kMostShown)});
    }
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
