#include "support/journal.hpp"

#include <systemd/sd-journal.h>

#include <algorithm>
#include <chrono>
#include <memory>
#include <stdexcept>

#include "support/wait.hpp"

namespace lab {
namespace {

uint64_t now_usec() {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return static_cast<uint64_t>(std::chrono::duration_cast<std::chrono::microseconds>(now).count());
}

JournalEntry current_entry(sd_journal* journal) {
  JournalEntry entry;
  const void* data = nullptr;
  size_t size = 0;
  while (sd_journal_enumerate_data(journal, &data, &size) > 0) {
    const std::string field(static_cast<const char*>(data), size);
    const size_t equals = field.find('=');
    entry[field.substr(0, equals)] = field.substr(equals + 1);
  }
  return entry;
}

}  // namespace

Journal::Journal() : since_usec_(now_usec()) {}

std::vector<JournalEntry> Journal::entries(const JournalEntry& wanted) const {
  sd_journal* journal = nullptr;
  if (sd_journal_open(&journal, SD_JOURNAL_LOCAL_ONLY | SD_JOURNAL_RUNTIME_ONLY) < 0) {
    throw std::runtime_error("cannot open the journal");
  }
  const std::unique_ptr<sd_journal, decltype(&sd_journal_close)> owner(journal, sd_journal_close);
  for (const char* match : {"_SYSTEMD_UNIT=rdma-qosd.service", "UNIT=rdma-qosd.service",
                            "SYSLOG_IDENTIFIER=rdma-qosd"}) {
    sd_journal_add_match(journal, match, 0);
    sd_journal_add_disjunction(journal);
  }
  sd_journal_seek_realtime_usec(journal, since_usec_);

  std::vector<JournalEntry> found;
  while (sd_journal_next(journal) > 0) {
    JournalEntry entry = current_entry(journal);
    if (std::includes(entry.begin(), entry.end(), wanted.begin(), wanted.end())) {
      found.push_back(std::move(entry));
    }
  }
  return found;
}

void Journal::catch_up() const {
  const std::string mark = "mark " + std::to_string(now_usec());
  sd_journal_send("MESSAGE=%s", mark.c_str(), "UNIT=rdma-qosd.service", nullptr);
  if (!eventually([&] { return !entries({{"MESSAGE", mark}}).empty(); })) {
    throw std::runtime_error("the journal takes no more entries");
  }
}

std::string Journal::text() const {
  std::string text;
  for (JournalEntry& entry : entries()) {
    text += entry["MESSAGE"] + "\n";
  }
  return text;
}

}  // namespace lab
