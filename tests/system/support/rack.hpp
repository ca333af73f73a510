#pragma once

#include <list>
#include <string>
#include <vector>

#include "support/process.hpp"

namespace lab {

// Several hosts over Soft-RoCE, as tests/lab/rack builds them.
class Rack {
 public:
  Rack(int hosts, int rails);
  Rack(const Rack&) = delete;
  Rack& operator=(const Rack&) = delete;
  ~Rack();  // NOLINT(bugprone-exception-escape): a guest that cannot be reset is of no use

  // The command line of rdma-qosd on that host.
  static std::string on(int host, const std::string& arguments);
  // Makes the router do that to the packets on their way to a port.
  static void filter(const std::string& port, const std::string& rule);
  static void mend(const std::string& port);

  // Starts --probe on those hosts.
  void start(const std::vector<int>& hosts,
             const std::string& arguments = "--peers /run/rack/peers");
  // In the order that they were started.
  std::vector<Outcome> finish();

  std::list<Process> running;
};

// Each of a probe's findings once, such as "fail n1r1 loss node2", in order and with commas.
std::string findings_in(const Outcome& outcome);

}  // namespace lab
