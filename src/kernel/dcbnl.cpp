#include <linux/dcbnl.h>
#include <linux/rtnetlink.h>

#include <algorithm>
#include <cerrno>

#include <fmt/format.h>

#include "kernel/messages.hpp"
#include "rdma_qos/kernel/linux_kernel.hpp"

namespace rdma_qos {
namespace {

NetlinkRequest dcb_request(int type, std::uint8_t command, const std::string& interface) {
  NetlinkRequest request(type, 0);
  request.put_header(dcbmsg{.cmd = command});
  request.put_text(DCB_ATTR_IFNAME, interface);
  return request;
}

/// The acknowledgement covers only the envelope. The driver's answer is a byte in the reply.
Result<> send_change(NetlinkSocket& route, const NetlinkRequest& request, int status_attribute,
                     std::int8_t also_success = 0) {
  std::optional<std::int8_t> status;
  Result<> sent = route.request(request, "dcbnl", [&](const NetlinkMessage& message) {
    status = attribute_of_type(attributes_in(message.payload, sizeof(dcbmsg)), status_attribute)
                 .as<std::int8_t>();
  });
  if (!sent || status == 0 || status == also_success) {
    return sent;
  }
  if (!status) {
    return Error{EPROTO, "the driver's reply has no status"};
  }
  if (*status < 0) {
    return system_error(-*status, "the driver refused");
  }
  return Error{EIO, fmt::format("the driver refused with status {}", int{*status})};
}

/// One attribute a message: a longer one stops at its first failure without saying where.
template <typename T>
Result<> set_ieee(const WriteTarget& target, int attribute, const T& value) {
  NetlinkRequest request = dcb_request(RTM_SETDCB, DCB_CMD_IEEE_SET, target.interface());
  request.put_nest(DCB_ATTR_IEEE, [&] { request.put(attribute, value); });
  return send_change(target.route, request, DCB_ATTR_IEEE);
}

/// All entries go in one message, because each message costs a full read for its notification.
Result<> change_apps(const WriteTarget& target, std::uint8_t command,
                     const std::vector<AppEntry>& entries, std::int8_t also_success) {
  NetlinkRequest request = dcb_request(RTM_SETDCB, command, target.interface());
  request.put_nest(DCB_ATTR_IEEE, [&] {
    request.put_nest(DCB_ATTR_IEEE_APP_TABLE, [&] {
      for (const AppEntry& entry : entries) {
        request.put(DCB_ATTR_IEEE_APP, dcb_app{static_cast<std::uint8_t>(entry.selector),
                                               entry.priority, entry.protocol});
      }
    });
  });
  return send_change(target.route, request, DCB_ATTR_IEEE, also_success);
}

std::vector<AppEntry> decode_apps(Bytes table) {
  std::vector<AppEntry> entries;
  for (const Attribute& attribute : attributes_in(table)) {
    const std::optional<dcb_app> app = attribute.as<dcb_app>();
    if (app && attribute.type == DCB_ATTR_IEEE_APP) {
      entries.push_back(
          {static_cast<AppEntry::Selector>(app->selector), app->protocol, app->priority});
    }
  }
  return entries;
}

Ets decode_ets(const ieee_ets& raw) {
  return {
      .own = {std::to_array(raw.prio_tc), std::to_array(raw.tc_tsa), std::to_array(raw.tc_tx_bw)},
      .recommended = {std::to_array(raw.reco_prio_tc), std::to_array(raw.tc_reco_tsa),
                      std::to_array(raw.tc_reco_bw)},
      .receive_share = std::to_array(raw.tc_rx_bw),
      .willing = raw.willing != 0,
      .credit_shaper = raw.cbs != 0,
      .capability = raw.ets_cap};
}

void decode_ieee(const Attribute& part, DcbState& state) {
  if (part.type == DCB_ATTR_IEEE_APP_TABLE) {
    state.apps = decode_apps(part.payload);
  } else if (const auto pfc = part.as<ieee_pfc>(); pfc && part.type == DCB_ATTR_IEEE_PFC) {
    state.pfc = Pfc{PrioritySet::from_mask(pfc->pfc_en), pfc->pfc_cap, pfc->mbc, pfc->delay};
  } else if (const auto ets = part.as<ieee_ets>(); ets && part.type == DCB_ATTR_IEEE_ETS) {
    state.ets = decode_ets(*ets);
  } else if (const auto rates = part.as<ieee_maxrate>();
             rates && part.type == DCB_ATTR_IEEE_MAXRATE) {
    std::ranges::transform(rates->tc_maxrate, state.max_rates.emplace().begin(),
                           [](std::uint64_t kilobits) { return Rate{kilobits}; });
  } else if (const auto buffer = part.as<dcbnl_buffer>();
             buffer && part.type == DCB_ATTR_DCB_BUFFER) {
    state.buffers = BufferLayout{std::to_array(buffer->prio2buffer),
                                 std::to_array(buffer->buffer_size), buffer->total_size};
  }
}

}  // namespace

DcbState decode_dcb_state(Bytes payload) {
  DcbState state;
  for (const Attribute& attribute : attributes_in(payload, sizeof(dcbmsg))) {
    if (attribute.type == DCB_ATTR_IEEE) {
      for (const Attribute& part : attributes_in(attribute.payload)) {
        decode_ieee(part, state);
      }
    } else if (const auto flags = attribute.as<std::uint8_t>();
               flags && attribute.type == DCB_ATTR_DCBX) {
      state.dcbx = DcbxMode{*flags};
    }
  }
  return state;
}

std::string decode_dcb_interface(Bytes payload) {
  return attribute_of_type(attributes_in(payload, sizeof(dcbmsg)), DCB_ATTR_IFNAME).text();
}

Result<DcbState> LinuxKernel::dcb(const Link& link) {
  Result<DcbState> state = Error{EPROTO, "dcbnl gave no reply"};
  const Result<> done = read_by_name(link, [&] {
    return route_.request(
        dcb_request(RTM_GETDCB, DCB_CMD_IEEE_GET, link.name), "dcbnl",
        [&](const NetlinkMessage& message) { state = decode_dcb_state(message.payload); });
  });
  return done ? state : done.error();
}

Result<> write_action(const SetPfc& action, const WriteTarget& target) {
  const Pfc& pfc = action.value;
  ieee_pfc raw{};
  raw.pfc_cap = pfc.capability;
  raw.pfc_en = pfc.enabled.mask();
  raw.mbc = pfc.macsec_bypass;
  raw.delay = pfc.delay;
  return set_ieee(target, DCB_ATTR_IEEE_PFC, raw);
}

Result<> write_action(const AddApps& action, const WriteTarget& target) {
  return change_apps(target, DCB_CMD_IEEE_SET, action.entries, 0);
}

Result<> write_action(const DeleteApps& action, const WriteTarget& target) {
  return change_apps(target, DCB_CMD_IEEE_DEL, action.entries, action.also_success);
}

Result<> write_action(const SetEts& action, const WriteTarget& target) {
  const Ets& ets = action.value;
  ieee_ets raw{.willing = ets.willing, .ets_cap = ets.capability, .cbs = ets.credit_shaper};
  std::ranges::copy(ets.own.class_of_priority, raw.prio_tc);
  std::ranges::copy(ets.own.algorithm, raw.tc_tsa);
  std::ranges::copy(ets.own.share, raw.tc_tx_bw);
  std::ranges::copy(ets.recommended.class_of_priority, raw.reco_prio_tc);
  std::ranges::copy(ets.recommended.algorithm, raw.tc_reco_tsa);
  std::ranges::copy(ets.recommended.share, raw.tc_reco_bw);
  std::ranges::copy(ets.receive_share, raw.tc_rx_bw);
  return set_ieee(target, DCB_ATTR_IEEE_ETS, raw);
}

Result<> write_action(const SetMaxRates& action, const WriteTarget& target) {
  ieee_maxrate raw{};
  std::ranges::transform(action.value, raw.tc_maxrate, &Rate::kilobits_per_second);
  return set_ieee(target, DCB_ATTR_IEEE_MAXRATE, raw);
}

Result<> write_action(const SetBuffers& action, const WriteTarget& target) {
  dcbnl_buffer raw{};
  std::ranges::copy(action.value.buffer_of_priority, raw.prio2buffer);
  std::ranges::copy(action.value.bytes, raw.buffer_size);
  return set_ieee(target, DCB_ATTR_DCB_BUFFER, raw);
}

Result<> write_action(const SetDcbx& action, const WriteTarget& target) {
  NetlinkRequest request = dcb_request(RTM_SETDCB, DCB_CMD_SDCBX, target.interface());
  request.put(DCB_ATTR_DCBX, action.value.flags);
  return send_change(target.route, request, DCB_ATTR_DCBX);
}

}  // namespace rdma_qos
