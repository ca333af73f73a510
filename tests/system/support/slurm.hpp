#pragma once

#include "support/process.hpp"
#include "support/wait.hpp"

namespace lab {

// A real controller, and the slurmd of its only node, node1. The host needs an address: without
// one, Slurm resolves not even 127.0.0.1.
class Slurm {
 public:
  // Writes the file `configuration`, which starts with `lines`. The state goes beside it.
  Slurm(const std::string& configuration, const std::string& lines,
        const std::string& slurmd = "slurmd");

  // Waits until the node's STATE/REASON contains this.
  testing::AssertionResult comes_to_show(const std::string& state) const;

 private:
  std::string configuration_;
  Process controller_;
  Process node_;
};

}  // namespace lab
