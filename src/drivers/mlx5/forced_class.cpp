#include "rdma_qos/drivers/mlx5/forced_class.hpp"

#include <cerrno>

#include <fmt/format.h>

#include "rdma_qos/base/files.hpp"
#include "rdma_qos/base/text.hpp"
#include "rdma_qos/drivers/mlx5/mlx5.hpp"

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
