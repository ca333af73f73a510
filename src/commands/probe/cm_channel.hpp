#pragma once

#include <optional>

#include "commands/probe/rdma_handles.hpp"
#include "commands/probe/wire.hpp"
#include "rdma_qos/base/clock.hpp"

namespace rdma_qos {

struct CmEvent {
  rdma_cm_event_type type{};
  int status = 0;
  /// The new identifier that comes with a connection request.
  CmId request;
  wire::Message private_data;
};

/// rdma_cm's events. It must outlive its identifiers.
class CmChannel {
 public:
  CmChannel();

  CmId create_id();
  /// Empty once the deadline has passed.
  std::optional<CmEvent> next(Time deadline);
  /// Waits until there is an event or `other` is readable. False once the deadline has passed.
  bool wait(Time deadline, int other = -1) const;
  /// An event that is there already.
  std::optional<CmEvent> take();

 private:
  RdmaHandle<rdma_event_channel, rdma_destroy_event_channel> channel_;
};

void make_nonblocking(int descriptor);

}  // namespace rdma_qos
