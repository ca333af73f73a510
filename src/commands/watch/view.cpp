#include <algorithm>
#include <array>
#include <ctime>
#include <numeric>

#include <fmt/chrono.h>
#include <fmt/format.h>

#include "commands/watch/output.hpp"
#include "rdma_qos/base/text.hpp"
#include "rdma_qos/output/health.hpp"

namespace rdma_qos {
namespace {

/// A number has four characters at most, after a space or a "<".
constexpr std::size_t kNumberWidth = 5;
constexpr std::size_t kMarkWidth = 2;
constexpr std::size_t kWidestBar = 8;
constexpr std::size_t kWidestName = 15;
constexpr std::size_t kNarrowestName = 6;
constexpr std::size_t kWidthForDirections = 140;
constexpr std::size_t kHeadingRows = 2;

std::string padded(const std::string& text, std::size_t width) {
  return shorten(text, width) + std::string(width - std::min(width, width_of(text)), ' ');
}

std::string clock_time(std::chrono::system_clock::time_point time) {
  const std::time_t seconds = std::chrono::system_clock::to_time_t(time);
  std::tm parts{};
  return fmt::format("{:%T}", *::localtime_r(&seconds, &parts));
}

std::string explanation_of(PortRates::State state) {
  return fmt::format("{}: {}", name_of(state),
                     name_among<PortRates::State::kMissing>(
                         state, "", "no link", "rates follow with the next sample",
                         "its counters have started again", "the port has disappeared",
                         "in the profile, but not on this host"));
}

class LiveView {
 public:
  LiveView(const WatchSample& sample, const ViewStyle& style)
      : sample_(sample),
        style_(style),
        is_wide_(style.columns >= kWidthForDirections),
        columns_(rate_columns(sample.ports, is_wide_)) {
    for (const PortRates& port : sample.ports) {
      name_width_ = std::clamp(width_of(printable(port.name)), name_width_, kWidestName);
      group_width_ = std::clamp(width_of(printable(port.group)), group_width_, kWidestName);
    }
    share_out_width();
  }

  std::vector<std::string> lines() const {
    const std::vector<std::size_t> shown = ports_that_fit();
    std::vector<std::string> lines{heading("PORT", "GROUP", "PRIO", &RateColumn::title, Ink::kBold),
                                   heading("", "", "", &RateColumn::subtitle, Ink::kFaint)};
    for (const std::size_t port : shown) {
      lines.push_back(row(port));
    }
    lines.push_back(footer(sample_.ports.size() - shown.size()));
    lines.resize(std::min(lines.size(), style_.rows));
    return lines;
  }

 private:
  std::size_t label_width() const {
    return kMarkWidth + name_width_ + (is_wide_ ? 1 + group_width_ + 1 + 4 : 0);
  }

  std::size_t bar_space() const { return 1 + bar_width_; }

  /// Names give way to the shortest bars, bars to the numbers, and then the last columns go.
  void share_out_width() {
    const auto is_too_wide = [&] {
      return label_width() + columns_.size() * (kNumberWidth + bar_space()) > style_.columns;
    };
    const auto shrink = [&](std::size_t& width, std::size_t least) {
      while (is_too_wide() && width > least) {
        --width;
      }
    };
    shrink(bar_width_, 2);
    shrink(name_width_, 12);
    shrink(bar_width_, 0);
    shrink(name_width_, kNarrowestName);
    while (is_too_wide() && !columns_.empty()) {
      columns_.pop_back();
    }
  }

  Ink concern_for(std::size_t port) const {
    const PortRates& rates = sample_.ports[port];
    return rates.state >= PortRates::State::kGone ? Ink::kBad
           : rates.findings.empty()               ? Ink::kPlain
                                                  : ink_of(rates.findings.front());
  }

  std::vector<std::size_t> ports_that_fit() const {
    std::vector<std::size_t> ports(sample_.ports.size());
    std::iota(ports.begin(), ports.end(), 0);
    std::ranges::stable_sort(ports, std::greater(),
                             [&](std::size_t port) { return concern_for(port); });
    ports.resize(
        std::min(ports.size(), std::max(style_.rows, kHeadingRows + 2) - kHeadingRows - 1));
    std::ranges::sort(ports);
    return ports;
  }

  std::string label(const std::string& name, const std::string& group,
                    const std::string& priority) const {
    return padded(name, name_width_) +
           (is_wide_ ? fmt::format(" {} {:>4}", padded(group, group_width_), priority) : "");
  }

  std::string heading(const std::string& name, const std::string& group,
                      const std::string& priority, std::string_view RateColumn::* part,
                      Ink ink) const {
    std::string line = std::string(kMarkWidth, ' ') + label(name, group, priority);
    const std::size_t width = kNumberWidth + bar_space();
    for (const RateColumn& column : columns_) {
      // A short title ends where the numbers do; a longer one runs on over the bars. Only LOSSLESS
      // can be too long for its column.
      const std::string_view title = (column.*part).size() > width ? "RDMA" : column.*part;
      const std::string text =
          fmt::format("{:>{}}", title, std::min(width, std::max(title.size() + 1, kNumberWidth)));
      line += padded(text, width);
    }
    return style_.pen.draw(line.substr(0, line.find_last_not_of(' ') + 1), ink);
  }

  std::string bar(double share) const {
    static constexpr std::array<std::string_view, 8> kEighths{"",  "▏", "▎", "▍",
                                                              "▌", "▋", "▊", "▉"};
    const auto eighths =
        static_cast<std::size_t>(std::lround(share * static_cast<double>(bar_width_ * 8)));
    std::string text;
    for (std::size_t block = 0; block < eighths / 8; ++block) {
      text += style_.unicode ? "█" : "#";
    }
    text += style_.unicode ? kEighths[eighths % 8] : eighths % 8 == 0 ? "" : ".";
    return " " + (bar_width_ == 0 ? "" : padded(text, bar_width_));
  }

  std::string cell(const RateColumn& column, std::size_t port) const {
    const RateCell& cell = column.cells[port];
    const std::string number =
        cell.rate ? (cell.is_upper_bound ? "<" : "") + short_rate(*cell.rate) : "?";
    const double share = cell.is_upper_bound ? 0 : cell.rate.value_or(0) / column.full_scale;
    return style_.pen.draw(fmt::format("{:>{}}{}", number, kNumberWidth, bar(share)),
                           cell.rate > 0 ? cell.ink : Ink::kFaint);
  }

  std::string row(std::size_t position) const {
    const PortRates& port = sample_.ports[position];
    const Ink ink = concern_for(position);
    std::string line =
        style_.pen.draw((ink == Ink::kPlain ? "  " : "! ") +
                            label(printable(port.name), printable(port.group),
                                  port.priority ? std::to_string(port.priority->value()) : "-"),
                        ink);
    if (port.state != PortRates::State::kUp) {
      const std::string text = "  " + explanation_of(port.state);
      return line +
             style_.pen.draw(
                 text.substr(0, style_.columns - std::min(style_.columns, label_width())), ink);
    }
    for (const RateColumn& column : columns_) {
      line += cell(column, position);
    }
    return line;
  }

  std::string footer(std::size_t hidden) const {
    std::string text = clock_time(sample_.time);
    if (hidden > 0) {
      text += "  " + count_of(hidden, "more port") + " not shown";
    }
    if (!sample_.note.empty()) {
      return style_.pen.draw((text + "  " + printable(sample_.note)).substr(0, style_.columns),
                             Ink::kWarning);
    }
    const auto worst = std::ranges::max_element(sample_.ports, {}, [](const PortRates& port) {
      return port.findings.empty() ? HealthLevel::kOk : port.findings.front().level;
    });
    if (worst != sample_.ports.end() && !worst->findings.empty()) {
      const HealthFinding& finding = worst->findings.front();
      return style_.pen.draw(shorten(text + "  " + printable(describe(finding)), style_.columns),
                             ink_of(finding));
    }
    text +=
        sample_.ports.empty() ? "  there is no RoCE port" : "  ! look here  ? unknown  < at most";
    return style_.pen.draw(text.substr(0, style_.columns), Ink::kFaint);
  }

  const WatchSample& sample_;
  const ViewStyle& style_;
  bool is_wide_;
  std::vector<RateColumn> columns_;
  std::size_t name_width_ = kNarrowestName;
  std::size_t group_width_ = kNarrowestName;
  std::size_t bar_width_ = kWidestBar;
};

}  // namespace

std::vector<std::string> watch_view(const WatchSample& sample, const ViewStyle& style) {
  return LiveView(sample, style).lines();
}

}  // namespace rdma_qos
