#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace lab {

// Field name to value.
using JournalEntry = std::map<std::string, std::string>;

// What the product, and systemd about its unit, have logged since this object was made.
class Journal {
 public:
  Journal();

  // Those that have all the fields of `wanted`.
  std::vector<JournalEntry> entries(const JournalEntry& wanted = {}) const;
  std::string text() const;

  // Waits until all that has been sent to the journal can be read.
  void catch_up() const;

 private:
  uint64_t since_usec_;
};

}  // namespace lab
