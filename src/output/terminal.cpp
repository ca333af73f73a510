#include "rdma_qos/output/terminal.hpp"

#include <unistd.h>

#include <algorithm>
#include <numeric>

#include <fmt/format.h>

#include "rdma_qos/base/text.hpp"

namespace rdma_qos {
namespace {

constexpr std::size_t kGutter = 2;
constexpr std::size_t kNarrowestColumn = 7;

bool starts_character(char byte) {
  return (static_cast<unsigned char>(byte) & 0xc0U) != 0x80;
}

/// The position after the first `count` characters.
std::size_t offset_of(std::string_view text, std::size_t count) {
  std::size_t offset = 0;
  while (offset < text.size() && (!starts_character(text[offset]) || count-- > 0)) {
    ++offset;
  }
  return offset;
}

}  // namespace

std::size_t width_of(std::string_view text) {
  return static_cast<std::size_t>(std::ranges::count_if(text, starts_character));
}

std::string shorten(const std::string& text, std::size_t width) {
  const std::size_t whole = width_of(text);
  if (whole <= width) {
    return text;
  }
  const std::size_t head = (width - 1) / 2;
  return text.substr(0, offset_of(text, head)) + "~" +
         text.substr(offset_of(text, whole - (width - 1 - head)));
}

Ink ink_for(Status status, bool counts) {
  if (status == Status::kOk) {
    return Ink::kGood;
  }
  if (!counts || status == Status::kUnmanaged) {
    return Ink::kFaint;
  }
  return status == Status::kPending || status == Status::kUnreadable ? Ink::kWarning : Ink::kBad;
}

Pen Pen::for_stdout() {
  return Pen(::isatty(STDOUT_FILENO) == 1 && environment_variable("NO_COLOR").empty() &&
             environment_variable("TERM") != "dumb");
}

std::string Pen::draw(std::string_view text, Ink ink) const {
  constexpr std::array<std::string_view, 6> kCodes{"", "1", "2", "32", "1;33", "1;31"};
  if (!colour_ || ink == Ink::kPlain || text.empty()) {
    return std::string(text);
  }
  const std::size_t end = text.size() - (text.ends_with('\n') ? 1 : 0);
  return fmt::format("\x1b[{}m{}\x1b[0m{}", kCodes[static_cast<std::size_t>(ink)],
                     text.substr(0, end), text.substr(end));
}

std::string format_table(std::vector<std::vector<Cell>> rows, const Pen& pen,
                         std::string_view indent, std::size_t elastic_columns) {
  std::vector<std::size_t> widths;
  for (std::vector<Cell>& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t column = 0; column < row.size(); ++column) {
      row[column].text = printable(row[column].text);
      widths[column] = std::max(widths[column], width_of(row[column].text));
    }
  }
  const auto too_wide = [&] {
    return std::accumulate(widths.begin(), widths.end(),
                           indent.size() + kGutter * (widths.size() - 1)) > kLineWidth;
  };
  // The first column names the row, so it gives way last.
  for (const std::size_t first : {1U, 0U}) {
    while (first < elastic_columns && too_wide()) {
      std::size_t& widest = *std::max_element(&widths[first], &widths[elastic_columns - 1] + 1);
      if (widest <= kNarrowestColumn) {
        break;
      }
      --widest;
    }
  }

  std::string table;
  for (const std::vector<Cell>& row : rows) {
    std::string line(indent);
    for (std::size_t column = 0; column < row.size(); ++column) {
      const std::string text = shorten(row[column].text, widths[column]);
      line += pen.draw(text, row[column].ink) +
              std::string(widths[column] - width_of(text) + kGutter, ' ');
    }
    table += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
  }
  return table;
}

std::string wrap(std::string_view text, std::string_view indent, std::string_view hanging) {
  std::string lines;
  std::string line(indent);
  bool has_word = false;
  for (const std::string& word : split(printable(text), " ")) {
    if (has_word && width_of(line) + 1 + width_of(word) > kLineWidth) {
      lines += line + "\n";
      line = hanging;
      has_word = false;
    }
    line += (has_word ? " " : "") + word;
    has_word = true;
  }
  return lines + line + "\n";
}

}  // namespace rdma_qos
