#include "rdma_qos/base/log.hpp"

#include <sys/stat.h>
#include <sys/uio.h>
#include <systemd/sd-journal.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include <fmt/format.h>

#include "rdma_qos/base/text.hpp"

namespace rdma_qos {
namespace {

std::string_view prefix_of(Severity severity) {
  if (severity == Severity::kError) {
    return "error: ";
  }
  return severity == Severity::kWarning ? "warning: " : "";
}

void send_to_journal(const LogEntry& entry) {
  std::vector<std::string> lines{"MESSAGE=" + printable(entry.message),
                                 fmt::format("PRIORITY={}", static_cast<int>(entry.severity)),
                                 "SYSLOG_IDENTIFIER=rdma-qosd"};
  if (!entry.id.empty()) {
    lines.push_back(fmt::format("MESSAGE_ID={}", entry.id));
  }
  for (const auto& [name, value] : entry.fields) {
    if (!value.empty()) {
      lines.push_back(fmt::format("{}={}", name, printable(value)));
    }
  }
  std::vector<iovec> vectors;
  vectors.reserve(lines.size());
  for (std::string& line : lines) {
    vectors.push_back({line.data(), line.size()});
  }
  sd_journal_sendv(vectors.data(), static_cast<int>(vectors.size()));
}

}  // namespace

Log::Destination Log::usual_destination() {
  const char* const stream = std::getenv("JOURNAL_STREAM");
  struct stat status {};
  const bool is_journal = stream != nullptr && ::fstat(STDERR_FILENO, &status) == 0 &&
                          stream == fmt::format("{}:{}", status.st_dev, status.st_ino);
  return is_journal ? Destination::kJournal : Destination::kStderr;
}

void Log::write(const LogEntry& entry) const {
  if (entry.severity > least_) {
    return;
  }
  if (destination_ == Destination::kJournal) {
    send_to_journal(entry);
  } else {
    std::fputs(fmt::format("{}{}\n", prefix_of(entry.severity), printable(entry.message)).c_str(),
               stderr);
  }
}

}  // namespace rdma_qos
