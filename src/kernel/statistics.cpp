#include "rdma_qos/kernel/statistics.hpp"

#include <linux/ethtool.h>
#include <linux/if.h>
#include <linux/sockios.h>
#include <sys/ioctl.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <memory>
#include <vector>

namespace rdma_qos {
namespace {

/// Older kernels write as many entries as the driver has by then, whatever room was offered. So
/// there is room for far more than any driver has, and not merely for the number last seen.
constexpr std::size_t kMostStatistics = 1 << 16;

/// Runs a command whose answer is `header` and an array, which is returned.
template <typename Header>
Result<std::vector<char>> fetch_ethtool_array(const NetlinkSocket& route,
                                              const std::string& interface, Header& header,
                                              std::uint32_t Header::*count,
                                              std::size_t entry_size) {
  // Left uninitialised, the megabytes that the kernel does not fill never become resident.
  using Room = std::array<char, sizeof header + kMostStatistics * ETH_GSTRING_LEN>;
  const auto room = std::make_unique_for_overwrite<Room>();
  Room& buffer = *room;
  std::memcpy(buffer.data(), &header, sizeof header);
  ifreq request{};
  interface.copy(request.ifr_name, IFNAMSIZ - 1);
  request.ifr_data = buffer.data();
  if (::ioctl(route.descriptor(), SIOCETHTOOL, &request) < 0) {
    return system_error(errno, "ethtool statistics");
  }
  std::memcpy(&header, buffer.data(), sizeof header);
  const char* const entries = buffer.data() + sizeof header;
  return std::vector<char>(
      entries, entries + std::min<std::size_t>(header.*count, kMostStatistics) * entry_size);
}

}  // namespace

Result<Statistics> get_statistics(NetlinkSocket& route, const std::string& interface) {
  ethtool_gstrings strings{.cmd = ETHTOOL_GSTRINGS, .string_set = ETH_SS_STATS};
  const auto names =
      fetch_ethtool_array(route, interface, strings, &ethtool_gstrings::len, ETH_GSTRING_LEN);
  if (!names) {
    return names.error();
  }
  ethtool_stats stats{.cmd = ETHTOOL_GSTATS};
  const auto values =
      fetch_ethtool_array(route, interface, stats, &ethtool_stats::n_stats, sizeof(std::uint64_t));
  if (!values) {
    return values.error();
  }
  if (stats.n_stats != strings.len || strings.len > kMostStatistics) {
    return system_error(EAGAIN, "ethtool statistics");
  }
  Statistics statistics;
  for (std::size_t index = 0; index < strings.len; ++index) {
    const char* name = &(*names)[index * ETH_GSTRING_LEN];
    std::uint64_t value = 0;
    std::memcpy(&value, &(*values)[index * sizeof value], sizeof value);
    statistics.emplace(std::string(name, ::strnlen(name, ETH_GSTRING_LEN)), value);
  }
  return statistics;
}

}  // namespace rdma_qos
