#include <cstdio>
#include <exception>

#include "rdma_qos/cli/options.hpp"

int main(int argc, char** argv) {
  using rdma_qos::ExitCode;
  try {
    const auto parsed = rdma_qos::parse_command_line(argc, argv);
    const auto* const options = std::get_if<rdma_qos::Options>(&parsed);
    const ExitCode code =
        options != nullptr ? rdma_qos::run_command(*options) : std::get<ExitCode>(parsed);
    if (std::fflush(stdout) == 0) {
      return static_cast<int>(code);
    }
    std::perror("rdma-qosd: writing the output");
  } catch (const std::exception& error) {
    std::fprintf(stderr, "rdma-qosd: %s\n", error.what());
  }
  return static_cast<int>(ExitCode::kWrong);
}
