#include "support/slurm.hpp"

#include <filesystem>

#include "support/lab_test.hpp"

namespace lab {
namespace {

std::string configure(const std::string& path, const std::string& lines) {
  const std::string folder = std::filesystem::path(path).parent_path();
  must("mkdir -p " + folder + "/state " + folder + "/spool");
  write_file(folder + "/cgroup.conf", "IgnoreSystemd=yes\n");
  write_file(path, lines + R"(
HealthCheckInterval=2
ClusterName=lab
SlurmctldHost=localhost
AuthType=auth/none
CredType=cred/none
MailProg=/bin/true
MpiDefault=none
ProctrackType=proctrack/linuxproc
NodeName=node1 NodeAddr=127.0.0.1
PartitionName=all Nodes=node1 Default=YES
StateSaveLocation=)" + folder +
                       "/state\nSlurmdSpoolDir=" + folder + "/spool\n");
  return path;
}

}  // namespace

Slurm::Slurm(const std::string& configuration, const std::string& lines, const std::string& slurmd)
    : configuration_(configure(configuration, lines)),
      controller_("slurmctld -D -c -f " + configuration),
      node_(slurmd + " -D -N node1 -f " + configuration) {}

testing::AssertionResult Slurm::comes_to_show(const std::string& state) const {
  const auto shows_it = [&] {
    pause_for(500ms);
    return contains(run("env SLURM_CONF=" + configuration_ + " sinfo -h -N -o %t/%E").out, state);
  };
  return eventually(shows_it, 60s) << controller_.text_so_far() << node_.text_so_far();
}

}  // namespace lab
