#include "rdma_qos/base/log.hpp"

#include <sys/stat.h>
#include <systemd/sd-journal.h>
#include <unistd.h>

#include <array>
#include <cstdio>

#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/sinks/systemd_sink.h>
#include <spdlog/spdlog.h>

#include "rdma_qos/base/text.hpp"

namespace rdma_qos {
namespace {

constexpr const char* kProgram = "rdma-qosd";

enum class LogStyle { kCommand, kDaemon, kJournal };
LogStyle log_style = LogStyle::kCommand;

spdlog::level::level_enum level_of(Severity severity) {
  using namespace spdlog::level;
  constexpr std::array kLevels{err, warn, info, info, debug};
  return kLevels.at(static_cast<std::size_t>(severity) -
                    static_cast<std::size_t>(Severity::kError));
}

void start_log(LogStyle style, Severity least) {
  log_style = style;
  spdlog::drop_all();
  spdlog::set_default_logger(style == LogStyle::kJournal ? spdlog::systemd_logger_st(kProgram)
                                                         : spdlog::stderr_logger_st(kProgram));
  spdlog::set_pattern(style == LogStyle::kCommand ? "%n: %v" : "%v");
  spdlog::set_level(level_of(least));
}

}  // namespace

void start_command_log(Severity least) {
  start_log(LogStyle::kCommand, least);
}

void start_daemon_log(Severity least) {
  // Where there is no journal, sending to it succeeds too.
  struct stat status{};
  const bool is_journal =
      ::fstat(STDERR_FILENO, &status) == 0 &&
      environment_variable("JOURNAL_STREAM") == fmt::format("{}:{}", status.st_dev, status.st_ino);
  start_log(is_journal ? LogStyle::kJournal : LogStyle::kDaemon, least);
}

void log_message(Severity severity, std::string_view message) {
  const bool is_labelled = log_style == LogStyle::kDaemon && severity <= Severity::kWarning;
  const char* const label = severity == Severity::kError ? "error: " : "warning: ";
  spdlog::log(level_of(severity), "{}{}", is_labelled ? label : "", printable(message));
}

void log_entry(const LogEntry& entry) {
  if (log_style != LogStyle::kJournal) {
    log_message(entry.severity, entry.message);
  } else if (spdlog::should_log(level_of(entry.severity))) {
    send_to_journal(entry);
  }
}

// spdlog's sink cannot carry fields.
void send_to_journal(const LogEntry& entry) {
  auto fields = entry.fields;
  fields.insert(fields.end(), {{"MESSAGE", entry.message},
                               {"MESSAGE_ID", std::string(entry.id)},
                               {"PRIORITY", std::to_string(static_cast<int>(entry.severity))},
                               {"SYSLOG_IDENTIFIER", kProgram}});
  std::vector<iovec> lines;
  for (auto& [name, value] : fields) {
    if (!value.empty()) {
      value = fmt::format("{}={}", name, printable(value));
      lines.push_back({value.data(), value.size()});
    }
  }
  sd_journal_sendv(lines.data(), static_cast<int>(lines.size()));
}

}  // namespace rdma_qos
