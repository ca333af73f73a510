#pragma once

#include <termios.h>

#include <csignal>
#include <optional>

#include "commands/watch/output.hpp"

namespace rdma_qos {

/// The terminal's alternate screen, for as long as this lives. The last view stays behind.
class Screen {
 public:
  /// Whether standard output is a terminal that can move its cursor.
  static bool is_available();

  Screen();
  Screen(const Screen&) = delete;
  Screen& operator=(const Screen&) = delete;
  ~Screen();  // NOLINT(bugprone-exception-escape): only if memory has run out

  void show(WatchSample sample);

  /// Meanwhile it follows resizing and Ctrl-Z. False if a signal asks the program to end.
  bool wait_until(Time time);

 private:
  void enter();
  void leave();
  void draw() const;

  sigset_t signals_{};
  std::optional<termios> saved_modes_;
  std::optional<WatchSample> sample_;
};

}  // namespace rdma_qos
