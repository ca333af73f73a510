
#include "rdma_qos/drivers/common/driver.hpp"

namespace rdma_qos {

Driver bnxt_driver();
Driver generic_driver();
Driver hns3_driver();
Driver ice_driver();
Driver ionic_driver();
Driver mlx4_driver();
Driver mlx5_driver();
Driver qede_driver();

const std::vector<Driver>& all_drivers() {
  static const std::vector<Driver> kDrivers{mlx5_driver(), bnxt_driver(),   ice_driver(),
                                            mlx4_driver(), ionic_driver(),  qede_driver(),
                                            hns3_driver(), generic_driver()};
  return kDrivers;
}

const Driver& driver_for(const Nic& nic) {
  return *std::find_if(all_drivers().begin(), all_drivers().end() - 1, [&](const Driver& driver) {
    return contains(driver.kernel_names, nic.function.driver);
  });
}

const DcqcnTables& dcqcn_tables() {
  static const DcqcnTables kTables = [] {
    DcqcnTables tables = transformed(all_drivers(), &Driver::dcqcn);
    std::erase_if(tables, [](const DcqcnTable& table) { return table.key.empty(); });
    return tables;
  }();
  return kTables;
}

std::string model_name(const PciDevice& device) {
  for (const Driver& driver : all_drivers()) {
    if (driver.model_name != nullptr && !driver.model_name(device).empty()) {
      return std::string(driver.model_name(device));
    }
  }
  return device.vendor == 0 ? "" : fmt::format("{:04x}:{:04x}", device.vendor, device.device);
}

}  // namespace rdma_qos
