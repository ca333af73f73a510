#pragma once

#include <cstdio>
#include <string>
#include <string_view>
#include <vector>

#include "rdma_qos/model/plan.hpp"

namespace rdma_qos {

inline constexpr std::size_t kLineWidth = 100;

enum class Ink { kPlain, kBold, kFaint, kGood, kWarning, kBad };

/// `counts` as in `Row`.
Ink ink_for(Status status, bool counts);

class Pen {
 public:
  /// Colour on a terminal, unless NO_COLOR is set.
  static Pen for_stdout();

  explicit Pen(bool colour) : colour_(colour) {}

  /// `text` must be printable already.
  std::string draw(std::string_view text, Ink ink) const;

 private:
  bool colour_;
};

/// In characters, not bytes.
std::size_t width_of(std::string_view text);

/// Cuts out the middle, because names tend to differ at their ends. `width` is at least 1.
std::string shorten(const std::string& text, std::size_t width);

struct Cell {
  std::string text;
  Ink ink = Ink::kPlain;
};

/// Aligns rows of outside text. The first `elastic_columns` are shortened as far as the line needs.
std::string format_table(std::vector<std::vector<Cell>> rows, const Pen& pen,
                         std::string_view indent = "", std::size_t elastic_columns = 0);

/// Breaks outside text into lines that fit; those after the first start with `hanging`.
std::string wrap(std::string_view text, std::string_view indent, std::string_view hanging);

}  // namespace rdma_qos
