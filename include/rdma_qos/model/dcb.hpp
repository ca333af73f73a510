#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "rdma_qos/model/tuning.hpp"

namespace rdma_qos {

struct Pfc {
  PrioritySet enabled;
  /// How many traffic classes can be lossless.
  std::uint8_t capability = 0;
  std::uint8_t macsec_bypass = 0;
  /// Some drivers take this as the cable length in metres.
  std::uint16_t delay = 0;

  bool operator==(const Pfc&) const = default;
};

inline constexpr std::uint16_t kRoceUdpPort = 4791;

/// One row of the application priority table.
struct AppEntry {
  enum class Selector : std::uint8_t { kEtherType = 1, kTcpPort, kUdpPort, kAnyPort, kDscp };

  Selector selector = Selector::kDscp;
  std::uint16_t protocol = 0;
  /// Not a `Priority`, because the kernel stores any byte.
  std::uint8_t priority = 0;

  static AppEntry of(Selector selector, unsigned protocol, Priority priority) {
    return {selector, static_cast<std::uint16_t>(protocol),
            static_cast<std::uint8_t>(priority.value())};
  }
  static AppEntry for_dscp(Dscp dscp, Priority priority) {
    return of(Selector::kDscp, dscp.value(), priority);
  }
  bool operator==(const AppEntry&) const = default;
};

/// Enhanced transmission selection: each priority's class, and how classes share the link.
struct Ets {
  static constexpr std::uint8_t kStrict = 0;
  static constexpr std::uint8_t kShared = 2;
  static constexpr std::uint8_t kVendor = 255;

  struct Tables {
    std::array<std::uint8_t, Priority::kCount> class_of_priority{};
    std::array<std::uint8_t, 8> algorithm{};
    std::array<std::uint8_t, 8> share{};

    bool operator==(const Tables&) const = default;
  };

  Tables own;
  /// What DCBX recommends to the peer.
  Tables recommended;
  std::array<std::uint8_t, 8> receive_share{};
  bool willing = false;
  bool credit_shaper = false;
  /// How many classes there can be; 0 if the driver does not say.
  std::uint8_t capability = 0;

  bool operator==(const Ets&) const = default;
};

/// By traffic class.
using MaxRates = std::array<Rate, 8>;

struct BufferLayout {
  std::array<std::uint8_t, Priority::kCount> buffer_of_priority{};
  std::array<std::uint32_t, 8> bytes{};
  /// What the port has to share out; 0 if the driver does not say.
  std::uint32_t total_bytes = 0;

  bool operator==(const BufferLayout&) const = default;
};

struct DcbxMode {
  static constexpr std::uint8_t kHost = 0x01;
  static constexpr std::uint8_t kFirmwareAgent = 0x02;
  static constexpr std::uint8_t kIeee = 0x08;

  std::uint8_t flags = 0;

  /// Not every driver sets the flag that means "firmware", so only the host flag is tested.
  bool host_owns() const { return (flags & kHost) != 0; }
  bool has_firmware_agent() const { return (flags & kFirmwareAgent) != 0; }
  bool operator==(const DcbxMode&) const = default;
};

/// A part is empty when the driver lacks it, and also when reading it failed.
struct DcbState {
  std::optional<Pfc> pfc;
  std::optional<Ets> ets;
  std::optional<MaxRates> max_rates;
  std::optional<BufferLayout> buffers;
  std::optional<DcbxMode> dcbx;
  std::vector<AppEntry> apps;
};

/// IEEE 802.3x pause, which stops all priorities at once.
struct GlobalPause {
  bool rx = false;
  bool tx = false;
  bool autonegotiated = false;

  bool is_on() const { return rx || tx; }
  /// 1 for rx and 2 for tx.
  unsigned directions() const { return (rx ? 1U : 0U) | (tx ? 2U : 0U); }

  bool operator==(const GlobalPause&) const = default;
};

}  // namespace rdma_qos
