#include "rdma_qos/commands/common/lldp.hpp"

#include <arpa/inet.h>

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "rdma_qos/base/text.hpp"

namespace rdma_qos {
namespace {

using Octets = std::span<const std::byte>;

constexpr unsigned kLldpEthertype = 0x88cc;
constexpr std::size_t kEthertypeOffset = 12;
constexpr std::size_t kLongestLldpText = 64;

enum LldpType : unsigned {
  kLldpEnd = 0,
  kLldpChassisId = 1,
  kLldpPortId = 2,
  kLldpTimeToLive = 3,
  kLldpPortDescription = 4,
  kLldpSystemName = 5,
  kLldpOrganization = 127,
};

/// An organization's three bytes, then its subtype.
enum LldpExtension : unsigned {
  kIeeeEtsConfiguration = 0x0080c209,
  kIeeeEtsRecommendation = 0x0080c20a,
  kIeeePfc = 0x0080c20b,
  kIeeeApplications = 0x0080c20c,
  kIeeeMaxFrameSize = 0x00120f04,
  kCeeDcbx = 0x001b2102,
};

enum CeeFeature : unsigned { kCeePriorityGroups = 2, kCeePfc = 3, kCeeApplications = 4 };

struct LldpTlv {
  unsigned type = 0;
  Octets value;
};

unsigned network_number(Octets bytes, std::size_t offset, std::size_t size = 1) {
  unsigned number = 0;
  for (const std::byte byte : bytes.subspan(offset, size)) {
    number = number << 8U | std::to_integer<unsigned>(byte);
  }
  return number;
}

/// Empty if a TLV runs past the end.
std::optional<std::vector<LldpTlv>> lldp_tlvs_in(Octets bytes) {
  std::vector<LldpTlv> tlvs;
  while (bytes.size() >= 2) {
    const unsigned header = network_number(bytes, 0, 2);
    const unsigned type = header >> 9U;
    const std::size_t size = header & 0x1ffU;
    if (type == kLldpEnd) {
      break;
    }
    if (size > bytes.size() - 2) {
      return std::nullopt;
    }
    tlvs.push_back({type, bytes.subspan(2, size)});
    bytes = bytes.subspan(2 + size);
  }
  return tlvs;
}

std::string lldp_text(Octets bytes) {
  // Some switches send the terminator too.
  while (!bytes.empty() && bytes.back() == std::byte{0}) {
    bytes = bytes.first(bytes.size() - 1);
  }
  const std::string_view text(reinterpret_cast<const char*>(bytes.data()),
                              std::min(bytes.size(), kLongestLldpText));
  return printable(text) + (bytes.size() > kLongestLldpText ? "..." : "");
}

std::string lldp_address(Octets bytes) {
  return join(bytes.first(std::min(bytes.size(), kLongestLldpText / 3)), ":", [](std::byte byte) {
    return fmt::format("{:02x}", std::to_integer<unsigned>(byte));
  });
}

bool lldp_id_is_address(const LldpTlv& id) {
  const unsigned mac_subtype = id.type == kLldpChassisId ? 4 : 3;
  const unsigned subtype = network_number(id.value, 0);
  return subtype == mac_subtype || subtype == mac_subtype + 1;
}

std::string lldp_id(const LldpTlv& id) {
  const Octets value = id.value.subspan(1);
  // A network address starts with IANA's number for its family.
  const bool is_ipv4 = value.size() == 5 && network_number(value, 0) == 1;
  if (lldp_id_is_address(id) &&
      (is_ipv4 || (value.size() == 17 && network_number(value, 0) == 2))) {
    std::array<char, INET6_ADDRSTRLEN> text{};
    return ::inet_ntop(is_ipv4 ? AF_INET : AF_INET6, &value[1], text.data(), text.size());
  }
  return lldp_id_is_address(id) ? lldp_address(value) : lldp_text(value);
}

/// Some switches give an address or an interface's index, and have the name in the description.
bool names_a_port(const LldpTlv& id) {
  return !lldp_id_is_address(id) && !parse_unsigned(lldp_id(id));
}

/// `tables` has four bits of class for each priority, then a share for each class. CEE has no
/// `algorithms`, and marks strict priorities with class 15, as some IEEE senders do too.
TrafficClasses announced_classes(Octets tables, Octets algorithms) {
  constexpr unsigned kStrict = 0;
  constexpr unsigned kEts = 2;
  std::map<unsigned, PrioritySet> by_number;
  for (const Priority priority : Priority::all()) {
    by_number[network_number(tables, 0, 4) >> (28 - 4 * priority.value()) & 0xfU].insert(priority);
  }
  TrafficClasses classes;
  for (const auto& [number, priorities] : by_number) {
    unsigned algorithm = kStrict;
    if (number < Priority::kCount) {
      algorithm = algorithms.empty() ? kEts : network_number(algorithms, number);
    }
    classes.push_back(
        {.priorities = priorities, .vendor_scheduled = algorithm != kStrict && algorithm != kEts});
    if (algorithm == kEts) {
      classes.back().share = network_number(tables, 4 + number);
    }
  }
  return classes;
}

void read_ieee_applications(Octets table, Announcement& heard) {
  using enum AppEntry::Selector;
  // Selector 4 is a port of any transport; 2, which is TCP's, says nothing about RoCE.
  static const std::map<unsigned, AppEntry::Selector> kSelectors{
      {1, kEtherType}, {3, kUdpPort}, {4, kUdpPort}, {5, kDscp}};
  for (; table.size() >= 3; table = table.subspan(3)) {
    const unsigned first = network_number(table, 0);
    if (const auto selector = kSelectors.find(first & 7U); selector != kSelectors.end()) {
      heard.applications.push_back(
          AppEntry::of(selector->second, network_number(table, 1, 2), Priority(first >> 5U)));
    }
  }
}

void read_cee_applications(Octets table, Announcement& heard) {
  using enum AppEntry::Selector;
  for (; table.size() >= 6; table = table.subspan(6)) {
    const unsigned selector = network_number(table, 2) & 3U;
    if (selector > 1) {
      continue;
    }
    for (const Priority priority : PrioritySet::from_mask(network_number(table, 5)).members()) {
      heard.applications.push_back(AppEntry::of(selector == 0 ? kEtherType : kUdpPort,
                                                network_number(table, 0, 2), priority));
    }
  }
}

void read_cee_features(Octets bytes, Announcement& heard) {
  constexpr std::size_t kHeaderSize = 4;
  for (const LldpTlv& feature : lldp_tlvs_in(bytes).value_or(std::vector<LldpTlv>())) {
    if (feature.value.size() <= kHeaderSize) {
      continue;
    }
    const bool enabled = (network_number(feature.value, 2) & 0x80U) != 0;
    const Octets body = feature.value.subspan(kHeaderSize);
    if (feature.type == kCeePfc) {
      heard.pfc = PrioritySet::from_mask(enabled ? network_number(body, 0) : 0);
      heard.is_willing = (network_number(feature.value, 2) & 0x40U) != 0;
    } else if (feature.type == kCeePriorityGroups && enabled && body.size() >= 12) {
      heard.classes = announced_classes(body, {});
    } else if (feature.type == kCeeApplications && enabled) {
      read_cee_applications(body, heard);
    }
  }
}

/// The bodies of a frame's organizational TLVs, by `LldpExtension`.
void read_lldp_extensions(std::map<unsigned, Octets> bodies, Announcement& heard) {
  read_cee_features(bodies[kCeeDcbx], heard);
  if (const Octets body = bodies[kIeeePfc]; body.size() >= 2) {
    heard.pfc = PrioritySet::from_mask(network_number(body, 1));
    heard.is_willing = (network_number(body, 0) & 0x80U) != 0;
  }
  // What the switch does comes last, to win over what it recommends.
  for (const unsigned kind : {kIeeeEtsRecommendation, kIeeeEtsConfiguration}) {
    if (const Octets body = bodies[kind]; body.size() >= 21) {
      heard.classes = announced_classes(body.subspan(1, 12), body.subspan(13, 8));
    }
  }
  if (const Octets body = bodies[kIeeeApplications]; !body.empty()) {
    heard.applications.clear();
    read_ieee_applications(body.subspan(1), heard);
  }
  if (const Octets body = bodies[kIeeeMaxFrameSize];
      body.size() >= 2 && network_number(body, 0, 2) != 0) {
    heard.max_frame_size = network_number(body, 0, 2);
  }
}

bool has_mandatory_tlvs(const std::vector<LldpTlv>& tlvs) {
  return std::ranges::all_of(std::array{kLldpChassisId, kLldpPortId, kLldpTimeToLive},
                             [&](unsigned type) {
                               return tlvs.size() >= type && tlvs[type - 1].type == type &&
                                      tlvs[type - 1].value.size() >= 2;
                             });
}

}  // namespace

std::optional<Announcement> parse_lldp(std::span<const std::byte> frame) {
  if (frame.size() < kEthertypeOffset + 2 ||
      network_number(frame, kEthertypeOffset, 2) != kLldpEthertype) {
    return std::nullopt;
  }
  const std::optional<std::vector<LldpTlv>> tlvs =
      lldp_tlvs_in(frame.subspan(kEthertypeOffset + 2));
  if (!tlvs || !has_mandatory_tlvs(*tlvs) || network_number((*tlvs)[2].value, 0, 2) == 0) {
    return std::nullopt;
  }
  const LldpTlv& port = (*tlvs)[1];
  Announcement heard{.system = lldp_id(tlvs->front()),
                     .port = lldp_id(port),
                     .is_from_nearest_bridge = network_number(frame, 5) == 0x0e};
  std::map<unsigned, Octets> extensions;
  for (const auto& [type, value] : *tlvs) {
    if (type == kLldpSystemName && !value.empty()) {
      heard.system = lldp_text(value);
    } else if (type == kLldpPortDescription && !value.empty() && !names_a_port(port)) {
      heard.port = lldp_text(value);
    } else if (type == kLldpOrganization && value.size() >= 4) {
      extensions.emplace(network_number(value, 0, 4), value.subspan(4));
    }
  }
  read_lldp_extensions(std::move(extensions), heard);
  return heard;
}

}  // namespace rdma_qos
