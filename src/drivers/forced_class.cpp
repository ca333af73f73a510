#include "rdma_qos/drivers/forced_class.hpp"

#include <fmt/core.h>

#include <cerrno>

#include "rdma_qos/core/text.hpp"
#include "rdma_qos/drivers/mlx5.hpp"
#include "rdma_qos/kernel/files.hpp"

namespace rdma_qos {

ForcedClass read_forced_class(const std::string& device_directory, unsigned port) {
  // Only NVIDIA's own mlx5 driver has this file.
  const Result<std::string> text =
      read_file(fmt::format("{}/tc/{}/traffic_class", device_directory, port));
  if (!text) {
    return {.is_known = text.failed_with(ENOENT)};
  }
  // A global value beats every rule by address.
  const Value global = parse_mlx5_traffic_class(*text);
  if (const Tos* tos = std::get_if<Tos>(&global)) {
    return {.tos = *tos};
  }
  return {.is_known = trim(*text).empty()};
}

}  // namespace rdma_qos
