#include "rdma_qos/kernel/pnet.hpp"

#include <linux/genetlink.h>
#include <linux/smc.h>

#include <array>
#include <cerrno>

#include <fmt/format.h>

#include "rdma_qos/base/files.hpp"
#include "rdma_qos/base/text.hpp"
#include "rdma_qos/kernel/netlink_socket.hpp"

namespace rdma_qos {
namespace {

using GenericRowHandler = std::function<void(const std::vector<Attribute>&)>;

Result<> dump_generic(int family, std::uint8_t command, const GenericRowHandler& on_row) {
  Result<NetlinkSocket> socket = NetlinkSocket::open(NETLINK_GENERIC);
  if (!socket) {
    return socket.error();
  }
  NetlinkRequest request(family, NLM_F_DUMP);
  request.put_header(genlmsghdr{.cmd = command, .version = 1});
  return socket->request(request, "reading PNET IDs", [&](const NetlinkMessage& message) {
    on_row(attributes_in(message.payload, sizeof(genlmsghdr)));
  });
}

Result<> dump_smc(const std::string& family, std::uint8_t command,
                  const GenericRowHandler& on_row) {
  // Asking for a family by name would load its module; listing them all does not.
  std::optional<std::uint16_t> number;
  Result<> listed = dump_generic(GENL_ID_CTRL, CTRL_CMD_GETFAMILY, [&](const auto& row) {
    if (attribute_of_type(row, CTRL_ATTR_FAMILY_NAME).text() == family) {
      number = decode_as<std::uint16_t>(attribute_of_type(row, CTRL_ATTR_FAMILY_ID).payload);
    }
  });
  if (!listed) {
    return listed;
  }
  if (!number) {
    return Error{ENOENT, "the kernel has no netlink family " + family};
  }
  return dump_generic(*number, command, on_row);
}

/// Hardware IDs are padded with blanks.
std::string pnet_id_in(const std::vector<Attribute>& attributes, int type) {
  return std::string(trim(attribute_of_type(attributes, type).text()));
}

/// Covers what an I/O configuration allows in an ID.
char from_ebcdic(unsigned char code) {
  constexpr std::array<std::pair<unsigned, std::string_view>, 14> kRuns{{{0x40, " "},
                                                                         {0x4b, "."},
                                                                         {0x5b, "$"},
                                                                         {0x60, "-"},
                                                                         {0x6d, "_"},
                                                                         {0x7b, "#@"},
                                                                         {0x81, "abcdefghi"},
                                                                         {0x91, "jklmnopqr"},
                                                                         {0xa2, "stuvwxyz"},
                                                                         {0xc1, "ABCDEFGHI"},
                                                                         {0xd1, "JKLMNOPQR"},
                                                                         {0xe2, "STUVWXYZ"},
                                                                         {0xf0, "0123456789"},
                                                                         {0x00, " "}}};
  for (const auto& [first, characters] : kRuns) {
    if (code >= first && code - first < characters.size()) {
      return characters[code - first];
    }
  }
  return '?';
}

Result<std::string> read_util_string(const std::string& device, const std::string& sysfs) {
  // An OSA adapter's belongs to its channel path.
  if (const Result<std::string> channel = read_file(device + "/chpid")) {
    if (const auto number = parse_unsigned("0x" + std::string(trim(*channel)))) {
      return read_file(fmt::format("{}/devices/css0/chp0.{:02x}/util_string", sysfs, *number));
    }
  }
  return read_file(device + "/util_string");
}

}  // namespace

Result<std::vector<SmcPort>> list_smc_ports() {
  std::vector<SmcPort> ports;
  const Result<> done =
      dump_smc(SMC_GENL_FAMILY_NAME, SMC_NETLINK_GET_DEV_SMCR, [&](const auto& row) {
        const std::vector<Attribute> device =
            attributes_in(attribute_of_type(row, SMC_GEN_DEV_SMCR).payload);
        for (const Attribute& port : device) {
          if (port.type == SMC_NLA_DEV_PORT || port.type == SMC_NLA_DEV_PORT2) {
            ports.push_back(
                {.device = attribute_of_type(device, SMC_NLA_DEV_IB_NAME).text(),
                 .port = port.type == SMC_NLA_DEV_PORT ? 1U : 2U,
                 .pnet_id = pnet_id_in(attributes_in(port.payload), SMC_NLA_DEV_PORT_PNETID)});
          }
        }
      });
  return done.with_value(std::move(ports));
}

Result<std::vector<PnetInterface>> list_pnet_interfaces() {
  std::vector<PnetInterface> interfaces;
  const Result<> done = dump_smc(SMCR_GENL_FAMILY_NAME, SMC_PNETID_GET, [&](const auto& row) {
    const std::string name = attribute_of_type(row, SMC_PNETID_ETHNAME).text();
    if (!name.empty() && name != "n/a") {
      interfaces.push_back({name, pnet_id_in(row, SMC_PNETID_NAME)});
    }
  });
  return done.with_value(std::move(interfaces));
}

std::string hardware_pnet_id(const std::string& interface, const std::string& sysfs) {
  constexpr std::size_t kIdSize = 16;
  const std::string directory = sysfs + "/class/net/" + interface;
  const Result<std::string> ids = read_util_string(directory + "/device", sysfs);
  const Result<std::uint64_t> port = read_number(directory + "/dev_port");
  if (!ids || !port || *port >= ids->size() / kIdSize) {
    return "";
  }
  std::string id;
  for (const char code : ids->substr(*port * kIdSize, kIdSize)) {
    id += from_ebcdic(static_cast<unsigned char>(code));
  }
  return std::string(trim(id));
}

}  // namespace rdma_qos
