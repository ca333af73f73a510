#include "commands/import/shell_tokens.hpp"

#include <algorithm>
#include <initializer_list>
#include <utility>

#include <fmt/format.h>

namespace rdma_qos::import_detail {
namespace {

constexpr int kMostNesting = 32;
constexpr std::string_view kWordEnds = " \t\n;&|()<>";
constexpr std::string_view kNameCharacters =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_0123456789";

using Parts = std::vector<WordPart>;

void add_text(Parts& parts, std::string_view text) {
  if (parts.empty() || parts.back().kind != WordPart::Kind::kText) {
    parts.emplace_back();
  }
  parts.back().text += text;
}

WordPart computed(std::string what) {
  return {.kind = WordPart::Kind::kComputed, .text = std::move(what)};
}

class Lexer {
 public:
  explicit Lexer(std::string_view script) : rest_(script) {}

  std::vector<Token> all_tokens() {
    std::vector<Token> tokens;
    while (!rest_.empty()) {
      read_next(tokens);
    }
    return tokens;
  }

 private:
  struct HereDocument {
    std::string last_line;
    bool strips_tabs;
    Position position;
  };

  std::string_view take(std::size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    for (const char character : taken) {
      position_ = character == '\n' ? Position{position_.line + 1, 1}
                                    : Position{position_.line, position_.column + 1};
    }
    rest_.remove_prefix(taken.size());
    return taken;
  }

  /// The first of `choices` that comes next; empty if none does.
  std::string_view take_any(std::initializer_list<std::string_view> choices) {
    for (const std::string_view choice : choices) {
      if (rest_.starts_with(choice)) {
        return take(choice.size());
      }
    }
    return {};
  }

  bool skip(std::string_view text) { return !take_any({text}).empty(); }
  bool next_is_among(std::string_view characters) const {
    return !rest_.empty() && characters.find(rest_.front()) != std::string_view::npos;
  }

  void expect_more(Position opening, std::string_view what) const {
    if (rest_.empty()) {
      throw ShellError(opening, fmt::format("this {} is not closed", what));
    }
  }

  void read_next(std::vector<Token>& tokens) {
    const Position start = position_;
    if (!take_any({" ", "\t", "\\\n"}).empty()) {
      return;
    }
    if (rest_.starts_with('#')) {
      take(rest_.find('\n'));
    } else if (rest_.starts_with("((")) {
      // Here << is a shift. The names inside stay visible, since they may be assigned.
      const std::string_view sum = take_parentheses();
      tokens.push_back({.spelling = "((", .position = start});
      tokens.push_back({.spelling = sum.substr(std::min(sum.find_first_not_of("( +-"), sum.size())),
                        .position = start});
    } else if (const std::string_view arrow = take_any(
                   {"<<<", "<<-", "<<", "&>>", "&>", ">>", ">&", ">|", "<&", "<>", "<", ">"});
               !arrow.empty()) {
      skip_redirection(arrow, start);
    } else if (const std::string_view sign = take_any({"&&", "||", ";", "&", "|", "(", ")", "\n"});
               !sign.empty()) {
      tokens.push_back({.is_operator = true, .spelling = sign, .position = start});
      if (sign == "\n") {
        skip_here_documents();
      }
    } else {
      tokens.push_back(read_word());
    }
  }

  Token read_word() {
    const std::string_view from = rest_;
    Token word{.position = position_};
    while (!rest_.empty() && !next_is_among(kWordEnds)) {
      read_part(word.parts, /*in_quotes=*/false);
    }
    word.spelling = from.substr(0, from.size() - rest_.size());
    if (word.spelling.ends_with('=') && rest_.starts_with('(')) {
      word.parts.push_back(computed("an array"));
    }
    return word;
  }

  void read_part(Parts& parts, bool in_quotes) {
    const Position start = position_;
    if (skip("\\\n")) {
      return;
    }
    if (skip("\\")) {
      add_text(parts, !in_quotes || next_is_among("$`\"\\") ? take(1) : "\\");
    } else if (!in_quotes && skip("'")) {
      add_text(parts, take(rest_.find('\'')));
      expect_more(start, "quote");
      take(1);
    } else if (skip("\"")) {
      while (!skip("\"")) {
        expect_more(start, "quote");
        read_part(parts, /*in_quotes=*/true);
      }
    } else if (skip("`")) {
      skip_through("`", start);
      parts.push_back(computed("the output of a command"));
    } else if (skip("$")) {
      if (++nesting_ > kMostNesting) {
        throw ShellError(start, fmt::format("nested more than {} levels deep", kMostNesting));
      }
      read_expansion(parts, in_quotes, start);
      --nesting_;
    } else {
      add_text(parts, take(1));
    }
  }

  void read_expansion(Parts& parts, bool in_quotes, Position start) {
    if (rest_.starts_with("((")) {
      take_parentheses();
      parts.push_back(computed("arithmetic"));
    } else if (skip("(")) {
      skip_commands(start);
      parts.push_back(computed("the output of a command"));
    } else if (skip("{")) {
      parts.push_back(read_braces(in_quotes, start));
    } else if (!in_quotes && skip("'")) {
      skip_through("'", start);
      parts.push_back(computed("a $'...' string"));
    } else if (const std::string_view name = take(leading_name(rest_).size()); !name.empty()) {
      parts.push_back({.kind = WordPart::Kind::kVariable, .text = std::string(name)});
    } else if (next_is_among("0123456789@*#?$!-")) {
      parts.push_back(computed(fmt::format("${}", take(1))));
    } else {
      add_text(parts, "$");
    }
  }

  WordPart read_braces(bool in_quotes, Position start) {
    WordPart part{.kind = WordPart::Kind::kVariable};
    part.text = take(leading_name(rest_).size());
    part.operation = take_any({":-", ":=", "-", "="});
    const bool is_understood =
        !part.text.empty() && (!part.operation.empty() || next_is_among("}"));
    while (!skip("}")) {
      expect_more(start, "${");
      read_part(part.fallback, in_quotes);
    }
    if (!is_understood) {
      return computed("a ${...} other than ${NAME} and ${NAME:-default}");
    }
    return part;
  }

  void skip_through(std::string_view quote, Position start) {
    while (!skip(quote)) {
      expect_more(start, "quote");
      take(rest_.starts_with('\\') ? 2 : 1);
    }
  }

  std::string_view take_parentheses() {
    int open = 0;
    for (std::size_t index = 0; index < rest_.size(); ++index) {
      open += rest_[index] == '(' ? 1 : 0;
      if (rest_[index] == ')' && --open == 0) {
        return take(index + 1);
      }
    }
    throw ShellError(position_, "this (( is not closed");
  }

  void skip_commands(Position start) {
    for (int open = 1; open > 0;) {
      expect_more(start, "$(");
      std::vector<Token> tokens;
      read_next(tokens);
      for (const Token& token : tokens) {
        open += token.is_operator && token.spelling == "(" ? 1 : 0;
        open -= token.is_operator && token.spelling == ")" ? 1 : 0;
      }
    }
  }

  void skip_redirection(std::string_view arrow, Position start) {
    take(rest_.find_first_not_of(" \t"));
    const Token target = read_word();
    if (arrow == "<<" || arrow == "<<-") {
      here_documents_.push_back(
          {target.parts.empty() ? "" : target.parts[0].text, arrow == "<<-", start});
    }
  }

  void skip_here_documents() {
    for (const HereDocument& document : here_documents_) {
      std::string_view line;
      do {
        expect_more(document.position, "here-document");
        take(document.strips_tabs ? rest_.find_first_not_of('\t') : 0);
        line = take(rest_.find('\n'));
        take(1);
      } while (line != document.last_line);
    }
    here_documents_.clear();
  }

  std::string_view rest_;
  Position position_{1, 1};
  int nesting_ = 0;
  /// Those whose text starts on the next line.
  std::vector<HereDocument> here_documents_;
};

}  // namespace

std::vector<Token> shell_tokens(std::string_view script) {
  return Lexer(script).all_tokens();
}

std::string_view leading_name(std::string_view text) {
  const bool starts_with_digit = !text.empty() && text.front() >= '0' && text.front() <= '9';
  return text.substr(0, starts_with_digit ? 0 : text.find_first_not_of(kNameCharacters));
}

}  // namespace rdma_qos::import_detail
