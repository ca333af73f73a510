#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <thread>

#include "commands/watch/output.hpp"
#include "commands/watch/sampler.hpp"
#include "commands/watch/screen.hpp"
#include "rdma_qos/commands/common/command.hpp"

namespace rdma_qos {
namespace {

/// At once, because the reader of a pipe is waiting for it.
Result<> print_now(const std::string& text) {
  return write_all(STDOUT_FILENO, text) ? Result<>()
                                        : system_error(errno, "writing to standard output");
}

}  // namespace

/// Shows samples until there have been enough, or a signal ends it.
ExitCode watch_command(const Options& options, const Profile& profile) {
  const Duration interval = options.interval.value_or(std::chrono::seconds(1));
  Sampler sampler(profile, options.nics);
  Result<> result = sampler.start();
  std::optional<Screen> screen;
  if (result && !options.json) {
    if (Screen::is_available()) {
      screen.emplace();
    } else {
      result = print_now(watch_heading());
    }
  }
  std::string last_note;
  const auto take_sample = [&] {
    WatchSample sample = sampler.sample();
    sample.note = note_on_profile_in_force(options.profile_path, options.profile_digest);
    if (last_note != sample.note && !sample.note.empty() && !screen) {
      log_message(Severity::kWarning, sample.note);
    }
    last_note = sample.note;
    return sample;
  };
  Time due = Clock::now();
  for (std::uint64_t shown = 0; result && shown != options.count; ++shown) {
    // Samples keep their beat, but those missed while stopped or held up are not made up for.
    due = std::max(due + interval, Clock::now() + interval / 2);
    if (!screen) {
      std::this_thread::sleep_until(due);
      const WatchSample sample = take_sample();
      result = print_now(options.json ? json_with_meta(watch_as_json(sample), options, -1)
                                      : watch_lines(sample));
    } else if (screen->wait_until(due)) {
      screen->show(take_sample());
    } else {
      break;
    }
  }
  return result ? ExitCode::kOk
                : fail(result.failed_with(ENODEV) ? ExitCode::kWrong : ExitCode::kUnknown,
                       result.error().message);
}

}  // namespace rdma_qos
