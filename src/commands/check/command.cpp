#include "rdma_qos/commands/common/command.hpp"
#include "rdma_qos/drivers/common/driver.hpp"
#include "rdma_qos/profile/print.hpp"

namespace rdma_qos {

ExitCode check_command(const Options& options) {
  const LoadedProfile loaded = load_profile(options.profile_path, dcqcn_tables());
  print_diagnostics(loaded, options);
  if (options.json) {
    fmt::print("{}", profile_document(loaded, options.profile_path));
  } else if (loaded.profile && !options.quiet) {
    fmt::print("{}{}", drop_ins_as_comments(loaded), profile_as_yaml(*loaded.profile));
  }
  return loaded.profile ? ExitCode::kOk : ExitCode::kBadProfile;
}

}  // namespace rdma_qos
