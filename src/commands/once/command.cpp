#include "rdma_qos/commands/common/command.hpp"
#include "rdma_qos/drivers/common/driver.hpp"
#include "rdma_qos/host/selection.hpp"
#include "rdma_qos/kernel/linux_kernel.hpp"

namespace rdma_qos {

ExitCode once_command(const Options& options, const Profile& profile) {
  LinuxKernel kernel;
  const Result<HostSnapshot> host =
      options.nics.empty() ? HostSnapshot{} : scan_host(kernel, profile);
  if (!host) {
    return fail(ExitCode::kUnknown, host.error().message);
  }
  if (const std::string faults = faults_in_names(options.nics, *host); !faults.empty()) {
    return fail(ExitCode::kWrong,
                faults + ", so nothing was changed; rdma-qosd --query lists ports and groups");
  }
  const bool in_detail = options.verbose || !options.nics.empty();
  return print_report(run_pass(kernel, profile,
                               {.write = !options.dry_run,
                                .depth = in_detail ? Depth::kEverything : Depth::kManaged,
                                .only = options.nics,
                                .now = options.now,
                                .log = send_to_journal}),
                      options);
}

}  // namespace rdma_qos
