#pragma once

#include <string>
#include <vector>

#include "rdma_qos/drivers/common/driver.hpp"
#include "rdma_qos/host/assignment.hpp"
#include "rdma_qos/profile/load.hpp"

namespace rdma_qos {

/// A port in a group with these further keys, such as "pfc: off".
inline Member member_with(const std::string& keys) {
  const Profile profile =
      parse_profile("groups: {g: {<<: {rdma: {priority: 5}}, nics: eth1, " + keys + "}}", "f",
                    dcqcn_tables())
          .profile.value();
  return {.nic = {.link = Link{.name = "eth1"}, .rdma = RdmaPort{.device = "rdma1"}},
          .desired = desired_of(profile.groups.at(0))};
}

inline std::vector<std::string> descriptions_of(const Plan& plan) {
  return transformed(plan.steps, &Step::description);
}

}  // namespace rdma_qos
