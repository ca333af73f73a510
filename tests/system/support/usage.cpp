#include "support/usage.hpp"
#include <algorithm>
#include "support/files.hpp"
#include "support/process.hpp"

namespace lab {

Usage usage_of(pid_t pid) {
  const std::string directory = "/proc/" + std::to_string(pid);
  const std::string status = read_file(directory + "/status");
  const auto field = [&](const std::string& name) {
    return std::stol(status.substr(status.find("\n" + name + ":") + name.size() + 2));
  };
  return {std::stod(read_file(directory + "/schedstat")) / 1e6, field("voluntary_ctxt_switches"),
          field("VmRSS"), field("VmHWM"), field("RssAnon")};
}

long tasks_started_by(const std::string& command) {
  must("strace -qq -o /run/tasks -e trace=fork,vfork,clone,clone3 " + command);
  return std::ranges::count(read_file("/run/tasks"), '\n');
}

void churn_veths(int pairs) {
  std::string batch;
  for (int pair = 0; pair < pairs; ++pair) {
    const std::string number = std::to_string(pair);
    batch.append("link add pod")
        .append(number)
        .append(" up group 7 type veth peer name peer")
        .append(number)
        .append("\nlink set peer")
        .append(number)
        .append(" up\n");
  }
  write_file("/run/veths", batch + "link delete group 7\n");
  must("ip -batch /run/veths");
}

}  // namespace lab
