#include <fnmatch.h>

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "profile/yaml.hpp"
#include "rdma_qos/base/text.hpp"
#include "rdma_qos/profile/encoding.hpp"

namespace rdma_qos::profile_detail {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;

struct Line {
  int number;
  std::string_view text;

  Position at(std::size_t offset) const { return {number, static_cast<int>(offset) + 1}; }
};

/// The lines that are neither blank nor only a comment.
std::vector<Line> content_lines(std::string_view text) {
  std::vector<Line> lines;
  for (int number = 1; !text.empty(); ++number) {
    const std::string_view line = text.substr(0, text.find('\n'));
    if (const std::string_view content = trim(line); !content.empty() && content.front() != '#') {
      lines.push_back({number, line});
    }
    text.remove_prefix(std::min(line.size() + 1, text.size()));
  }
  return lines;
}

std::optional<std::size_t> unclosed_quote(std::string_view line) {
  std::optional<std::size_t> opening;
  for (std::size_t i = 0; i < line.size(); ++i) {
    const bool starts_word = i == 0 || std::string_view(" \t[{,").find(line[i - 1]) != kNowhere;
    if (!opening) {
      if (starts_word && line[i] == '#') {
        break;
      }
      if (starts_word && (line[i] == '"' || line[i] == '\'')) {
        opening = i;
      }
    } else if (line[*opening] == '"' && line[i] == '\\') {
      ++i;
    } else if (line[i] == line[*opening]) {
      opening.reset();
    }
  }
  return opening;
}

std::string_view without_comment(std::string_view line) {
  return trim(line.substr(0, line.find(" #")));
}

std::string syntax_hint(std::string_view line, std::string_view previous) {
  constexpr const char* kQuoteGlobs =
      "a glob needs quotes, as in \"eth[12]\", and an alias needs an anchor above it";
  constexpr std::array<std::pair<const char*, const char*>, 4> kHintsByPattern{{
      {"*: driver: *", "write driver:NAME without a space"},
      {"?*[?]*", kQuoteGlobs},
      {"*[! {,[][[]*", kQuoteGlobs},
      {"*[ {,[][*]*", kQuoteGlobs},
  }};
  if (line.starts_with("```") || previous.starts_with("```")) {
    return "remove the ``` lines, which are Markdown";
  }
  if (has_curly_quote(line)) {
    return "replace the curly quotes with straight ones";
  }
  const std::string before_merge(line.substr(0, line.find("<<")));
  for (const auto& [pattern, hint] : kHintsByPattern) {
    if (::fnmatch(pattern, before_merge.c_str(), 0) == 0) {
      return hint;
    }
  }
  for (const std::string_view candidate : {previous, line}) {
    if (lacks_space_after_colon(candidate) && !candidate.starts_with('-')) {
      return fmt::format("put a space after the colon in {}", in_quotes(candidate));
    }
  }
  return "check the indentation and punctuation here and on the line above";
}

}  // namespace

bool is_fit_to_parse(std::string_view text, bool was_wide, Diagnostics& diagnostics) {
  // yaml-cpp takes some of these for the end of the file.
  if (!was_wide && !has_no_control_character(text, diagnostics)) {
    return false;
  }
  const std::size_t errors_before = diagnostics.error_count();
  std::size_t punctuation = 0;
  for (const Line& line : content_lines(text)) {
    if (const std::size_t tab = line.text.find('\t'); tab < line.text.find_first_not_of(" \t")) {
      diagnostics.error(line.at(tab), "this line is indented with a tab; use spaces");
    }
    // A wide file cannot be given the end marker that makes yaml-cpp notice this.
    if (const auto quote = was_wide ? unclosed_quote(line.text) : std::nullopt) {
      diagnostics.error(line.at(*quote), "this quote is not closed");
    }
    // yaml-cpp holds all the tokens of a [...] or {...} in memory before it reports the first.
    // One value needs two of these signs at most.
    for (const char character : line.text) {
      punctuation += std::string_view("[{,:?").find(character) == kNowhere ? 0U : 1U;
    }
    if (punctuation > 2 * kMostNodes) {
      diagnostics.error(line.at(0), fmt::format("more than {} values", kMostNodes));
      break;
    }
  }
  return diagnostics.error_count() == errors_before;
}

void report_syntax_error(std::string_view text, const YAML::Exception& error, Position opening,
                         Diagnostics& diagnostics) {
  static const std::map<std::string, std::string> kUnclosed{
      {YAML::ErrorMsg::END_OF_SEQ_FLOW, "this list lacks a comma or its closing ]"},
      {YAML::ErrorMsg::END_OF_MAP_FLOW, "this map lacks a comma or its closing }"}};
  const bool is_unclosed = kUnclosed.contains(error.msg);
  const Position position = is_unclosed ? opening : position_of(error.mark);
  Line culprit{1, ""};
  std::string_view previous;
  for (const Line& line : content_lines(text)) {
    // yaml-cpp notices an open quote only lines later.
    const std::optional<std::size_t> quote = unclosed_quote(line.text);
    if (quote && line.number <= position_of(error.mark).line) {
      diagnostics.error(line.at(*quote), "this quote is not closed");
      return;
    }
    if (line.number <= position.line) {
      previous = std::exchange(culprit, line).text;
    }
  }
  diagnostics.error(
      culprit.number == position.line ? position : culprit.at(0),
      fmt::format("not valid YAML: {}; {}",
                  is_unclosed ? kUnclosed.at(error.msg) : error.msg.substr(0, 200),
                  syntax_hint(without_comment(culprit.text), without_comment(previous))));
}

bool lacks_space_after_colon(std::string_view text) {
  const std::size_t colon = text.find(':');
  return colon != kNowhere && colon > 0 && colon + 1 < text.size() && text[colon + 1] != ' ';
}

}  // namespace rdma_qos::profile_detail
