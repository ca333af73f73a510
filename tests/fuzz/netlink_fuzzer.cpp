#include <cstdint>

#include "kernel/messages.hpp"
#include "rdma_qos/kernel/links.hpp"

namespace rdma_qos {
namespace {

/// The sanitizers are the judges: no decoder may read past its bytes.
void decode_as_anything(const NetlinkMessage& message) {
  AddressTable addresses;
  add_address(message.payload, addresses);
  static_cast<void>(decode_link(message.payload));
  static_cast<void>(decode_dcb_state(message.payload));
  static_cast<void>(decode_dcb_interface(message.payload));
  static_cast<void>(decode_pause_interface(message.payload));
  static_cast<void>(decode_rdma_device(message.payload));
  static_cast<void>(decode_rdma_users(message.payload, 1));
  static_cast<void>(explanation_in(message));
  static_cast<void>(concerns_source_routing(message));
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const Bytes datagram = std::as_bytes(std::span(data, size));
  KernelEvents events;
  add_uevent(datagram, events);
  decode_as_anything({.payload = datagram});
  for (const NetlinkMessage& message : messages_in(datagram)) {
    decode_as_anything(message);
  }
  return 0;
}

}  // namespace rdma_qos
