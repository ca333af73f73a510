#pragma once

#include "rdma_qos/host/nic.hpp"
#include "rdma_qos/model/settings.hpp"
#include "rdma_qos/model/tuning.hpp"

namespace rdma_qos {

/// Whether a new card of this family has this value.
bool is_factory_value(const Nic& nic, Setting setting, const Value& value);

/// The parameters that a new card has otherwise. Where no default is published, 0 is taken for it.
DcqcnValues tuned_parameters(const Nic& nic, DcqcnValues values);

/// The priorities that the firmware gives the DSCPs that are not listed.
DscpMap unlisted_dscps(const Nic& nic);

}  // namespace rdma_qos
