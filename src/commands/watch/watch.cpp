#include "commands/watch/watch.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <thread>

#include "commands/watch/output.hpp"
#include "commands/watch/sampler.hpp"
#include "commands/watch/screen.hpp"

namespace rdma_qos {
namespace {

/// At once, because the reader of a pipe is waiting for it.
Result<> print_now(const std::string& text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    return system_error(errno, "writing to standard output");
  }
  return {};
}

}  // namespace

Result<> run_watch(const Profile& profile, const WatchOptions& options) {
  Sampler sampler(profile, options.only);
  Result<> result = sampler.start();
  std::optional<Screen> screen;
  if (result && !options.json) {
    if (Screen::is_available()) {
      screen.emplace();
    } else {
      result = print_now(watch_heading());
    }
  }
  Time due = Clock::now();
  for (std::uint64_t shown = 0; result && shown != options.count; ++shown) {
    // Samples keep their beat, but those missed while stopped or held up are not made up for.
    due = std::max(due + options.interval, Clock::now() + options.interval / 2);
    if (!screen) {
      std::this_thread::sleep_until(due);
      const WatchSample sample = sampler.sample();
      result = print_now(options.json ? watch_as_json(sample) : watch_lines(sample));
    } else if (screen->wait_until(due)) {
      screen->show(sampler.sample());
    } else {
      break;
    }
  }
  return result;
}

}  // namespace rdma_qos
