#include "support/wait.hpp"

#include <system_error>
#include <thread>
#include <utility>

#include "support/files.hpp"
#include "support/nic.hpp"
#include "support/unit.hpp"

namespace lab {
namespace {

long commands_so_far(const std::vector<Nic>& nics) {
  long commands = 0;
  for (const Nic& nic : nics) {
    commands += nic.reads() + nic.writes();
  }
  return commands;
}

bool is_busy(pid_t pid) {
  try {
    return read_file("/proc/" + std::to_string(pid) + "/stat").find(") S ") == std::string::npos;
  } catch (const std::system_error&) {
    return false;  // there is no such process
  }
}

}  // namespace

void pause_for(Duration duration) {
  std::this_thread::sleep_for(duration);
}

testing::AssertionResult goes_quiet(Duration silence) {
  const std::vector<Nic> nics = plugged_nics();
  const pid_t daemon = unit::main_pid();
  long commands = -1;
  auto last_activity = std::chrono::steady_clock::now();
  const auto is_quiet = [&] {
    const long before = std::exchange(commands, commands_so_far(nics));
    const auto now = std::chrono::steady_clock::now();
    if (commands != before || is_busy(daemon)) {
      last_activity = now;
    }
    return now - last_activity >= silence;
  };
  return eventually(is_quiet, kPatience + silence)
             ? testing::AssertionSuccess()
             : testing::AssertionFailure() << "the NICs are never left alone";
}

}  // namespace lab
