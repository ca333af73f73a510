#pragma once

#include <string>

#include "support/example_host.hpp"

namespace lab {

// Runs --once with a profile, and passes if that exits 0 and a second run, which remembers
// nothing of the first, writes nothing.
testing::AssertionResult settles(const std::string& profile);

// Passes if --once says that eth1 has `setting` in this status, with `words` in reason or remedy.
testing::AssertionResult once_says(const std::string& setting, const std::string& status,
                                   const std::string& words);

// A profile with one group, for eth1, with these keys.
std::string profile_with(const std::string& keys);

// The lines of a NIC's state that are settings, for comparing one moment or card with another.
// What nothing uses is left out: the DSCP map under PCP trust, and classes after the last in use.
std::string settings_of(const Nic& nic);

// The DSCPs that a firmware with -1 for "unmapped" maps, as "26:3 48:7".
std::string mapped_dscps(const Nic& nic);

}  // namespace lab
