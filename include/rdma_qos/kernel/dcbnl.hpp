#pragma once

#include <string>
#include <vector>

#include "rdma_qos/kernel/netlink_socket.hpp"
#include "rdma_qos/model/dcb.hpp"

namespace rdma_qos {

/// Decodes the payload of a reply to IEEE_GET.
DcbState decode_dcb_state(Bytes payload);
/// The interface that a DCB notification is about.
std::string decode_dcb_interface(Bytes payload);

/// EOPNOTSUPP for an interface without DCB. On mlx5 this is 28 firmware commands under RTNL.
Result<DcbState> get_dcb(NetlinkSocket& route, const std::string& interface);

// One attribute a message: a longer one stops at its first failure without saying where.
Result<> set_pfc(NetlinkSocket& route, const std::string& interface, const Pfc& pfc);
Result<> add_apps(NetlinkSocket& route, const std::string& interface,
                  const std::vector<AppEntry>& entries);
Result<> delete_apps(NetlinkSocket& route, const std::string& interface,
                     const std::vector<AppEntry>& entries, std::int8_t also_success);
Result<> set_ets(NetlinkSocket& route, const std::string& interface, const Ets& ets);
Result<> set_max_rates(NetlinkSocket& route, const std::string& interface, const MaxRates& rates);
Result<> set_buffers(NetlinkSocket& route, const std::string& interface,
                     const BufferLayout& layout);
Result<> set_dcbx(NetlinkSocket& route, const std::string& interface, DcbxMode mode);

}  // namespace rdma_qos
