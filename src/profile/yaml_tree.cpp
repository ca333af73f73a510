#include "rdma_qos/profile/yaml_tree.hpp"

#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <map>
#include <optional>
#include <sstream>
#include <utility>

#include "rdma_qos/profile/encoding.hpp"
#include "rdma_qos/profile/syntax.hpp"

namespace rdma_qos::profile_detail {
namespace {

constexpr std::size_t kMostDepth = 32;

Position position_of(const YAML::Mark& mark) {
  return {mark.line + 1, mark.column + 1};
}

/// Stops the parser, which offers its handler no other way.
struct Refusal : std::runtime_error {
  Refusal(Position where, const std::string& message)
      : std::runtime_error(message), position(where) {}

  Position position;
};

/// The size of a subtree with its aliases expanded.
struct Extent {
  std::size_t nodes = 1;
  std::size_t bytes = 0;
  std::size_t depth = 0;
};

class TreeBuilder : public YAML::EventHandler {
 public:
  TreeBuilder(std::string_view text, ParsedAmount& amount) : text_(text), amount_(amount) {}

  YamlNodePtr root() const { return root_ ? root_ : std::make_shared<YamlNode>(); }

  /// Where the innermost list or map that has not ended began.
  std::optional<Position> open_collection() const {
    return open_.empty() ? std::nullopt : std::optional(open_.back().node->position);
  }

  void OnDocumentStart(const YAML::Mark& mark) override {
    // At a stray comma yaml-cpp before 0.9 yields empty documents for ever, without advancing.
    if (text_at(mark).starts_with(',') || mark.pos == document_offset_) {
      throw Refusal(position_of(mark), "stray comma or other punctuation; remove it");
    }
    document_offset_ = mark.pos;
    document_has_marker_ = text_at(mark).starts_with("---");
    anchors_.clear();
  }

  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    if (open_.empty()) {
      return;
    }
    // The mark of an empty value is that of whatever follows it.
    const YamlNodePtr& key = open_.back().key;
    const Position position = key ? key->position : position_of(mark);
    count(position, {});
    attach({std::make_shared<YamlNode>(YamlNode{.position = position}), {}}, anchor);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) {
      throw Refusal(position_of(mark), "this alias is inside the value that it stands for");
    }
    count(position_of(mark), found->second.extent);
    attach(found->second, YAML::NullAnchor);
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    const Extent extent{.bytes = value.size()};
    const std::shared_ptr<YamlNode> node = begin_node(YamlNode::Kind::kScalar, mark, tag, extent);
    // yaml-cpp turns the escapes \_ and \N into Latin-1.
    node->text = encode_utf8(decode_utf8(value));
    node->quoted = tag == "!";
    attach({node, extent}, anchor);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open(YamlNode::Kind::kList, mark, tag, anchor);
  }

  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open(YamlNode::Kind::kMap, mark, tag, anchor);
  }

  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  struct Subtree {
    YamlNodePtr node;
    Extent extent;
  };

  struct OpenCollection {
    std::shared_ptr<YamlNode> node;
    Extent extent;
    YAML::anchor_t anchor;
    /// The key that waits for its value.
    YamlNodePtr key;
  };

  std::string_view text_at(const YAML::Mark& mark) const {
    return text_.substr(std::min(static_cast<std::size_t>(mark.pos), text_.size()));
  }

  void count(Position position, Extent extent) {
    amount_.nodes += extent.nodes;
    amount_.bytes += extent.bytes;
    if (amount_.nodes > kMostNodes) {
      throw Refusal(position, fmt::format("more than {} values, aliases included", kMostNodes));
    }
    if (amount_.bytes > kMostExpandedMiB << 20U) {
      throw Refusal(position,
                    fmt::format("more than {} MiB of text, aliases included", kMostExpandedMiB));
    }
    if (open_.size() + extent.depth > kMostDepth) {
      throw Refusal(position, fmt::format("nested more than {} levels deep", kMostDepth));
    }
  }

  std::shared_ptr<YamlNode> begin_node(YamlNode::Kind kind, const YAML::Mark& mark,
                                       const std::string& tag, Extent extent) {
    const Position position = position_of(mark);
    if (root_) {
      throw Refusal(position, document_has_marker_
                                  ? "a second document starts here; remove the \"---\" above"
                                  : "this is outside the document above; indent all top-level "
                                    "keys alike, and put nothing after \"...\"");
    }
    // Ignoring a tag would read "! eth1" as its opposite.
    const bool untagged = tag.size() <= 1 && !text_at(mark).starts_with('!');
    if (!untagged && !tag.starts_with("tag:yaml.org,2002:")) {
      throw Refusal(position, fmt::format("{} is a YAML tag, which a profile cannot use; to leave "
                                          "a NIC out, list it under exclude",
                                          in_quotes(tag)));
    }
    count(position, extent);
    return std::make_shared<YamlNode>(YamlNode{.kind = kind, .position = position});
  }

  void open(YamlNode::Kind kind, const YAML::Mark& mark, const std::string& tag,
            YAML::anchor_t anchor) {
    const Extent extent{.depth = 1};
    open_.push_back({begin_node(kind, mark, tag, extent), extent, anchor, nullptr});
  }

  void close() {
    const OpenCollection closed = std::move(open_.back());
    open_.pop_back();
    attach({closed.node, closed.extent}, closed.anchor);
  }

  void attach(const Subtree& child, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) {
      anchors_[anchor] = child;
    }
    if (open_.empty()) {
      root_ = child.node;
      return;
    }
    OpenCollection& parent = open_.back();
    parent.extent.nodes += child.extent.nodes;
    parent.extent.bytes += child.extent.bytes;
    parent.extent.depth = std::max(parent.extent.depth, child.extent.depth + 1);
    if (parent.node->kind == YamlNode::Kind::kList) {
      parent.node->items.push_back(child.node);
    } else if (parent.key) {
      parent.node->entries.push_back({std::exchange(parent.key, nullptr), child.node});
    } else {
      parent.key = child.node;
    }
  }

  std::string_view text_;
  ParsedAmount& amount_;
  YamlNodePtr root_;
  std::vector<OpenCollection> open_;
  /// Only finished values are here, which is how a cycle shows.
  std::map<YAML::anchor_t, Subtree> anchors_;
  int document_offset_ = -1;
  bool document_has_marker_ = false;
};

/// Keeps every offset, so that the parser's marks point into `text`.
std::string parser_input(std::string_view text) {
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

SyntaxError describe(const YAML::Exception& exception, const TreeBuilder& builder) {
  const Position position = position_of(exception.mark);
  const Position opening = builder.open_collection().value_or(position);
  if (exception.msg == YAML::ErrorMsg::END_OF_SEQ_FLOW) {
    return {opening, "this list lacks a comma or its closing ]", position.line};
  }
  if (exception.msg == YAML::ErrorMsg::END_OF_MAP_FLOW) {
    return {opening, "this map lacks a comma or its closing }", position.line};
  }
  return {position, exception.msg, position.line};
}

}  // namespace

YamlNodePtr parse_yaml(std::string_view text, ParsedAmount& amount, Diagnostics& diagnostics) {
  if (!is_fit_to_parse(text, diagnostics)) {
    return nullptr;
  }
  std::istringstream input(parser_input(text));
  TreeBuilder builder(text, amount);
  try {
    YAML::Parser parser(input);
    while (parser.HandleNextDocument(builder)) {
    }
    return builder.root();
  } catch (const Refusal& refusal) {
    diagnostics.error(refusal.position, refusal.what());
  } catch (const YAML::Exception& exception) {
    report_syntax_error(text, describe(exception, builder), diagnostics);
  }
  return nullptr;
}

}  // namespace rdma_qos::profile_detail
