#pragma once

#include <functional>
#include <string>
#include <vector>
#include "support/example_host.hpp"
#include "support/usage.hpp"

namespace lab {

double now_ms();
double ms_taken_by(const std::function<void()>& work);
double median(std::vector<double> samples);

// One line of the result. A miss fails the run, after all else has been measured.
void report(const std::string& measure, const std::string& found, const std::string& target,
            bool is_met);

// Unconfigured mlx5 ports, named in turn gpu0, storage0, gpu1 and so on.
std::vector<Nic> plug_fleet_ports(int count, int vfs_each = 0);

// The example profile, for those ports.
std::string fleet_profile(int count);

testing::AssertionResult are_configured(const std::vector<Nic>& ports);

}  // namespace lab
