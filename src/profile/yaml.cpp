#include "profile/yaml.hpp"

#include <sstream>

#include <yaml-cpp/eventhandler.h>

#include "rdma_qos/base/ranges.hpp"
#include "rdma_qos/profile/encoding.hpp"

namespace rdma_qos::profile_detail {

namespace {

constexpr std::size_t kMostDepth = 32;

/// Stops the parser, which offers its handler no other way.
struct Refusal : YAML::Exception {
  using Exception::Exception;
};

/// A first pass, for what YAML::Load would hang on, run out of memory for, or pass over in silence.
class LimitCheck : public YAML::EventHandler {
 public:
  LimitCheck(std::string_view text, ParsedAmount& amount) : text_(text), amount_(amount) {
    for (std::size_t at = 0; (at = text.find('\n', at)) != std::string_view::npos;) {
      line_starts_.push_back(++at);
    }
  }

  /// Where the innermost list or map that has not ended began.
  Position opening() const { return open_.empty() ? Position{} : position_of(open_.back().mark); }

  void OnDocumentStart(const YAML::Mark& mark) override {
    // At a stray comma yaml-cpp before 0.9 yields empty documents for ever, without advancing.
    if (text_at(mark).starts_with(',') || mark.pos == document_offset_) {
      throw Refusal(mark, "stray comma or other punctuation; remove it");
    }
    document_offset_ = mark.pos;
    document_has_marker_ = text_at(mark).starts_with("---");
    anchors_.clear();
  }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const Subtree null = count({mark, anchor});
    if (!open_.empty()) {
      end(null);
    }
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    if (!anchors_.contains(anchor)) {
      throw Refusal(mark, "this alias is inside the value that it stands for");
    }
    const Subtree& target = anchors_.at(anchor);
    end(count({mark, YAML::NullAnchor, target.nodes, target.bytes, target.depth}));
  }
  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    const bool is_unquoted = tag == "?";
    if (!text_of_scalar(value) || (is_unquoted && normalise_text(value) != value)) {
      throw Refusal(
          mark, in_quotes(value) +
                    " is not UTF-8, or has an unusual space; convert the file to UTF-8 with iconv");
    }
    end(begin({.mark = mark, .anchor = anchor, .bytes = value.size()}, tag));
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open_.push_back(begin({.mark = mark, .anchor = anchor, .depth = 1}, tag));
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value style) override {
    OnSequenceStart(mark, tag, anchor, style);
  }
  void OnSequenceEnd() override {
    const Subtree closed = open_.back();
    open_.pop_back();
    end(closed);
  }
  void OnMapEnd() override { OnSequenceEnd(); }

 private:
  /// Its size is with aliases expanded.
  struct Subtree {
    YAML::Mark mark;
    YAML::anchor_t anchor = YAML::NullAnchor;
    std::size_t nodes = 1;
    std::size_t bytes = 0;
    std::size_t depth = 0;
  };

  /// By line, because in a wide file the parser's offsets are not those of `text_`.
  std::string_view text_at(const YAML::Mark& mark) const {
    const std::size_t line = std::min(static_cast<std::size_t>(mark.line), line_starts_.size() - 1);
    return text_.substr(
        std::min(line_starts_[line] + static_cast<std::size_t>(mark.column), text_.size()));
  }

  Subtree count(const Subtree& value) {
    amount_.nodes += value.nodes;
    amount_.bytes += value.bytes;
    if (amount_.is_over_limit()) {
      throw Refusal(
          value.mark,
          amount_.nodes > kMostNodes
              ? fmt::format("more than {} values, aliases included", kMostNodes)
              : fmt::format("more than {} MiB of text, aliases included", kMostExpandedMiB));
    }
    if (open_.size() + value.depth > kMostDepth) {
      throw Refusal(value.mark, fmt::format("nested more than {} levels deep", kMostDepth));
    }
    return value;
  }

  Subtree begin(const Subtree& value, const std::string& tag) {
    if (has_root_) {
      throw Refusal(value.mark, document_has_marker_
                                    ? "a second document starts here; remove the \"---\" above"
                                    : "this is outside the document above; indent all top-level "
                                      "keys alike, and put nothing after \"...\"");
    }
    // Ignoring a tag would read "! eth1" as its opposite.
    const bool untagged = tag.size() <= 1 && !text_at(value.mark).starts_with('!');
    if (!untagged && !tag.starts_with("tag:yaml.org,2002:")) {
      throw Refusal(value.mark, in_quotes(tag) +
                                    " is a YAML tag, which a profile cannot use; to leave a NIC "
                                    "out, list it under exclude");
    }
    return count(value);
  }

  void end(const Subtree& value) {
    anchors_[value.anchor] = value;
    has_root_ = open_.empty();
    if (!has_root_) {
      open_.back().nodes += value.nodes;
      open_.back().bytes += value.bytes;
      open_.back().depth = std::max(open_.back().depth, value.depth + 1);
    }
  }

  std::string_view text_;
  std::vector<std::size_t> line_starts_{0};
  ParsedAmount& amount_;
  std::vector<Subtree> open_;
  /// Only finished values are here, which is how a cycle shows.
  std::map<YAML::anchor_t, Subtree> anchors_;
  bool has_root_ = false;
  int document_offset_ = -1;
  bool document_has_marker_ = false;
};

/// Keeps every line and column, so that the parser's marks point into `text`.
std::string parser_input(std::string_view bytes, std::string_view text) {
  if (is_wide(bytes)) {
    std::string input(bytes);
    // yaml-cpp does not end a line at a lone CR.
    if (!contains(input, '\n')) {
      std::ranges::replace(input, '\r', '\n');
    }
    return input;
  }
  // The only leading tabs left are before a comment or on a blank line, and yaml-cpp refuses them.
  std::string input(text);
  bool leading = true;
  for (char& character : input) {
    if (leading && character == '\t') {
      character = ' ';
    }
    leading = character == '\n' || (leading && character == ' ');
  }
  // yaml-cpp lets an unclosed quote run to the end of the input, but not over an end marker.
  return input + "\n...\n";
}

}  // namespace

YAML::Node parse_yaml(std::string_view bytes, ParsedAmount& amount, Diagnostics& diagnostics) {
  const std::string text = normalise_text(bytes);
  if (!is_fit_to_parse(text, is_wide(bytes), diagnostics)) {
    return {};
  }
  std::istringstream input(parser_input(bytes, text));
  LimitCheck check(text, amount);
  try {
    for (YAML::Parser parser(input); parser.HandleNextDocument(check);) {
    }
    for (const YAML::Node& document : YAML::LoadAll(input.str())) {
      if (!document.IsNull()) {
        return document;
      }
    }
  } catch (const Refusal& refusal) {
    diagnostics.error(position_of(refusal.mark), refusal.msg);
  } catch (const YAML::Exception& error) {
    report_syntax_error(text, error, check.opening(), diagnostics);
  }
  return {};
}

}  // namespace rdma_qos::profile_detail
