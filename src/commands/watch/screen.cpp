#include "commands/watch/screen.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <limits>
#include <utility>

#include "rdma_qos/base/files.hpp"
#include "rdma_qos/base/signals.hpp"
#include "rdma_qos/base/text.hpp"

namespace rdma_qos {
namespace {

// The alternate screen, no cursor, and no wrapping of lines that a resize has made too long.
constexpr std::string_view kEnterScreen = "\x1b[?1049h\x1b[?25l\x1b[?7l";
constexpr std::string_view kLeaveScreen = "\x1b[?7h\x1b[?25h\x1b[?1049l";
constexpr std::string_view kHome = "\x1b[H";
constexpr std::string_view kClearLine = "\x1b[2K";
constexpr std::string_view kClearBelow = "\x1b[J";

bool locale_is_utf8() {
  for (const char* name : {"LC_ALL", "LC_CTYPE", "LANG"}) {
    if (const std::string_view locale = environment_variable(name); !locale.empty()) {
      return locale.find("UTF-8") != std::string_view::npos ||
             locale.find("utf8") != std::string_view::npos;
    }
  }
  return false;
}

ViewStyle present_style() {
  ViewStyle style{.unicode = locale_is_utf8(), .pen = Pen::for_stdout()};
  winsize size{};
  if (::ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0) {
    // A serial line reports zeros.
    style.columns = size.ws_col > 0 ? size.ws_col : style.columns;
    style.rows = size.ws_row > 0 ? size.ws_row : style.rows;
  }
  return style;
}

}  // namespace

// A terminal that has hung up sends SIGHUP, so a failed write needs no handling here.

bool Screen::is_available() {
  return ::isatty(STDOUT_FILENO) == 1 && environment_variable("TERM") != "dumb";
}

Screen::Screen() : signals_(block_signals({SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGTSTP, SIGWINCH})) {
  enter();
}

Screen::~Screen() {  // NOLINT(bugprone-exception-escape)
  leave();
  if (sample_) {
    ViewStyle style = present_style();
    style.rows = std::numeric_limits<std::size_t>::max();
    write_all(STDOUT_FILENO, join(watch_view(*sample_, style), "\n") + "\n");
  }
}

void Screen::enter() {
  // Keys must not be echoed into the view. A background job would be stopped for asking.
  termios modes{};
  if (::tcgetpgrp(STDOUT_FILENO) == ::getpgrp() && ::tcgetattr(STDOUT_FILENO, &modes) == 0) {
    saved_modes_ = modes;
    modes.c_lflag &= ~tcflag_t{ECHO};
    ::tcsetattr(STDOUT_FILENO, TCSANOW, &modes);
  }
  write_all(STDOUT_FILENO, kEnterScreen);
  draw();
}

void Screen::leave() {
  write_all(STDOUT_FILENO, kLeaveScreen);
  if (saved_modes_) {
    // What was typed unseen must not reach the shell.
    ::tcsetattr(STDOUT_FILENO, TCSAFLUSH, &*saved_modes_);
    saved_modes_.reset();
  }
}

void Screen::show(WatchSample sample) {
  sample_ = std::move(sample);
  draw();
}

void Screen::draw() const {
  const ViewStyle style = present_style();
  const std::vector<std::string> lines =
      sample_ ? watch_view(*sample_, style)
              : std::vector<std::string>{"Taking the first sample; Ctrl-C ends."};
  std::string frame(kHome);
  for (std::size_t row = 0; row < lines.size(); ++row) {
    frame.append(kClearLine).append(lines[row]).append(row + 1 < style.rows ? "\r\n" : "");
  }
  write_all(STDOUT_FILENO, frame.append(lines.size() < style.rows ? kClearBelow : ""));
}

bool Screen::wait_until(Time time) {
  while (true) {
    const Duration left = std::max(time - Clock::now(), Duration());
    const timespec timeout{left / std::chrono::seconds(1),
                           left % std::chrono::seconds(1) / std::chrono::nanoseconds(1)};
    const int signal = ::sigtimedwait(&signals_, nullptr, &timeout);
    if (signal == SIGTSTP) {
      leave();
      ::kill(::getpid(), SIGSTOP);
      enter();
    } else if (signal == SIGWINCH) {
      draw();
    } else if (signal > 0 || errno != EINTR) {
      return signal < 0;
    }
  }
}

}  // namespace rdma_qos
