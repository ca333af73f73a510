#pragma once

#include "rdma_qos/drivers/common/driver.hpp"

namespace rdma_qos {

/// For every kernel driver that has no unit of its own.
const Driver& generic_driver();
/// ConnectX-3.
const Driver& mlx4_driver();
/// AMD Pensando, and so Pollara.
const Driver& ionic_driver();

}  // namespace rdma_qos
